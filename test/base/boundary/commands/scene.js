import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { openBoundary } from '../../../../base/boundary/commands/boundary.ts';
import { requireRepository } from '../../../../base/git/repository.ts';
import { capture } from '../../../../base/os/processes/capture.ts';
import { createWorld } from '../../../support/world.js';

/** A world whose environment is this process's own until the test ends. */
export function enterWorld(sandbox, variables = {}) {
  const world = createWorld();
  if (sandbox) world.useSandbox(sandbox);
  for (const name of Object.keys(process.env)) if (!name.startsWith('VITEST')) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries({ ...world.env, ...variables })) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  return world;
}

let clones = 0;

/** Opens a boundary on the world's repository, with a clone in the state folder in which to run commands. */
export async function openClone(world, grants = {}, config = {}) {
  const folder = join(world.state, `clone-${clones++}`);
  const [cwd, home] = ['checkout', 'own'].map((name) => join(folder, name));
  mkdirSync(folder);
  world.git('clone', '--shared', '.', cwd);
  const boundary = await openBoundary(grants, await requireRepository(world.project), config);
  async function run(command, role = 'verifier') {
    const { putBack, ...launch } = boundary.launch(command, { role, cwd, home, timeoutMs: 60_000 });
    const ended = await capture(launch).finally(putBack);
    const output = boundary.mask(ended.stdout + ended.stderr);
    boundary.checkStarted(ended, output);
    const missing = ended.exitCode === 0 ? undefined : boundary.missingGrant({ command, output, role, cwd });
    return { code: ended.exitCode, output, missing };
  }
  return { boundary, cwd, home, run };
}
