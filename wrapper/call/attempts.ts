import { setTimeout as sleep } from 'node:timers/promises';
import { steadyNow } from '../../base/time.ts';
import type { Evidence, Halt } from '../../classifier/evidence.ts';
import type { Verdict } from '../../classifier/verdict.ts';
import { judgeRun } from '../judge-run.ts';
import { ReadAudit } from '../read-audit.ts';
import { asksForSearches } from '../search/request.ts';
import type { Searches } from '../search/searches.ts';
import { blankEvidence } from '../stream/evidence.ts';
import { withRelativeTarget } from '../stream/facts.ts';
import { keepsConversation } from '../vendors/conversations.ts';
import type { Call } from '../vendors/vendor.ts';
import { sendableFiles, viewOfCall } from '../workspace/view.ts';
import { type Attempt, runAttempt, toolCallsLeft } from './attempt.ts';
import type { CallContext } from './context.ts';
import { findRefusal, type Preflight, preflight } from './preflight.ts';
import { correctiveCall, mapFor, withPreamble } from './prompt.ts';

/** How a call ended, and the runs that it took. There are none when it was refused. */
export interface Conclusion {
  verdict: Verdict;
  evidence: Evidence;
  attempts: Attempt[];
  audit: ReadAudit;
  version?: string;
}

export interface AttemptsContext extends CallContext {
  /** The deadline starts again when a run is resumed with a message. */
  deadline: number;
  scratch(): string;
  /** A reason to refuse the call that is known already. */
  halt?: Halt;
}

export const BACKOFF_SECONDS = [15, 45];
/** No run is started with less time left than this. */
const LEAST_RUN_MS = 1000;

/** agy ends its turn when it refuses a read outside the workspace, so the model is asked to go on. */
const MAX_RESUMPTIONS = 2;
const GO_ON =
  'That read was refused, because the file is outside what you may read. Do not try it again, or any other path outside the folders that you were given. Go on with the request without it, and say what you could not check.\n';

