import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { reviewReply } from '../support/reviewer.js';
import { createGeminiWorld } from './support/host-world.js';
import { inTurn } from './support/model-server.js';
import { TOOLS } from './support/replies.js';

const { read, write } = TOOLS.gemini;
const failure = (code, message) => ({ status: code, body: { error: { code, message } } });
const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==',
  'base64',
);

test.each([
  ['a reply that is cut', 'truncated-answer', [{ text: 'The first half', finish: 'MAX_TOKENS' }]],
  ['a reply that is blocked halfway', 'truncated-answer', [{ text: 'The first half', finish: 'SAFETY' }]],
  ['silence after a tool call', 'vendor-error', [{ text: 'I will look.', ...read('a.txt') }, { text: '' }]],
  ['a loop', 'vendor-error', [{ text: 'I will look.', ...read('a.txt') }]],
])('%s is %s, although Gemini CLI reports success', async (_, classification, steps) => {
  const world = await createGeminiWorld({ model: inTurn(...steps) });
  world.write('a.txt', 'a');

  expect(await world.ask()).toMatchObject({ classification, vendor_exit_code: 0, answer: null });
});

test('a try that broke off is not part of the answer, and a replaced model is a warning', async () => {
  const replies = [{ text: 'Broken ', finish: null }, { text: 'Whole.' }];
  const world = await createGeminiWorld({ model: () => replies.shift() });

  const report = await world.ask(['--model', 'gemini-3.5-flash']);

  expect(world.model.requests[0].path).toContain('gemini-3.8-flash');
  expect(report).toMatchObject({
    classification: 'ok',
    answer: 'Whole.',
    warnings: [{ code: 'other-model', message: expect.stringContaining('gemini-3.8-flash') }],
  });
});

test.each(['gemini-3-flash-preview', 'flash-lite'])(
  '%s is tried twice when it is overloaded, no other model stands in, and no report is left',
  async (model) => {
    const world = await createGeminiWorld({ model: () => failure(503, 'The model is overloaded.') });

    const report = await world.ask(['--model', model, '--repair-mode']);

    expect(report).toMatchObject({ classification: 'server-capacity', attempts: 1 });
    const [first, ...rest] = world.model.requests.map(({ path }) => path);
    expect(rest).toEqual([first]);
    const left = readdirSync(world.root, { recursive: true });
    expect(left.filter((path) => /gemini-client-error|replies\.ndjson/.test(path))).toEqual([]);
  },
);

test('it reads attached files and added folders, and a follow-up from another folder remembers them', async () => {
  const world = await createGeminiWorld();
  const image = world.write(join(world.root, 'shot, final.png'), PNG);
  const added = world.write(join(world.root, 'more, too/a.txt'), 'The added words.');
  const readAttached = ({ user }) => read(/Read it at "(.+?)"/.exec(user)[1]);
  world.model.script(inTurn(read(added), readAttached, { text: 'Seen.' }));

  const first = await world.ask(['--file', image, '--add-dir', join(added, '..')]);
  expect(JSON.stringify(world.model.requests.at(-1).body)).toContain(PNG.toString('base64'));
  const cwd = join(world.write('below/b.txt', 'b'), '..');
  const second = await world.ask(['--conversation', first.conversation_id, '--cwd', cwd], { input: 'And?' });

  expect(second).toMatchObject({ classification: 'ok', conversation_id: first.conversation_id });
  expect(world.model.requests.at(-1).toolResults[0]).toBe('The added words.');
  expect(world.model.requests.at(-1).user).toMatch(/Hello\.[\s\S]*And\?/);
});

