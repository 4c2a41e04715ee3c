import { tryGit } from '../../../base/git/git.ts';
import { maskSecrets } from '../../../base/secrets/find.ts';
import { safeLine, scrub } from '../../../base/secrets/scrub.ts';
import { clip } from '../../../base/text.ts';
import type { Outcome } from '../../../wrapper/dispatch.ts';
import { mayWrite } from '../../../wrapper/stream/admission.ts';
import { vendorNamed } from '../../../wrapper/vendors/index.ts';
import { fallBack } from '../../call/fallback.ts';
import { type Envelope, envelopeSchema, type Violation } from '../check/claims.ts';
import { tampering } from '../clone/survey.ts';
import type { Worker } from '../plan/plan.ts';
import type { Run } from '../run.ts';
import { ASK_FOR_HANDOFF, workerReportSchema, writePrompt } from './brief.ts';
import { EarlyCheck } from './early-check.ts';

const NOT_RESUMED = ['foreign-conversation', 'other-conversation', 'lost-conversation'] as const;
const HANDOFF = { length: 4000, seconds: 120 };
const SUBJECTS = 10;
const MAX_MESSAGE_CHARS = 4000;

/** The worker's last call, and whatever it left in the worktree that no commit of ours may hold. */
export interface Turn {
  call: Outcome;
  obstacles: Violation[];
}

/** Has the worker answer the task's message. In the first round, the fallback takes over if the worker is unavailable. */
export async function takeTurn(run: Run): Promise<Turn> {
  const { plan, context, stored, ledger, account } = run;
  const [first, fallback] = plan.workers;
  const hasFallenBack = fallback !== undefined && fallback.vendor === stored.task.request.vendor;
  if (account.rounds > 1) return callWorker(run, hasFallenBack ? fallback : first);
  const result = await callWorker(run, first);
  const { tried } = await fallBack(
    {
      first: { name: first.vendor, result },
      spares: fallback ? [{ name: fallback.vendor, vendor: vendorNamed(fallback.vendor) }] : [],
      ask: ({ name }) => callWorker(run, { vendor: name }),
      endingOf: ({ call }) => call.report,
      // The fallback may start only if the first worker is gone and has edited nothing.
      mayMoveOn: ({ call, obstacles }) =>
        (call.attempt?.gone ?? true) && obstacles.length === 0 && ledger.isUntouched,
    },
    context,
  );
  return tried.at(-1) ?? result;
}

async function callWorker(run: Run, worker: Worker): Promise<Turn> {
  const { plan, context, stored, worktree, ledger, rules, checking, account } = run;
  assign(run, worker);
  context.onProgress?.(`round ${account.rounds}: ${worker.vendor} is working`);
  const { conversation, request } = stored.task;
  const hasBegun = plan.tip !== undefined || ledger.changes.size > 0;
  const subjects = conversation ? [] : await latestSubjects(run);
  const early = checking && request.verify?.length ? new EarlyCheck(run, checking) : undefined;
  const call = await context.call(
    {
      ...workerRequest(run),
      ...plan.attached,
      prompt: writePrompt(stored.task, { root: worktree.root, rules, subjects, hasBegun }),
      schema: workerReportSchema,
      services: early && [early],
      timeoutSeconds: request.timeoutSeconds,
      maxToolCalls: request.maxToolCalls,
    },
    { ...context, onSteered: (text) => keepNote(run, text) },
  );
  account.calls.push(call.report);
  const report = envelopeSchema.safeParse(call.value).data;
  const message = clip(maskSecrets(report?.commit_message ?? '').trim(), MAX_MESSAGE_CHARS);
  if (message) stored.note({ commit_message: message });
  if (report && early?.wasAsked) call.value = withoutOurRuns(report, request.verify ?? []);

  const isLost = NOT_RESUMED.some((cause) => cause === call.verdict.cause);
  const isSpent = call.verdict.cause === 'runaway';
  const hasWorked = isSpent || call.verdict.token === 'ok' || call.digest.writes.length > 0;
  // A call that failed at once may have left a conversation that never got the brief.
  const isResumable = call.call.vendor.conversations && (conversation !== undefined || hasWorked) && !isLost;
  const facts = { conversation: isResumable ? (call.report.conversation_id ?? conversation) : undefined };
  if (hasTampered(call, worktree.root)) stored.move({ name: 'tampered' }, facts);
  else if (hasWorked) stored.move({ name: 'worked' }, facts);
  else stored.note(facts);

  const obstacles = early?.obstacles.length
    ? early.obstacles
    : await ledger.afterWorker(call.digest.writes.map(({ path }) => path));
  if (obstacles.length > 0) return { call, obstacles };
  if (isSpent && facts.conversation && call.attempt?.gone) return { call, obstacles: await handOver(run) };
  // A conversation that cannot be resumed is no loss: the edits are on disk, and the brief says the rest.
  return isLost && conversation ? callWorker(run, worker) : { call, obstacles };
}

