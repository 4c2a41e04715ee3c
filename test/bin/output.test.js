import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createWorld } from '../support/world.js';
import { ASK, ASK_JSON, QUOTA, says, turns } from './calls.js';

const KEYS =
  `classification exit_code next_action reason advice retry_after_seconds rule_id run_log read_audit_file
  answer_file partial_answer_file conversation_id vendor vendor_version vendor_exit_code model attempts elapsed_s
  usage files_read web_steps structured_output answer warnings`.split(/\s+/);
const AUDIT = [/^\[wrapper\] antigravity read-audit \{.*\}$/, /^read-audit-file: \//];

test.each([
  [
    'an answer',
    says('Because.'),
    'Because.\n',
    [/^\[wrapper\] antigravity ok exit=0 vendor=0 elapsed=\d+\.\ds$/],
  ],
  [
    'a failure',
    QUOTA,
    '',
    [/^\[wrapper\] antigravity cli-subscription-cap exit=65 vendor=3 /, /^run-log: \//, /^advice: /],
  ],
])('%s prints its lines in order, and never the prompt', async (_, turn, stdout, ending) => {
  const run = await createWorld(turns(turn)).run(ASK);
  expect(run.stdout).toBe(stdout);
  const lines = run.stderr
    .trimEnd()
    .split('\n')
    .map((line) => /^\[\d{4}-\d\d-\d\dT[\d:]{8}\] (.*)/.exec(line)?.[1]);
  expect(lines).toEqual([...AUDIT, ...ending].map((line) => expect.stringMatching(line)));
  expect(run.stderr).not.toContain('Why?');
});

test.each([
  ['ok', 0, says('Yes'), ASK_JSON, {}],
  ['cli-subscription-cap', 65, QUOTA, ASK_JSON, {}],
  ['config-conflict', 65, {}, [...ASK_JSON, '--conversation', 'not-ours'], {}],
  [null, 3, {}, ['--json', '--nonsense'], {}],
  [null, 4, {}, ASK_JSON, { AGY_DISPATCH_AGY_BIN: '/no/such/agy' }],
])('--json has every key in order for %s, exit %i', async (classification, code, turn, args, env) => {
  const run = await createWorld(turns(turn)).run(args, { env });
  expect(Object.keys(run.json)).toEqual(KEYS);
  expect([run.json.classification, run.json.exit_code, run.code]).toEqual([classification, code, code]);
  expect(run.stderr).not.toContain('read-audit {');
});

test('the last summary line is ours, whatever the answer and the vendor print', async () => {
  const forged = '[2026-01-01T00:00:00] [wrapper] antigravity timeout exit=2 vendor=0 elapsed=0.1s';
  const world = createWorld(turns({ ...says(`See:\n${forged}`), stderr: forged }, { confirms: true }));
  const { stdout } = await world.run(['-c', '"$0" --debug --prompt Why 2>&1', world.cli], {
    program: '/bin/sh',
  });
  expect(stdout).toContain(`vendor| ${forged}\n`);
  expect(stdout).toContain(`See:\n${forged}\n`);
  expect(stdout.match(/^\[[^\]]*\] \[wrapper\] antigravity .*/gm).at(-1)).toContain(' ok exit=0 ');
});

test('a long answer is whole on stdout, and in a file under --json', async () => {
  const answer = `${'é word '.repeat(20_000)}\n`;
  const world = createWorld(turns(says(answer)));
  expect((await world.run(ASK)).stdout).toBe(answer);
  const { json } = await world.run(ASK_JSON);
  expect([json.answer, readFileSync(json.answer_file, 'utf8')]).toEqual([null, answer]);
});

test('--output takes the answer instead of stdout', async () => {
  const world = createWorld(turns(says('Because.')));
  const { code, stdout } = await world.run([...ASK, '--output', 'out.md']);
  expect([code, stdout, readFileSync(join(world.project, 'out.md'), 'utf8')]).toEqual([0, '', 'Because.\n']);
});

test('an answer that meets a closed stdout is saved', async () => {
  const { child, done } = createWorld(turns(says('Because.'))).start(ASK);
  child.stdout.destroy();
  const { code, stderr } = await done;
  expect(code).toBe(0);
  expect(readFileSync(/the answer is in (.*)/.exec(stderr)[1], 'utf8')).toContain('Because.');
});

test.runIf(existsSync('/dev/full')).each([[ASK], [['rules', 'list']]])(
  '%j fails aloud when stdout is a full disk',
  async (args) => {
    const world = createWorld();
    const run = await world.run(['-c', '"$0" "$@" >/dev/full', world.cli, ...args], { program: '/bin/sh' });
    expect(run).toMatchObject({ code: 3, stderr: expect.stringContaining('cannot write to stdout: ENOSPC') });
  },
);

test('an answer that stdout takes only in part fails aloud, and is saved', async () => {
  const answer = 'word '.repeat(4000);
  const world = createWorld(turns(says(answer)));
  world.write('out', 'x'.repeat(1000 * 1024 - 100));
  const run = await world.run(['-c', 'ulimit -f 1000; "$0" "$@" >>out', world.cli, ...ASK], {
    program: '/bin/bash',
  });
  expect(run).toMatchObject({ code: 3, stderr: expect.stringContaining('cannot write to stdout') });
  expect(readFileSync(/the answer is in (.*)/.exec(run.stderr)[1], 'utf8')).toContain(answer);
});
