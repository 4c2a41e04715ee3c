import { holdsHome } from '../base/boundary/credentials.ts';
import { withScratch } from '../base/os/folders.ts';
import { findRepositoryRoot, realPath } from '../base/os/paths.ts';
import { scrubDeep } from '../base/secrets/scrub.ts';
import { rememberWorkspaceSecrets } from '../base/secrets/workspace.ts';
import { steadyNow } from '../base/time.ts';
import { warn } from '../base/warnings.ts';
import { isDoubted, withoutDoubt } from '../classifier/doubt.ts';
import type { Evidence, Halt } from '../classifier/evidence.ts';
import type { Verdict } from '../classifier/verdict.ts';
import { type Attempt, type Conclusion, runAttempt } from './call/attempt.ts';
import { judgeRun } from './call/judge.ts';
import { findRefusal, type Preflight, preflight } from './call/preflight.ts';
import { mapFor, withPreamble } from './call/prompt.ts';
import { countsOf, ReadAudit } from './call/read-audit.ts';
import { record } from './call/record.ts';
import { nameRunLog, sumUsage, verdictReport } from './call/report.ts';
import type { Report, Usage } from './call/report-schema.ts';
import type { CallContext, CallRequest } from './call/request.ts';
import { maskedTexts, resolveCall } from './call/resolve.ts';
import { Retries } from './call/retries.ts';
import { requestWords } from './search/request.ts';
import { unreadDriftReport } from './state/drift.ts';
import type { Digest } from './state/read-audit-schema.ts';
import { doubtInCall } from './stream/doubt.ts';
import { blankEvidence } from './stream/evidence.ts';
import { withRelativeTarget } from './stream/facts.ts';
import { keepsConversation } from './vendors/conversations.ts';
import type { Call } from './vendors/vendor.ts';
import { situate } from './workspace/situation.ts';
import { sendableFiles } from './workspace/view.ts';

export interface Outcome {
  report: Report;
  verdict: Verdict;
  /** The whole answer, however long. With a schema, `value` is its parsed form. Both are null unless the call is `ok`. */
  answer: string | null;
  value: unknown;
  digest: Digest;
  call: Call;
  /** The last run, if there was one. */
  attempt?: Attempt;
}

interface AttemptsContext extends CallContext {
  /** The deadline starts again when a run is resumed with a message. */
  deadline: number;
  scratch(): string;
  /** A reason to refuse the call that is known already. */
  halt?: Halt;
  /** The save of the user's work. No vendor starts before it has succeeded. */
  saving?: Promise<unknown>;
}

const UNGROUNDED =
  "The answer is ungrounded: the run made no web search or fetch, so it rests on the model's memory. If you need sources, ask again and demand them.";

const ORPHANED =
  "An earlier call that was editing this worktree died in mid-run. Its edits are still there, mixed with this call's, so check the whole diff.";

/**
 * One call. A vendor's failure is an outcome; only a wrong request, a missing binary or a failed save throws.
 * Its text is masked here, unless `isMasked` says that the caller has done so and needs it to arrive unchanged.
 */
