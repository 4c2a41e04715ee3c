import { mkdirSync, writeFileSync } from 'node:fs';
import { LIB_FOLDER } from '../../base/installation.ts';
import { flagsOf } from '../../base/options.ts';
import { delimiter, dirname, join } from '../../base/os/path.ts';
import { homeVariables, offerNode, writeProgram } from '../../base/os/scratch-home.ts';
import { dispatch, type Outcome } from '../../wrapper/dispatch.ts';
import { callOptions } from '../call/options.ts';
import type { Context } from '../context.ts';
import type { Landing } from '../delegate/land/result.ts';
import type { Delegation } from '../delegate/result.ts';
import type { Review } from '../review/result.ts';
import type { Script } from './stand-in/script.ts';

export interface Scene {
  title: string;
  facts: Record<string, string | null | undefined>;
}

/** Something that happens in a scene: a result of the real program, or a sentence about it. */
export type Moment =
  | { call: Outcome }
  | { review: Review }
  | { delegation: Delegation }
  | { landing: Landing }
  | { said: string };

export interface Stage {
  /** Hears of each moment at once, while the files and the task that it is about still exist. */
  tell(moment: Moment): void;
  root: string;
  project: string;
  context: Context;
  /** Sets what the stand-in does next. */
  script(script: Script): void;
}

/** The variables that programs need in order to start and to print. Any other could change a scene. */
const KEPT = /^(TERM|NO_COLOR|FORCE_COLOR|(DY)?LD_LIBRARY_PATH|DEVELOPER_DIR)$/;

/** Points this whole process at a scratch home and the stand-in, so that nothing of the user's is read or written. */
export function setStage(root: string, signal: AbortSignal, tell: Stage['tell']): Stage {
  const project = join(root, 'project');
  const programs = join(root, 'bin');
  // A sandbox around agy shows it nothing of the home folder but ~/.gemini.
  const script = join(root, '.gemini/stand-in/script.json');
  for (const folder of [project, programs, dirname(script)]) mkdirSync(folder, { recursive: true });
  writeFileSync(join(project, 'retry.ts'), 'export const WAITS_IN_SECONDS = [15, 45];\n');
  const agy = writeProgram(join(programs, 'agy'), join(LIB_FOLDER, 'stand-in-agy.cjs'));

  const home = homeVariables(root);
  const path = [offerNode(programs), process.env.PATH].filter(Boolean).join(delimiter);
  for (const name of Object.keys(process.env)) {
    if (!KEPT.test(name)) delete process.env[name];
  }
  Object.assign(process.env, {
    PATH: path,
    ...home,
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_ATTR_NOSYSTEM: '1',
    AGY_DISPATCH_AGY_BIN: agy,
    // The stand-in uses no account, so the demo takes a route that needs no choice.
    AGY_ADC_AUTH: 'true',
    AGY_NO_BACKOFF: '1',
    STAND_IN_SCRIPT: script,
  });
  return {
    tell,
    root,
    project,
    context: { config: {}, flags: flagsOf(callOptions), signal, call: dispatch, cwd: project },
    script: (content) => writeFileSync(script, JSON.stringify(content)),
  };
}
