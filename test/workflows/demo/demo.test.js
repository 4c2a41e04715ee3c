import { expect, test } from 'vitest';
import { filesUnder } from '../../bin/calls.js';
import { createWorld } from '../../support/world.js';

test('the demo plays its scenes against its own scripted vendor, and leaves nothing behind', async () => {
  const world = createWorld();
  const { code, stdout } = await world.run(['demo']);
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /scripted.*ok \(exit 0.*retry\.ts.*timeout \(exit 2.*after 0 vendor runs.*vendor-error.*was not written/s,
  );
  expect([world.home, world.state, world.env.TMPDIR].flatMap(filesUnder)).toEqual([]);
  expect(world.calls()).toEqual([]);
});

test('the demo refuses a poisoned rule, learns a good one, and routes the same failure by it', async () => {
  const { stdout } = await createWorld().run(['demo']);
  expect(stdout.replace(/\s+/g, ' ')).toMatch(
    /unknown \(exit 1, repair\).*"error" is refused.*"allotment drained" is applied.*cli-subscription-cap \(exit 65, ask-user\), by that rule/,
  );
});
