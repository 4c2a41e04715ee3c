import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ASK, filesUnder, says, turns } from '../../bin/calls.js';
import { createWorld } from '../../support/world.js';

test.for([
  ['in a fresh home', 0],
  ['at a full file', 1],
])('32 calls at once %s all succeed, and each is recorded once', async ([, earlier]) => {
  const world = createWorld(turns(says('Because.')));
  if (earlier) {
    await world.run(ASK);
    appendFileSync(filesUnder(join(world.state, 'records/calls'))[0], ' '.repeat(2 << 20));
  }
  const runs = await Promise.all(Array.from({ length: 32 }, () => world.run(ASK)));

  expect(runs.filter(({ code, stderr }) => code !== 0 || stderr.includes('warning'))).toEqual([]);
  expect((await world.run(['history', '--json'])).json).toHaveLength(32 + earlier);
  expect((await world.run(['stats', '--json'])).json.calls).toBe(32 + earlier);
});
