// Files that people write, share or damage.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { repositoryFileSchema } from '../../base/config/repository-file.ts';
import { decodeText } from '../../base/input.ts';
import { parseYaml } from '../../base/yaml.ts';
import { checkProposal } from '../../classifier/learning/guard.ts';
import { listQuestions, questionSchema, showQuestion } from '../../workflows/conversation/history.ts';
import { batchSchema } from '../../workflows/jobs/submit/groups.ts';
import { importRules } from '../../workflows/repair/rules.ts';
import { readReceipts, receiptFile } from '../../workflows/review/receipts.ts';
import { readRulebook } from '../../wrapper/state/rules.ts';
import { enterWorld, fuzz, OPTIONS, unlessRefused } from './fuzz.js';
import { line, mutatedBytes, mutatedJson } from './mutate.js';

const YAML_FILES = {
  '.agy-dispatch.yaml': [
    repositoryFileSchema,
    {
      review: { legs: ['agy', 'claude'], exclude: ['*.lock'] },
      delegate: { setup: 'npm ci', verify: ['npm test'], tidy: 'npm run format', checks: ['test/**'] },
      roles: { tester: { vendor: 'agy', brief: 'Read the tests.\nBe brief.' } },
    },
  ],
  batch: [
    batchSchema,
    { objective: 'Audit', targets: { api: 'Look at routes', web: { timeout: 5, cwd: 'web' } } },
  ],
};

test.each(Object.keys(YAML_FILES))('a %s file is refused by name, or fits its schema', OPTIONS, (name) => {
  const [schema, sample] = YAML_FILES[name];
  const texts = fc.oneof(
    mutatedJson(sample).map((value) => stringify(value)),
    line([sample]),
  );
  const read = (bytes) =>
    unlessRefused(/^the file is not (UTF-8|YAML|valid)/, () =>
      parseYaml(decodeText(bytes, 'the file'), 'the file', schema, 'Correct it.'),
    );

  return fuzz(name, [mutatedBytes(texts)], async (bytes) => {
    const value = await read(bytes);
    if (!value) return false;
    const saved = `\uFEFF${String(bytes)
      .replace(/^\uFEFF/, '')
      .replace(/\r?\n/g, '\r\n')}`;
    expect(await read(Buffer.from(saved))).toEqual(value);
    return true;
  });
});

test('rules import refuses a file, or stores only rules that pass the guard', OPTIONS, () => {
  const world = enterWorld();
  const rule = { vendor: 'agy', classification: 'vendor-error', pattern_list: 'VENDOR_ERROR_PATTERNS' };
  const files = line([
    {
      format: 1,
      rules: [
        { ...rule, substring: 'flux capacitor misaligned' },
        { ...rule, pattern_list: null, vendor_exit_code: 77 },
      ],
    },
    {
      antigravity: {
        patterns: { SERVER_CAPACITY: ['warp core saturated'] },
        vendor_exit_map: { 78: 'server-capacity' },
      },
    },
  ]);

  const check = async (bytes) => {
    rmSync(world.state, { recursive: true, force: true });
    const result = await unlessRefused(/rules\.json/, () => importRules(world.write('rules.json', bytes)));
    const { rules } = readRulebook();
    expect(rules.map(({ rule_id }) => rule_id)).toEqual(result?.imported.map(({ rule_id }) => rule_id) ?? []);
    for (const stored of rules) expect(checkProposal(stored)).not.toHaveProperty('refused');
    return rules.length > 0;
  };
  return fuzz('rules import', [mutatedBytes(files)], check, 100);
});

test('a damaged line of history never hides a whole one', OPTIONS, () => {
  const world = enterWorld();
  const question = {
    id: 'q-00000000',
    repository: '/project',
    asked_in: '/project',
    prompt: 'Why?',
    answer: 'héllo',
    resume: { sandbox: 'read-only', add_dir: ['/a'] },
  };
  const ts = new Date().toISOString();
  const entry = {
    format: 2,
    ts,
    vendor: 'agy',
    model: null,
    classification: 'ok',
    conversation_id: 'c',
    question,
  };
  const kept = { ...entry, question: { ...question, id: 'q-12345678', answer: 'Kept.' } };
  const whole = `\n${JSON.stringify(kept)}\n`;

  return fuzz('history', [mutatedBytes(line([entry]))], (bytes) => {
    world.write(
      join(world.state, `records/calls/${ts.slice(0, 10)}.jsonl`),
      Buffer.concat([bytes, Buffer.from(whole), bytes]),
    );
    const questions = listQuestions({ all: true });
    for (const question of questions) expect(questionSchema.safeParse(question).error).toBeUndefined();
    expect(showQuestion('q-12345678').answer).toBe('Kept.');
    return questions.length > 1;
  });
});

test('a damaged receipt is never passed over, since it may have been a block', OPTIONS, () => {
  const world = enterWorld();
  const repository = { commonDir: world.project };
  const sample = JSON.parse(
    readFileSync(new URL('../samples/format-1/receipts.jsonl', import.meta.url), 'utf8'),
  );
  const whole = Buffer.from(`\n${JSON.stringify(sample)}\n`);
  const { tree } = sample;

  return fuzz('receipts', [mutatedBytes(fc.oneof(line([sample]), fc.constant(String(whole))))], (bytes) => {
    world.write(receiptFile(repository), Buffer.concat([whole, bytes]));
    const lines = String(bytes)
      .split('\n')
      .filter((text) => text.trim() !== '');
    const [first, ...rest] = readReceipts(repository, {}, Infinity);
    expect([first.tree, rest.length]).toEqual([tree, lines.length]);
    const ofTree = readReceipts(repository, { tree }, Infinity).length - 1;
    expect(ofTree).toBeGreaterThanOrEqual(rest.filter((receipt) => receipt?.tree === tree).length);
    return rest.some(Boolean);
  });
});