export function dispatch(
  request: CallRequest & { isMasked?: boolean },
  context: CallContext,
): Promise<Outcome> {
  const startedAt = steadyNow();
  return withScratch(async (scratch) => {
    const given = resolveCall(request, context.config, scratch, context.cwd);
    if (!request.isMasked) rememberWorkspaceSecrets(realPath(request.cwd ?? '.', context.cwd));
    const call = request.isMasked ? given : { ...given, ...maskedTexts(given) };
    const deadline = startedAt + call.timeoutSeconds * 1000;
    // A workflow that made its own folder already has custody of it.
    const writes = call.sandbox === 'workspace-write' && !call.ownCwd;
    const custody = writes
      ? await (await import('../base/store/custody.ts')).takeCustody(call.cwd)
      : undefined;
    if (custody?.found === 'orphaned') warn('orphaned-edits', ORPHANED);
    const halt = custody?.found === 'busy' ? ({ cause: 'other-writer' } as const) : undefined;
    const run = async () => {
      const mayWrite = call.sandbox !== 'read-only' && !call.ownCwd && !halt && !findRefusal(call);
      const saving = mayWrite ? saveWork(call) : undefined;
      let wayBack: string | undefined;
      const conclusion = await runAttempts(call, { ...context, deadline, scratch, halt, saving }).finally(
        async () => {
          wayBack = (await saving?.catch(() => undefined))?.adviceOnChanged();
          if (wayBack) warn('work-saved', wayBack);
        },
      );
      return { conclusion, wayBack };
    };
    const { conclusion, wayBack } = await run().finally(custody?.release);
    const digest = scrubDeep(conclusion.audit.digest());
    const draft = describe(call, conclusion, digest, (steadyNow() - startedAt) / 1000);
    if (custody?.found === 'orphaned') draft.advice += ` ${ORPHANED}`;
    if (wayBack) draft.advice += ` ${wayBack}`;
    const files = await record(call, conclusion, draft, digest);
    await Promise.all(conclusion.attempts.map(({ swept }) => swept));

    const { verdict } = conclusion;
    const attempt = conclusion.attempts.at(-1);
    const accepted = verdict.token === 'ok' ? attempt?.answer : undefined;
    const answer = accepted?.text ?? null;
    const value = accepted?.value ?? null;
    // An answer that could not be saved stays in the report, however long.
    const inline = files.answer_file ? {} : { structured_output: value, answer };
    const report = { ...draft, ...files, ...inline, advice: nameRunLog(draft.advice, files.run_log) };
    return { report, verdict, answer, value, digest, call, attempt };
  });
}

/** Runs the vendor until there is a verdict that another attempt would not change. */
export async function runAttempts(given: Call, context: AttemptsContext): Promise<Conclusion> {
  const { signal, scratch, inbox } = context;
  const attempts: Attempt[] = [];
  const audit = new ReadAudit(given.cwd);
  const refusal = context.halt ?? findRefusal(given);
  // The vendor is checked, the workspace is listed and the user's work is saved, all at once.
  const checking: Preflight | Promise<Preflight> = refusal
    ? { halt: refusal }
    : preflight(given, context.deadline, signal);
  // A permissive run has no boundary, and finds its way with its own shell.
  const hasView = !refusal && given.profile !== 'permissive';
  const surveying = hasView ? survey(given, scratch) : { call: given, map: undefined };
  const [{ version, halt }, { call, map }] = await allEnded([checking, surveying, context.saving]);
  const mayBeResumed = requestWords(call).length > 0 || !(call.schema || call.anyReplyCounts);
  const briefStore = !halt && mayBeResumed && !keepsConversation(call) ? scratch() : undefined;
  const conclude = async (evidence: Evidence) => ({
    verdict: await judgeRun(evidence, version, context.flags),
    evidence,
    attempts: briefStore ? attempts.map((attempt) => ({ ...attempt, conversationId: undefined })) : attempts,
    audit,
    version,
  });
  const refuse = (reason: Halt) => conclude(blankEvidence(call.vendor.name, reason));
  if (halt) return refuse(halt);

  const shared = {
    version,
    scratch,
    ...(briefStore && { briefStore, resumable: true }),
    ...(map?.listing && {
      readFolders: [...(call.readFolders ?? []), map.listing],
      view: call.view?.withFolder(map.listing),
    }),
  };
  const onFact: CallContext['onFact'] = (fact) => {
    audit.observe(fact);
    context.onFact?.(withRelativeTarget(fact, call.cwd));
  };
  const retries = new Retries(call, map?.text, audit, context);
  const onSteered = (text: string) => {
    if (retries.confirmation) retries.confirmation.isOvertaken = true;
    context.onSteered?.(text);
  };
  const steering =
    inbox && call.vendor.conversations && keepsConversation(call)
      ? new (await import('./call/steering.ts')).Steering(call, inbox, onSteered)
      : undefined;

  for (let next: Call = { ...call, prompt: withPreamble(call, map?.text) }; ; ) {
    if (signal?.aborted) return refuse({ cause: 'interrupted' });
    const steered = steering?.prepare(next);
    if (steered && 'cause' in steered) return refuse(steered);
    const { prompt } = steered ?? next;
    const timeoutMs = context.deadline - steadyNow();
    const request = { ...next, ...shared, prompt, timeoutMs, isSteered: Boolean(steered) };
    // Every attempt is prepared anew, because the last one may have changed the workspace.
    const invocation = await call.vendor.prepare(request);
    if ('cause' in invocation) return refuse(invocation);
    const running = runAttempt(request, invocation, { ...context, onFact }, steered?.steer);
    const attempt = await running.finally(invocation.cleanUp);
    attempts.push(attempt);
    audit.endAttempt(attempt);
    doubtInCall(attempt, audit.digest(), call);

    let sequel: Call | Halt | undefined = await steering?.resume(next, attempt);
    if (sequel) context.deadline = steadyNow() + call.timeoutSeconds * 1000;
    else {
      const conclusion = await conclude(attempt.evidence);
      const verdict = await atItsWord(conclusion);
      sequel = await retries.after(next, attempts, verdict);
      if (!sequel) {
        const settled = retries.confirmation?.settle(attempts, verdict);
        if (!settled) return conclusion;
        attempts.splice(-1, 1, settled);
        return conclude(settled.evidence);
      }
    }
    if ('cause' in sequel) return conclude({ ...attempt.evidence, halt: sequel });
    next = sequel;
  }
}

