import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ASK_JSON, OVERLOAD, QUOTA, says, turns } from '../bin/calls.js';
import { createInProcessWorld } from '../support/in-process-world.js';

const WRITE = { write: 'a.txt', content: 'a' };
const EDIT = ['--sandbox', 'workspace-write'];

test.each([
  ['overload is retried twice', [OVERLOAD], [], 'server-capacity', 3],
  [
    'a near reset is throttling',
    [{ ...QUOTA, error: 'Individual quota reached. Resets in 20s.' }, says('Yes')],
    [],
    'ok',
    2,
  ],
  ['a promise is questioned once', [says('I will now look at the file.')], [], 'truncated-answer', 2],
  ['a confirmed reply is ok', [says('API Error: 529 Overloaded'), { confirms: true }], [], 'ok', 2],
  ['repair mode does not retry', [OVERLOAD], ['--repair-mode'], 'server-capacity', 1],
  ['no retry follows a write', [{ ...OVERLOAD, steps: [WRITE] }], EDIT, 'server-capacity', 1],
  [
    'no retry follows a write in an earlier run',
    [{ steps: [WRITE, { say: 'Done' }] }, OVERLOAD],
    [...EDIT, '--schema', 's.json'],
    'server-capacity',
    2,
  ],
])('%s', async (_, list, args, classification, attempts) => {
  const world = createInProcessWorld(turns(...list));
  world.write('s.json', '{"type":"object"}');
  expect((await world.run([...ASK_JSON, ...args])).json).toMatchObject({ classification, attempts });
  expect(world.calls()).toHaveLength(attempts);
});

test('a quota wall stops calls to that model until --force gets through', async () => {
  const world = createInProcessWorld(turns(QUOTA, says('Yes')));
  const call = async (...args) => (await world.run([...ASK_JSON, ...args])).json;
  expect(await call()).toMatchObject({ retry_after_seconds: 9592, attempts: 1 });
  expect((await call('--model', 'gpt-stand-in')).classification).toBe('ok');
  expect(await call()).toMatchObject({ classification: 'cli-subscription-cap', attempts: 0 });
  expect((await call('--force')).classification).toBe('ok');
  expect((await call()).classification).toBe('ok');
});

test('a quota wall does not outlast its limit after the clock is set back a day', async () => {
  const world = createInProcessWorld({
    turns: [{ when: 'Spend', error: 'Individual quota reached. Resets in 1h0m0s.' }],
  });
  await world.run(['--json', '--prompt', 'Spend']);
  expect((await world.run(ASK_JSON)).json.classification).toBe('cli-subscription-cap');

  const path = join(world.state, 'records/memos/walls.agy.json');
  const memo = JSON.parse(readFileSync(path, 'utf8'));
  const value = new Date(Date.parse(memo.value) + 86_400_000);
  writeFileSync(path, JSON.stringify({ ...memo, value, expires: memo.expires + 86_400_000 }));

  expect((await world.run(ASK_JSON)).json.classification).toBe('ok');
});

test.each([
  [150_000, 'ok', 1],
  [160_000, 'ok', 1],
  [160_002, 'token-limit', 0],
])('a prompt of %i bytes is %s', async (bytes, token, runs) => {
  const world = createInProcessWorld();
  world.write('a.txt', '');
  const input = 'é'.repeat(bytes / 2);
  expect((await world.run(['--json'], { input })).json.classification).toBe(token);
  const fits = ({ prompt }) => prompt.endsWith(input) && Buffer.byteLength(prompt) <= 160_000;
  expect(world.calls().map(fits)).toEqual(Array(runs).fill(true));
});

test('a prompt file loses its BOM and CRLF, behind a map of the files that Git does not ignore', async () => {
  const world = createInProcessWorld();
  world.initRepo({ '.gitignore': '*.log', 'src/a.ts': '', 'b.log': '' });
  await world.run(['--prompt-file', world.write('../prompt', '\ufeffOne\r\nTwo')]);
  const [{ prompt }] = world.calls();
  expect(prompt).toContain(world.project);
  expect(prompt).toMatch(/:\nsrc\/a\.ts\n\.gitignore\n\nThe request:\n\nOne\nTwo$/);
});

test.each([
  [[], 0],
  [[{ web: 'node' }], 1],
])(
  '--web runs away from the project, and is ungrounded only without a web step: %j',
  async (steps, count) => {
    const world = createInProcessWorld(turns({ steps: [...steps, { say: 'Yes' }] }, { confirms: true }));
    const { json } = await world.run([...ASK_JSON, '--web']);
    expect([json.classification, json.web_steps, json.advice.includes('ungrounded')]).toEqual([
      'ok',
      count,
      count === 0,
    ]);
    expect(world.calls()[0].cwd.startsWith(world.env.TMPDIR)).toBe(true);
  },
);

test('a conversation resumes only with its own agent and id', async () => {
  const world = createInProcessWorld(
    turns(says('One'), says('Two'), { ...says('Three'), newConversation: true }),
  );
  const id = (await world.run(ASK_JSON)).json.conversation_id;
  const resume = async (...args) => (await world.run([...ASK_JSON, '--conversation', id, ...args])).json;
  expect(await resume()).toMatchObject({ classification: 'ok', conversation_id: id });
  expect(await resume(...EDIT)).toMatchObject({ classification: 'config-conflict', attempts: 0 });
  expect(await resume()).toMatchObject({ classification: 'config-conflict', attempts: 1, answer: null });
});