test('a job with a schema hears a message, and job attach opens all of its conversation', async () => {
  const world = await createGeminiWorld();
  const schema = world.write('schema.json', '{"type": "object", "required": ["colour"]}');
  const cli = async (...args) => (await world.run([...args, '--json'])).json;
  const started = cli('job', 'start', '--vendor', 'gemini', '--schema', schema, '--prompt', 'Paint it red.');
  world.model.script(async ({ user }) => {
    if (user.includes('Make it blue.')) return { text: '```json\n{"colour": "blue"}\n```' };
    await cli('job', 'continue', (await started).job_id, '--now', 'Make it blue.');
    return new Promise(() => {});
  });
  const { job_id } = await started;
  await cli('job', 'wait', job_id);

  expect(await cli('job', 'result', job_id)).toMatchObject({
    classification: 'ok',
    answer: '{"colour":"blue"}',
  });
  expect(world.model.requests.at(-1).user).toMatch(/Paint it red\.[\s\S]*Make it blue\./);

  // With no terminal, the interface takes one prompt from its input.
  const env = { GEMINI_CLI_TRUST_WORKSPACE: 'true' };
  await world.run(['job', 'attach', job_id], { input: 'By hand.', env });
  expect(world.model.requests.at(-1).user).toMatch(/Paint it red\.[\s\S]*Make it blue\.[\s\S]*By hand\./);
});

test('an edit whose answer is off its schema is corrected in its conversation, and both runs are counted', async () => {
  const replies = [write('a.txt'), { text: 'Done.' }, { structured: { done: true } }];
  const world = await createGeminiWorld({ model: () => replies.shift() });
  world.initRepo({ 'schema.json': '{"type": "object", "required": ["done"]}' });

  const report = await world.ask(['--sandbox', 'workspace-write', '--schema', 'schema.json']);

  expect(report).toMatchObject({ classification: 'ok', attempts: 2, usage: { total_tokens: 45 } });
  expect(world.model.requests.at(-1).toolResults).toHaveLength(1);
});

test('as the analyzer, it reads the run-log and teaches a rule', async () => {
  const substring = 'lantern allowance is used up';
  const proposal = {
    classification: 'cli-subscription-cap',
    reason: 'A quota.',
    pattern_list: 'CLI_SUB_CAP_PATTERNS',
    substring,
  };
  const world = await createGeminiWorld({
    agy: { turns: [{ error: `The ${substring} for this account`, exit: 3 }] },
    model: inTurn(read('run-log.json'), {
      structured: { outcome: 'propose', reason: 'It is spent.', proposal },
    }),
  });
  const failed = (await world.run(['call', '--json'], { input: 'Hello.' })).json;

  const { json } = await world.run(['repair', failed.run_log, '--analyzer', 'gemini', '--json']);

  expect(json.outcome).toBe('applied');
  expect(world.model.requests.at(-1).toolResults[0]).toContain(substring);
});

test('three real programs block a planted fault and pass its fix', async () => {
  const faulty = '/** @see @app.js */ export const mean = total / 0;\n';
  const world = await createGeminiWorld({
    model: ({ user }) => ({
      structured: reviewReply(user, { findings: user.includes(`+${faulty}`) ? [{}] : [] }),
    }),
  });
  world.initRepo();
  world.write('app.js', faulty);
  const review = async (...flags) =>
    (await world.run(['review', '--legs', 'gemini,claude,codex', '--json', ...flags])).json;
  const families = ['google', 'claude', 'codex'];
  const legs = families.map((family) => ({ family, status: 'counted', calls: 1 }));

  const blocked = await review();
  expect(blocked).toMatchObject({ verdict: 'blocked', legs, findings: [{ file: 'app.js', blocking: true }] });
  expect(blocked.findings[0].families.toSorted()).toEqual(families.toSorted());

  world.write('app.js', 'export const mean = total / count;\n');
  expect(await review('--continue')).toMatchObject({
    verdict: 'pass',
    single_family: false,
    legs,
    findings: [],
  });
  expect((await world.run(['review', 'check'])).code).toBe(0);
  expect(new Set(world.model.requests.map(({ api }) => api))).toEqual(
    new Set(['generate', 'messages', 'responses']),
  );
  expect(world.calls()).toEqual([]);
});