/** The verdict if the reply is not doubted. A run that has failed anyway keeps the cause that its notice names. */
async function atItsWord({ evidence, verdict }: Conclusion): Promise<Verdict> {
  if (!isDoubted(evidence)) return verdict;
  const trusting = await judgeRun(withoutDoubt(evidence));
  return trusting.token === 'ok' || trusting.token === 'schema-fail' ? trusting : verdict;
}

/** Like `Promise.all`, but a failure waits for the others, so that none of them outlives the call. */
const allEnded = <T extends unknown[] | []>(steps: T) =>
  Promise.allSettled(steps).then(() => Promise.all(steps));

/** Works out what the model may read, and the map of it for a model that cannot search. */
async function survey(given: Call, scratch: () => string) {
  const call = await situate(given);
  if (!call.vendor.needsFileMap || call.conversation || call.withoutFileMap) return { call };
  return { call, map: await mapFor(call, await sendableFiles(call.view.files, call), scratch) };
}

/** Nothing keeps a permissive run inside its folder, so all of its repository is saved, secret files too. */
async function saveWork({ cwd, sandbox }: Call) {
  const { saveUncommitted } = await import('../base/git/save.ts');
  const everything = sandbox === 'permissive';
  const root = everything ? findRepositoryRoot(cwd) : undefined;
  return saveUncommitted(root && !holdsHome(root) ? root : cwd, 'Before an edit call', { everything });
}

function describe(call: Call, conclusion: Conclusion, digest: Digest, elapsed: number): Report {
  const { verdict, attempts, version } = conclusion;
  const last = attempts.at(-1);
  const counts = countsOf(digest);
  return verdictReport(verdict, {
    advice: advise(verdict, call.web === true && counts.web_steps === 0),
    conversation_id: last?.conversationId ?? null,
    vendor: call.vendor.name,
    vendor_version: version ?? null,
    vendor_exit_code: last?.exitCode ?? null,
    model: (last?.switched ? last.model : (call.model ?? last?.model)) ?? null,
    attempts: attempts.length,
    elapsed_s: elapsed,
    usage: sumUsage(usagePerConversation(attempts)),
    ...counts,
  });
}

/**
 * Returns one usage for each conversation. Most vendors report a running total, so a resumed run's figure replaces
 * the earlier one, unless it is lower or missing, as after a resume that failed.
 */
function usagePerConversation(attempts: Attempt[]): (Usage | undefined)[] {
  const usages: (Usage | undefined)[] = [];
  for (const { resumed, result } of attempts) {
    const earlier = resumed && !result?.usageIsOfRun ? usages.pop() : undefined;
    const isStale = earlier && earlier.total_tokens > (result?.usage?.total_tokens ?? 0);
    usages.push(isStale ? earlier : result?.usage);
  }
  return usages;
}

function advise({ token, advice }: Verdict, ungrounded?: boolean): Report['advice'] {
  if (token === 'ok') return ungrounded ? UNGROUNDED : advice;
  const report = unreadDriftReport();
  return report
    ? `${advice} The drift check found a change in agy that needs action. Run \`agy-dispatch drift --read\` (an agent must leave this to its user), which prints ${report}`
    : advice;
}
