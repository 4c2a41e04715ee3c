import { expect, test } from 'vitest';
import { filesUnder } from '../../bin/calls.js';
import { createWorld } from '../../support/world.js';
import { DELEGATION, playDemo, REVIEW } from './demo-world.js';

test('the demo plays its scenes against its own scripted vendor, and leaves nothing behind', async () => {
  const world = createWorld();
  const shown = await playDemo(world);

  expect(shown).toMatch(
    /scripted.*classification ok \(exit 0.*retry\.ts.*timeout \(exit 2.*after 0 runs of agy.*vendor-error.*was not written/,
  );
  expect(shown).toMatch(
    /unknown \(exit 1, repair\).*"error" is refused.*"allotment drained" is applied.*cli-subscription-cap \(exit 65, ask-user\), by that rule/,
  );
  expect(shown).toMatch(REVIEW);
  expect(shown).toMatch(DELEGATION);
  expect([world.home, world.state, world.project, world.env.TMPDIR].flatMap(filesUnder)).toEqual([]);
  expect(world.calls()).toEqual([]);
});
