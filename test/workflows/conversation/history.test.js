import { appendFileSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { makeCall } from '../../../workflows/call/call.ts';
import { listQuestions, showQuestion } from '../../../workflows/conversation/history.ts';
import { createContext } from '../../support/context.js';
import { createJobWorld } from '../../support/jobs.js';
import { createWorld } from '../../support/world.js';

function createHistoryWorld() {
  const world = createJobWorld([{ steps: [{ say: 'In src/retry.ts.' }] }]);
  const folder = join(world.state, 'records/calls');
  return Object.assign(world, {
    folder,
    files: () => readdirSync(folder).map((name) => join(folder, name)),
    ask: async (prompt, ...flags) => (await world.run(['ask', '--json', '--prompt', prompt, ...flags])).json,
    history: async (...args) => (await world.run(['history', ...args, '--json'])).json,
  });
}

test("lists this repository's questions, scrubbed and private, past a torn line", async () => {
  const world = createHistoryWorld();
  await world.ask('First, with token=hunter2hunter2');
  const [file] = world.files();
  appendFileSync(file, '[1]\n{"format":2,"question":{"id":"q-');
  await world.finish(await world.startJob('Second'));
  await world.run(['ask', '--prompt', 'Elsewhere'], { cwd: world.bin });

  const rows = await world.history();
  expect(rows.map(({ prompt }) => prompt.split(',')[0])).toEqual(['Second', 'First']);
  expect(await world.history('--all')).toHaveLength(3);
  expect(await world.history('--since', '0s')).toEqual([]);
  expect(await world.history('show')).toMatchObject({
    prompt: 'Second',
    answer: expect.stringContaining('retry.ts'),
  });
  expect((await world.history('show', rows[1].id.slice(2, 8))).id).toBe(rows[1].id);
  expect(readFileSync(file, 'utf8')).not.toContain('hunter2');
  expect(statSync(file).mode & 0o777).toBe(0o600);
});

test('a long question is clipped, and a full file is set aside', async () => {
  const world = createWorld();
  const context = await createContext(world);
  await makeCall({ prompt: 'long '.repeat(4000) }, context);
  expect(showQuestion(undefined, world.project)).toMatchObject({
    clipped: true,
    prompt: expect.stringMatching(/^.{8000}$/),
  });

  const folder = join(world.state, 'records/calls');
  appendFileSync(join(folder, readdirSync(folder)[0]), ' '.repeat(2 << 20));
  for (const prompt of ['Second', 'Third']) await makeCall({ prompt }, context);
  expect(readdirSync(folder)).toHaveLength(2);
  expect(listQuestions({ all: true })).toHaveLength(3);
});

test('a history that cannot be written costs no answer', async () => {
  const world = createHistoryWorld();
  world.write(world.folder, '');
  expect(await world.ask('Where?')).toMatchObject({
    classification: 'ok',
    warnings: expect.arrayContaining([expect.objectContaining({ code: 'bookkeeping' })]),
  });
});
