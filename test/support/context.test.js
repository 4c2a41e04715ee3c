import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createContext } from './context.js';
import { createWorld } from './world.js';

async function call(turn, request) {
  const world = createWorld();
  world.script({ turns: [typeof turn === 'function' ? turn(world) : turn] });
  const context = await createContext(world);
  return { world, ...(await context.call({ prompt: 'Hello', ...request }, context)) };
}

test('a scripted call answers, edits and is recorded, with no process of its own', async () => {
  const steps = [{ write: 'a.txt', content: 'new' }, { say: 'Done.' }];
  const { world, answer } = await call({ steps }, { sandbox: 'workspace-write' });
  expect(answer).toBe('Done.\n');
  expect(readFileSync(join(world.project, 'a.txt'), 'utf8')).toBe('new');
  expect(world.calls()).toMatchObject([{ cwd: world.project, prompt: expect.stringContaining('Hello') }]);
  expect(world.calls()[0].pid).toBeUndefined();
});

test('a module may compute the turn', async () => {
  const module = (world) => ({
    module: world.write(`${world.root}/turn.mjs`, 'export default () => ({ structured: { n: 1 } });'),
  });
  expect(
    (await call(module, { schema: { json: { type: 'object' }, check: (value) => ({ value }) } })).value,
  ).toEqual({ n: 1 });
});

test.for([
  [{ error: 'Individual quota reached. Resets in 2h.', code: 429 }, {}, 'cli-subscription-cap'],
  [{ steps: [{ freeze: true }] }, { timeoutSeconds: 0.5 }, 'timeout'],
])('a scripted failure is classified (%#)', async ([turn, request, classification]) => {
  expect((await call(turn, request)).report.classification).toBe(classification);
});