/** The log is the user's own, so it starts below a snapshot of their uncommitted work. */
async function latestSubjects({ plan, stored }: Run): Promise<string[]> {
  const { head, base } = stored.record;
  const flags = ['--no-merges', '--no-show-signature', '--format=%s', `-${SUBJECTS}`];
  const log = await tryGit(['log', ...flags, head ?? base, '--'], { cwd: plan.repository.root });
  return log ? log.split('\n').map((subject) => safeLine(subject, 120)) : [];
}

/** A worker that asked for the verifiers may list them as run, which is no offence. */
const withoutOurRuns = (report: Envelope, verify: string[]): Envelope => ({
  ...report,
  commands_run: report.commands_run.filter((command) => !verify.includes(command)),
  tests_run: report.tests_run.filter(({ command }) => !verify.includes(command)),
});

/** A conversation, a model and an effort belong to one vendor, so none of them passes to another. */
function assign({ stored }: Run, { vendor, model, effort }: Worker): void {
  const { request, conversation } = stored.task;
  const fallback = request.fallback === vendor ? undefined : request.fallback;
  stored.note({
    request: { ...request, vendor, model, effort, fallback },
    conversation: vendor === request.vendor ? conversation : undefined,
  });
}

/** What every call to the worker has in common. */
function workerRequest({ plan, stored, worktree }: Run) {
  const { vendor, model, effort, idleTimeout, trustWorkspace } = stored.task.request;
  return {
    vendor,
    model,
    effort,
    idleTimeout,
    trustWorkspace,
    conversation: stored.task.conversation,
    cwd: worktree.root,
    ownCwd: true,
    copyOf: plan.repository.root,
    resumable: true,
    sandbox: 'workspace-write',
  } as const;
}

/** A message that the worker takes is stored for every later brief. A retry offers it again, and a brief states it once. */
function keepNote({ stored }: Run, text: string): void {
  stored.note({ notes: [...stored.task.notes.filter((note) => note !== text), text] });
}

/**
 * Asks a worker that ran out of tool calls where its work stands. The call hears no messages. A conversation keeps its
 * first tools, so the call cannot be read-only: it gets the lowest limit on tool calls, and the worktree is checked after it.
 */
async function handOver(run: Run): Promise<Violation[]> {
  const { plan, context, stored, worktree, ledger, account } = run;
  context.onProgress?.(
    'the worker has used up its tool calls, and is asked for a handoff note on what is done and what is left',
  );
  const request = {
    ...workerRequest(run),
    prompt: ASK_FOR_HANDOFF,
    anyReplyCounts: true,
    withoutFileMap: true,
    withoutSearch: true,
    maxToolCalls: 1,
    timeoutSeconds: Math.min(plan.timeoutSeconds, HANDOFF.seconds),
  };
  const call = await context.call(request, { ...context, inbox: undefined }).catch(() => undefined);
  if (!call) return ledger.afterWorker();
  const handoff = readHandoff(call);
  account.handoff = { call: call.report, text: handoff };
  stored.move({ name: 'worked', handoff });
  const written = call.digest.writes.map(({ path }) => path);
  const forbidden = hasTampered(call, worktree.root) ? written.map((path) => path ?? worktree.root) : [];
  return [...(await ledger.afterWorker(written)), ...tampering(forbidden)];
}

/** Returns the worker's note, unless the call failed or the worker edited files although it was told not to. */
export const readHandoff = ({ verdict, answer, digest }: Outcome): string | undefined =>
  verdict.token === 'ok' && answer && digest.writes.length === 0
    ? clip(scrub(answer).trim(), HANDOFF.length)
    : undefined;

/** Whether a call was stopped at a write. It is no tampering if only the lack of --trust-workspace stopped it. */
function hasTampered({ verdict, call: { vendor, profile }, digest }: Outcome, cwd: string): boolean {
  if (verdict.cause !== 'forbidden-write') return false;
  const steps = [...digest.writes, ...digest.read_attempts];
  const areAllowed = (trustWorkspace: boolean) =>
    steps.every(({ path }) => mayWrite(path ?? undefined, { vendor, profile, cwd, trustWorkspace }));
  return !areAllowed(true) || areAllowed(false);
}
