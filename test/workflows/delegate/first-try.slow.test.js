import { expect, test } from 'vitest';
import { createDelegateWorld, FIXED, HONEST } from './delegate-world.js';

const commit = (world, name, text) => {
  world.git('add', world.write(name, text));
  world.git('commit', '--message=Add', name);
};

test("the repository's defaults make the request the whole command, and are printed", async () => {
  const world = createDelegateWorld(HONEST, HONEST);
  commit(world, '.agy-dispatch.yaml', `delegate:\n  setup: echo ready\n  verify: [${FIXED[1]}]\n`);
  const printed = /echo ready.*grep -q fixed/s;
  expect(await world.run(['delegate', '修复这个文件'])).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(printed),
  });
  const { stdout, stderr } = await world.run(['delegate', 'two words', '--background']);
  expect(stderr).toMatch(printed);
  await world.run(['job', 'wait', stdout.trim()]);
  expect((await world.run(['job', 'result', stdout.trim(), '--json'])).json.outcome).toBe('verified');
  expect(await world.run(['delegate', 'lsit'])).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('`delegate list`'),
  });
});
