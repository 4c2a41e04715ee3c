import fs, { cpSync, readFileSync, rmSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join, relative } from 'node:path';
import { expect, test, vi } from 'vitest';
import { upgradeIfNeeded } from '../../../workflows/upgrade/upgrade.ts';
import { readCalls } from '../../../wrapper/state/calls.ts';
import { filesUnder } from '../../bin/calls.js';
import { enter, withItsWarnings } from '../../support/context.js';
import { restoreSample } from '../../support/samples.js';
import { createWorld } from '../../support/world.js';

const CHANGES = ['renameSync', 'rmSync', 'rmdirSync', 'appendFileSync', 'linkSync'];
/** A killed writer may leave a draft beside a file, which nothing reads. */
const DRAFT = /\.\d+-[\da-f]{8}$/;

/** Upgrades, but every change to a file fails from the one at `point` on, as after a kill. Says whether one failed. */
async function upgradeUntil(point) {
  let count = 0;
  for (const name of CHANGES) {
    const real = fs[name];
    vi.spyOn(fs, name).mockImplementation((...args) => {
      if (++count >= point) throw Object.assign(new Error('no space left'), { code: 'ENOSPC' });
      return real(...args);
    });
  }
  syncBuiltinESMExports();
  try {
    await withItsWarnings(upgradeIfNeeded);
  } finally {
    vi.restoreAllMocks();
    syncBuiltinESMExports();
  }
  return count >= point;
}

function survey({ state }) {
  const files = filesUnder(state);
  return {
    names: files.map((path) => relative(state, path)).filter((name) => !DRAFT.test(name) && !name.includes('memos/upgrade')).sort(),
    environments: files.filter((path) => readFileSync(path, 'utf8').includes('STAND_IN_SCRIPT')),
    calls: readCalls().map(({ id }) => id).sort(),
  };
}

test('an upgrade that stops at any one of its writes is finished by the next', { timeout: 600_000 }, async () => {
  const world = restoreSample(createWorld(), 'release-1.6');
  const copy = join(world.root, 'copy');
  cpSync(world.state, copy, { recursive: true });
  enter(world);
  await upgradeIfNeeded();
  const whole = survey(world);

  let point = 0;
  for (let stopped = true; stopped; ) {
    rmSync(world.state, { recursive: true });
    cpSync(copy, world.state, { recursive: true });
    stopped = await upgradeUntil(++point);
    await upgradeIfNeeded();
    expect(survey(world), `stopped at write ${point}`).toEqual(whole);
  }
  expect(point).toBeGreaterThan(50);
});
