import fs, { cpSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join, relative } from 'node:path';
import { expect, test, vi } from 'vitest';
import { withQueue } from '../../../workflows/jobs/queue/queue.ts';
import { removeIfEmpty } from '../../../workflows/upgrade/old-files.ts';
import { upgradeIfNeeded } from '../../../workflows/upgrade/upgrade.ts';
import { readCalls } from '../../../wrapper/state/calls.ts';
import { filesUnder } from '../../bin/calls.js';
import { enter, withItsWarnings } from '../../support/context.js';
import { restoreSample } from '../../support/samples.js';
import { createWorld } from '../../support/world.js';

const CHANGES = ['renameSync', 'rmSync', 'rmdirSync', 'appendFileSync', 'linkSync'];
/** A killed writer may leave a draft beside a file, which nothing reads. The memo depends on the number of runs. */
const INCIDENTAL = /\.\d+-[\da-f]{8}$|memos\/upgrade/;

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

/** A look at the queue then settles the job that was queued, however many runs the upgrade took. */
async function finishUpgrade() {
  await upgradeIfNeeded();
  await withQueue(() => {});
}

function survey({ state }) {
  const files = filesUnder(state);
  return {
    names: files
      .map((path) => relative(state, path))
      .filter((name) => !INCIDENTAL.test(name))
      .sort(),
    environments: files.filter((path) => readFileSync(path, 'utf8').includes('STAND_IN_SCRIPT')),
    calls: readCalls()
      .map(({ id }) => id)
      .sort(),
  };
}

/** Each step gets a part of the sample, so that it has few writes to stop at. */
const PARTS = {
  calls: /^(?:_logs\/.*audit\.jsonl|history|walls|conversations\/5)/,
  jobs: /^jobs\/(?:groups\/|.*job-(?:07caaddd8eec|dde7ed496122|704247bbc4fd))/,
  tasks: /^(?:delegations|worktrees)\//,
};

test.for(Object.entries(PARTS))(
  'an upgrade of %s that stops at any write is finished by the next',
  async ([, part]) => {
    const world = restoreSample(createWorld(), 'release-1.6');
    for (const path of filesUnder(world.state)) if (!part.test(relative(world.state, path))) rmSync(path);
    for (const id of readdirSync(join(world.state, 'jobs'))) removeIfEmpty(join(world.state, 'jobs', id));
    const copies = [world.state, world.project].map((folder) => [folder, `${folder}.copy`]);
    for (const [folder, copy] of copies) cpSync(folder, copy, { recursive: true });
    enter(world);
    await finishUpgrade();
    const whole = survey(world);

    let point = 0;
    for (let stopped = true; stopped; ) {
      for (const [folder, copy] of copies) {
        rmSync(folder, { recursive: true });
        cpSync(copy, folder, { recursive: true });
      }
      stopped = await upgradeUntil(++point);
      // A killed process has no custody, but this one lives on.
      rmSync(join(world.state, 'custody'), { recursive: true, force: true });
      await finishUpgrade();
      expect(survey(world), `stopped at write ${point}`).toEqual(whole);
    }
    expect(point).toBeGreaterThan(5);
  },
);
