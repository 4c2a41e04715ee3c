import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createDelegateWorld, FIXED, HONEST, turn, write } from './delegate-world.js';

test('in the background it keeps its base, and only one continue runs at a time', async () => {
  const world = createDelegateWorld();
  const gate = join(world.root, 'gate');
  world.script({ turns: [HONEST, turn([{ awaitFile: gate }, write('b.txt')], { 'b.txt': 'created' })] });
  const { delegation_id: id, base } = await world.delegate(...FIXED);
  world.git('commit', '--message=Move on');
  const start = async () =>
    (await world.run(['delegate', 'continue', id, 'Add b', '--background', '--json'])).json;
  const { job_id } = await start();
  expect(await start()).toMatchObject({ job_id, reused: true });
  await expect.poll(() => world.calls().length, { timeout: 60_000 }).toBe(2);
  expect(await world.resume(id, 'Add c')).toMatchObject({ exit_code: 3, reason: `${id} is still running` });

  writeFileSync(gate, '');
  await world.run(['job', 'wait', job_id]);
  expect((await world.run(['job', 'result', job_id, '--json'])).json).toMatchObject({
    outcome: 'verified',
    delegation_id: id,
    base,
  });
  const { work } = JSON.parse(readFileSync(join(world.state, 'records/jobs', job_id, 'turn-1.json'), 'utf8'));
  expect(work.request).toMatchObject({ resume: id, prompt: 'Add b' });
});
