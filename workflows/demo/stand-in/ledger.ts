import { createHash } from 'node:crypto';
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { replyToReview } from './review.ts';
import type { Route } from './route.ts';
import { ScriptedTurn } from './script.ts';

export const SCRIPT_PATH = process.env.STAND_IN_SCRIPT;
const argv = process.argv.slice(2);
let isRecorded = false;
let route: Route | null = null;

/** Notes how this invocation signed in, for its record. */
export function recordRoute(taken: Route) {
  route = taken;
  return taken;
}

/** Only an invocation's first record counts. */
export function recordCall(kind: 'probe' | 'turn', prompt: string | null = null) {
  if (isRecorded || !SCRIPT_PATH) return;
  isRecorded = true;
  const call = { kind, pid: process.pid, argv, cwd: process.cwd(), env: process.env, prompt, route };
  appendFileSync(`${SCRIPT_PATH}.calls`, `${JSON.stringify(call)}\n`);
}

/** Notes what a tool gave the model, so that a test can tell whether a secret reached it. */
export function recordResult(outcome: { tool: string; target?: string; result?: string; error?: string }) {
  if (SCRIPT_PATH) appendFileSync(`${SCRIPT_PATH}.results`, `${JSON.stringify(outcome)}\n`);
}

export async function chooseTurn(
  turns: ScriptedTurn[],
  prompt: string,
  schema: object | undefined,
): Promise<ScriptedTurn> {
  const matching = turns.filter(({ when }) => prompt.includes(when ?? ''));
  const turn = matching[claimPlace(matching)] ?? { steps: [{ say: 'OK' }] };
  if (turn.findings) return { ...turn, structured: replyToReview(prompt, turn.findings) };
  if (!turn.module) return turn;
  const { default: exported } = await import(pathToFileURL(resolve(turn.module)).href);
  const reply = await (exported.default ?? exported)({ prompt, cwd: process.cwd(), schema, argv });
  return { ...turn, ...ScriptedTurn.parse(reply) };
}

/** Claims the next turn by creating a file exclusively, so that parallel calls need no lock. */
function claimPlace(matching: ScriptedTurn[]) {
  const last = matching.length - 1;
  if (last < 1) return 0;
  const folder = `${SCRIPT_PATH}.claims`;
  const queue = createHash('sha256').update(JSON.stringify(matching)).digest('hex');
  mkdirSync(folder, { recursive: true });
  for (let place = 0; place < last; place++) {
    try {
      writeFileSync(join(folder, `${queue}-${place}`), '', { flag: 'wx' });
      return place;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    }
  }
  return last;
}
