import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { testsBubblewrap, testsLandlock } from '../../support/optional-programs.js';
import { createWorld } from '../../support/world.js';
import { doctor } from './doctor-world.js';

test.runIf(testsBubblewrap())('doctor names the sandbox, and stores nothing about it', async () => {
  const world = createWorld().useSandbox('bubblewrap');
  expect((await doctor(world)).sandbox).toMatchObject({
    status: 'ok',
    message: expect.stringContaining('bubblewrap'),
  });
  expect(readdirSync(world.state)).toEqual([]);
});

test.runIf(testsLandlock())('doctor and setup say what Landlock leaves open', async () => {
  const world = createWorld().useSandbox('landlock');
  for (const args of [['doctor'], ['setup', '--dry-run']])
    expect((await world.run(args)).stdout).toMatch(/is\s+landlock.*command\s+lines/s);
});