/** Runs the vendor until there is a verdict that another run would not change. */
export async function runAttempts(given: Call, context: AttemptsContext): Promise<Conclusion> {
  const { signal, scratch, inbox } = context;
  const attempts: Attempt[] = [];
  const audit = new ReadAudit(given.cwd);
  const refusal = context.halt ?? findRefusal(given);
  // The workspace is listed while the vendor is checked.
  const checking: Preflight | Promise<Preflight> = refusal
    ? { halt: refusal }
    : preflight(given, context.deadline, signal);
  const surveying = refusal ? { call: given, map: undefined } : survey(given, scratch);
  const [{ version, halt }, { call, map }] = await Promise.all([checking, surveying]);
  const briefStore = !halt && asksForSearches(call) && !keepsConversation(call) ? scratch() : undefined;
  const conclude = async (evidence: Evidence) => ({
    verdict: await judgeRun(evidence, version, context.flags),
    evidence,
    attempts: briefStore ? attempts.map((attempt) => ({ ...attempt, conversationId: undefined })) : attempts,
    audit,
    version,
  });
  const refuse = (reason: Halt) => conclude(blankEvidence(call.vendor.name, reason));
  if (halt) return refuse(halt);

  const readFolders = map?.listing ? [...(call.readFolders ?? []), map.listing] : call.readFolders;
  const view = map?.listing ? call.view?.withFolder(map.listing) : call.view;
  const backoff = call.repairMode ? [] : [...BACKOFF_SECONDS];
  const onFact: CallContext['onFact'] = (fact) => {
    audit.observe(fact);
    context.onFact?.(withRelativeTarget(fact, call.cwd));
  };

  const hasTime = () => context.deadline - steadyNow() > LEAST_RUN_MS;
  let searches: Searches | undefined;
  let isCorrected = false;
  let resumptions = 0;
  const isSteered = inbox && call.vendor.conversations && keepsConversation(call);
  const steering = isSteered ? new (await import('./steering/steering.ts')).Steering(call, inbox) : undefined;

  for (let next = { ...call, prompt: withPreamble(call, map?.text) }; ; ) {
    if (signal?.aborted) return refuse({ cause: 'interrupted' });
    const boarded = steering?.board(next);
    if (boarded && 'cause' in boarded) return refuse(boarded);
    const timeoutMs = context.deadline - steadyNow();
    const request = {
      ...next,
      prompt: boarded?.prompt ?? next.prompt,
      isSteered: Boolean(boarded),
      readFolders,
      view,
      ...(briefStore && { briefStore, resumable: true }),
      version,
      scratch,
      timeoutMs,
    };
    // Every run is prepared anew, because the last one may have changed the workspace.
    const invocation = await call.vendor.prepare(request);
    if ('cause' in invocation) return refuse(invocation);
    const attempt = await runAttempt(request, invocation, { ...context, onFact }, boarded?.pilot).finally(
      invocation.cleanUp,
    );
    attempts.push(attempt);
    audit.endAttempt(attempt);

    const sequel = await steering?.follow(next, attempt);
    if (sequel && 'cause' in sequel) return conclude({ ...attempt.evidence, halt: sequel });
    if (sequel) {
      context.deadline = steadyNow() + call.timeoutSeconds * 1000;
      next = sequel;
      continue;
    }

    const conclusion = await conclude(attempt.evidence);
    const { token, cause, retryAfterSeconds } = conclusion.verdict;
    if (attempt.endedAtRead && cause === 'denied' && attempt.conversationId && hasTime()) {
      if (++resumptions > MAX_RESUMPTIONS) return conclusion;
      const maxToolCalls = toolCallsLeft(next, attempt);
      next = { ...call, prompt: GO_ON, conversation: attempt.conversationId, maxToolCalls };
      continue;
    }
    if (attempt.searchRequests.length > 0 && (token === 'ok' || token === 'schema-fail')) {
      searches ??= new (await import('../search/searches.ts')).Searches(call, audit, context);
      const conversation = attempt.conversationId;
      const prompt = conversation && hasTime() && (await searches.reply(attempt.searchRequests));
      if (!prompt || !hasTime()) return conclude({ ...attempt.evidence, halt: { cause: 'still-searching' } });
      next = { ...call, prompt, conversation, maxToolCalls: toolCallsLeft(next, attempt) };
      continue;
    }
    if (token === 'schema-fail' && !isCorrected) {
      // A conversation that has received search results is kept, so that the model need not ask for them again.
      const corrective = hasTime() && correctionOf({ ...next, prompt: call.prompt }, attempt, attempts);
      if (!corrective) return conclusion;
      isCorrected = true;
      next = { ...corrective, prompt: withPreamble(corrective, map?.text) };
      continue;
    }
    const mayRetry = token === 'server-capacity' && !attempts.some(({ acted }) => acted);
    if (!mayRetry || !(await backOff(backoff.shift(), retryAfterSeconds, context))) return conclusion;
  }
}

/** Works out what the model may read, and the map of it for a model that cannot search. */
async function survey(given: Call, scratch: () => string) {
  // A permissive call has no boundary, so its view serves only the map, which it can do without.
  const isBounded = given.profile !== 'permissive';
  const view = await (isBounded ? viewOfCall(given) : viewOfCall(given).catch(() => undefined));
  const call = isBounded ? { ...given, view } : given;
  const sendsMap = call.vendor.needsFileMap && !call.conversation && !call.withoutFileMap;
  return {
    call,
    map: view && sendsMap ? await mapFor(call, await sendableFiles(view.files, call), scratch) : undefined,
  };
}

function correctionOf(call: Call, attempt: Attempt, attempts: Attempt[]): Call | undefined {
  const edited = attempts.some(({ acted }) => acted) && call.sandbox !== 'read-only' ? attempt : undefined;
  return correctiveCall(call, attempt.answer.problems ?? 'it did not match the schema', edited);
}

/** Waits before a retry. Returns false if no retry is left, or there would be no time for one. */
export async function backOff(
  seconds: number | undefined,
  resetSeconds: number | null,
  { deadline, signal, onWait }: Pick<AttemptsContext, 'deadline' | 'signal' | 'onWait'>,
): Promise<boolean> {
  if (seconds === undefined) return false;
  // Jitter keeps parallel calls from coming back together.
  const wanted = Math.max(seconds * (0.9 + Math.random() * 0.2), resetSeconds ?? 0) * 1000;
  const waitMs = process.env.AGY_NO_BACKOFF === '1' ? 0 : wanted;
  if (steadyNow() + waitMs + LEAST_RUN_MS > deadline) return false;
  if (waitMs > 0) onWait?.(waitMs / 1000);
  return sleep(waitMs, true, { signal }).catch(() => false);
}
