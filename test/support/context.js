import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { collectWarnings, withWarnings } from '../../base/warnings.ts';
import { withConfig } from '../../workflows/context.ts';
import { dispatch } from '../../wrapper/dispatch.ts';
import { superviseInProcess } from './stand-in.js';

/**
 * A context for running an operation in this process, as if from `world.project`. Its `call` is the real one, but it
 * plays the world's script with no process, so `world.script` and `world.calls` work as they do for the CLI.
 * It reads the world's config file now. `env` adds to the world's variables, and other keys go into the context.
 *
 * The process takes the world's variables until the test ends, so such tests cannot be concurrent.
 */
export async function createContext(world, { env, ...caller } = {}) {
  enter(world, env);
  const supervise = superviseInProcess();
  const call = (request, context) => dispatch(request, { ...context, supervise });
  return withConfig({ flags: [], cwd: world.project, call, ...caller });
}

/** Runs an operation, and adds the warnings that it raised to its result, as `--json` does. */
export const withItsWarnings = (operation) => collectWarnings(async () => withWarnings(await operation()));

/** Gives this process the world's variables and no others. It moves to an empty folder, so only `context.cwd` finds the project. */
export function enter(world, env = {}) {
  const wanted = { ...world.env, ...env };
  for (const name of Object.keys({ ...process.env, ...wanted })) vi.stubEnv(name, wanted[name]);
  const elsewhere = join(world.root, 'elsewhere');
  mkdirSync(elsewhere, { recursive: true });
  process.chdir(elsewhere);
  onTestFinished(() => {
    process.chdir(join(import.meta.dirname, '../..'));
    vi.unstubAllEnvs();
  });
}
