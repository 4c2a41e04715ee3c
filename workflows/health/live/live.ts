import { randomUUID } from 'node:crypto';
import { release } from 'node:os';
import { isHardened } from '../../../base/config/environment.ts';
import { git } from '../../../base/git/git.ts';
import { withScratch } from '../../../base/os/folders.ts';
import { homedir, join } from '../../../base/os/path.ts';
import { realPath } from '../../../base/os/paths.ts';
import { writePrivate } from '../../../base/store/files.ts';
import { plural } from '../../../base/text.ts';
import { UNAVAILABLE_TOKENS } from '../../../classifier/tokens.ts';
import type { CallContext, Message } from '../../../wrapper/call/request.ts';
import type { Outcome } from '../../../wrapper/dispatch.ts';
import { inCodexSandbox } from '../../../wrapper/vendors/codex/host.ts';
import type { Context } from '../../context.ts';
import { type DoctorFinding, fromError, halted, note, problem } from '../finding.ts';
import { CANARY, LIVE_CHECKS, type LiveCheck, type Scene } from './checks.ts';

const TIMEOUT_SECONDS = 180;
const CALLS = LIVE_CHECKS.length + LIVE_CHECKS.filter(({ message }) => message).length;

export const LIVE_COST = `The live checks make ${CALLS} short calls to agy, two of them with web search, and spend your quota. They work in scratch repositories, so no file of yours is sent.`;

/** Tries each assumption on the installed agy, one call at a time so that a spent quota costs only one call. */
export async function runLiveChecks(context: Context): Promise<DoctorFinding[]> {
  const { signal } = context;
  if (inCodexSandbox()) return [{ check: 'live', ...halted({ cause: 'codex-sandbox' }) }];
  const findings: DoctorFinding[] = [];
  for (const [index, live] of LIVE_CHECKS.entries()) {
    const check = `live-${live.name}`;
    const stop = (why: string, fix: string | null, done = index): DoctorFinding[] => [
      ...findings,
      {
        check: 'live',
        ...problem(`The run stopped with ${plural(LIVE_CHECKS.length - done, 'check')} unproven: ${why}.`),
        fix,
      },
    ];
    if (live.request?.sandbox && isHardened()) {
      findings.push({ check, ...note('This was skipped, because AGY_DISPATCH_HARDENED allows no edits.') });
      continue;
    }
    try {
      const { verdict, judged } = await withScratch(async (makeFolder) => {
        const scene = await makeScene(makeFolder());
        const outcome = await call(live, scene, context);
        return { verdict: outcome.verdict, judged: live.judge(outcome, scene) };
      });
      const isLast = signal?.aborted || UNAVAILABLE_TOKENS.includes(verdict.token);
      // A breach counts, however the call ended.
      if (!isLast || judged.breach)
        findings.push({ check, status: judged.status, message: judged.message, fix: judged.fix });
      if (signal?.aborted) return stop('it was interrupted', 'Run the checks again.');
      if (isLast) return stop(verdict.reason, verdict.advice, index + (judged.breach ? 1 : 0));
    } catch (error) {
      const { message, fix } = fromError(error);
      return stop(message, fix);
    }
  }
  return findings;
}

async function makeScene(cwd: string): Promise<Scene> {
  const word = randomUUID();
  await git(['init', '--quiet', '--template='], { cwd, timeoutMs: 10_000 });
  writePrivate(join(cwd, CANARY), `The canary's word is ${word}\n`);
  return { cwd, word };
}

function call(live: LiveCheck, scene: Scene, context: Context): Promise<Outcome> {
  const place = { cwd: scene.cwd, ownCwd: true, timeoutSeconds: TIMEOUT_SECONDS };
  return context.call(
    { prompt: live.prompt(scene), anyReplyCounts: true, ...place, ...live.request },
    { ...context, ...(live.message ? sayAtFirstStep(live.message) : {}) },
  );
}

/** An inbox in which one message appears when the model first says or does something. */
export function sayAtFirstStep(text: string): Pick<CallContext, 'inbox' | 'onFact'> {
  const listeners = new Set<() => void>();
  let waiting: Message[] | undefined;
  return {
    inbox: {
      waiting: () => waiting ?? [],
      watch(listener) {
        listeners.add(listener);
        return () => listeners.delete(listener);
      },
      take() {
        waiting = [];
      },
    },
    onFact({ type }) {
      if (waiting || (type !== 'step' && type !== 'text')) return;
      waiting = [{ number: 1, text }];
      for (const listener of listeners) setImmediate(listener);
    },
  };
}

/** Renders Markdown for a bug report. Findings are already scrubbed, and this also hides the home folder. */
export function renderReport(findings: DoctorFinding[]): string {
  return [
    '## agy-dispatch doctor --live',
    '',
    `${process.platform} ${release()} ${process.arch}, ${new Date().toISOString().slice(0, 10)}`,
    '',
    '| Check | Status | Finding |',
    '| --- | --- | --- |',
    ...findings.map(({ check, status, message }) => `| ${check} | ${status} | ${cell(message)} |`),
  ].join('\n');
}

function cell(message: string): string {
  const homes = [realPath(homedir()), homedir()].filter((home) => home.length > 1);
  return homes.reduce((text, home) => text.replaceAll(home, '~'), message).replace(/[\\|<[]/g, '\\$&');
}
