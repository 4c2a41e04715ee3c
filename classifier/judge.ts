import { CAUSES, type Cause, type StatedCause } from './causes.ts';
import { type Channel, errorChannels } from './channels.ts';
import {
  enclosedRefusal,
  findCertainCode,
  findLikelyCode,
  isPassing,
  LASTING_CAUSES,
  soundsRefused,
} from './codes.ts';
import type { Evidence } from './evidence.ts';
import { findRule, fingerprint, sightingOf } from './learning/match.ts';
import type { Rulebook } from './learning/rulebook.ts';
import { findCutNotice } from './notice.ts';
import { findPattern, findWrapper, type PatternLists } from './patterns.ts';
import { resetSeconds, THROTTLE_SECONDS } from './reset-time.ts';
import { findSign } from './signs.ts';
import { JUST_PAST_SECONDS } from './stated-time.ts';
import { type Decision, makeVerdict, type Verdict } from './verdict.ts';

export interface Knowledge {
  patterns: PatternLists[];
  book?: Rulebook;
  /** The vendor's version. An escalation holds for one version only. */
  version?: string | null;
  /** The flags that the advice may name. By default it may name any. */
  flags?: string[];
}

export function judge(evidence: Evidence, knowledge: Knowledge): Verdict {
  const errors = errorChannels(evidence);
  const found = decide(evidence, errors, knowledge);
  const isNotice = evidence.answer.notice !== undefined && EXPLAINED_BY_NOTICE.includes(found.cause);
  const channels = isNotice ? noticeChannels(evidence) : errors;
  const decision = isNotice ? explainNotice(evidence, channels, knowledge) : found;
  const { token } = CAUSES[decision.cause];
  const reset =
    token === 'ok' ? null : (evidence.halt?.retry_after_seconds ?? resetSeconds(evidence, channels));
  // A reset that is long past cannot be right, since the vendor has only just refused the call.
  const liftsSoon = reset !== null && reset <= THROTTLE_SECONDS && reset >= -JUST_PAST_SECONDS;
  const cause =
    token === 'cli-subscription-cap' && !evidence.halt && liftsSoon ? 'throttled' : decision.cause;
  const wait = reset === null ? null : Math.max(0, reset);
  return makeVerdict(
    // A server that answered with a status was reached, so only a sign-in can have been hidden.
    {
      ...decision,
      cause,
      route: evidence.route,
      isSandboxed: evidence.outer_sandbox && (!evidence.http_status || cause === 'sign-in'),
    },
    evidence.vendor,
    wait,
    knowledge.flags,
  );
}

/** A notice is read like an error, after the run's own. If the run reports no failure, its stderr is only noise. */
function noticeChannels(evidence: Evidence): Channel[] {
  const noticed = errorChannels({ errors: { result: evidence.answer.notice ?? '', typed: '', stderr: '' } });
  return isComplete(evidence) ? noticed : [...errorChannels(evidence), ...noticed];
}

/** These endings say nothing about the reply, so a notice explains them. Any other cause outranks a reply's words. */
const EXPLAINED_BY_NOTICE: Cause[] = ['complete', 'errored-reads', 'invalid-answer', 'failed-with-answer'];

function decide(evidence: Evidence, channels: Channel[], knowledge: Knowledge): Decision {
  const { halt, answer } = evidence;
  const stated = (...causes: StatedCause[]) => findPattern(channels, knowledge.patterns, causes);

  if (halt) return { cause: halt.cause, basis: 'wrapper', detail: halt.detail };
  if (evidence.deadline_hit) {
    // A vendor keeps retrying a spent quota until the deadline, so a timeout may really be a quota failure.
    const wall = answer.ends_with_reply ? undefined : stated('no-quota', 'throttled', 'credits', 'quota');
    if (wall && wall.cause !== 'throttled') return wall;
    return { cause: evidence.idle ? 'idle' : 'deadline', basis: 'wrapper' };
  }
  if (evidence.results > 1) return observed('several-results');
  if (evidence.ended === 'canceled') return observed('interrupted');
  if (isComplete(evidence) && !findCutNotice(channels))
    return observed(answer.flaw ?? (evidence.steps.shut_out ? 'shut-out' : (answer.doubt ?? 'complete')));
  if (!answer.ends_with_reply) return findCause(evidence, channels, knowledge);

  // The model replied, so the error may come from an earlier step. It is used only to tell whether the reply is whole.
  if (evidence.ended === 'timeout') return { cause: 'vendor-timeout', basis: 'code' };
  const unfinished = stated('vendor-timeout') ?? stated('cut') ?? findCutNotice(channels);
  if (unfinished) return unfinished;
  if (evidence.denied) return { cause: 'denied', basis: 'code' };
  if (failedOnlyByReads(evidence)) return observed(answer.flaw ?? answer.doubt ?? 'errored-reads');
  if (evidence.ended === 'bad-schema-reply') return { cause: 'invalid-answer', basis: 'code' };
  return stated('denied') ?? observed('failed-with-answer');
}

function isComplete(evidence: Evidence): boolean {
  const { results, exit_code, claims_success, ended, denied, errors, answer } = evidence;
  const clean = !exit_code && ended === null && !denied && errors.result === '' && errors.typed === '';
  return results === 1 && claims_success && clean && answer.present;
}

/** Old builds of agy fail a whole run for one missing file, even though the model went on and answered. */
function failedOnlyByReads({ steps, answer, ended }: Evidence): boolean {
  const onlyReads = steps.errored > 0 && steps.errored === steps.errored_reads && steps.good_reads > 0;
  return onlyReads && steps.caused_error && answer.present && (ended === null || ended === 'error');
}

/**
 * A model can be tricked into writing a notice, so a notice must affect no call but its own. The verdict has `stream`
 * as its basis, so no spent quota is remembered. It is not `open`, so no rule is learned from it or applied to it.
 */
function explainNotice(evidence: Evidence, channels: Channel[], { patterns }: Knowledge): Decision {
  const { cause, basis } = findCause(evidence, channels, { patterns });
  const detail = "its reply seems to be the backend's notice, and was not confirmed as an answer";
  return { ...observed(basis === 'default' ? 'notice' : cause), detail };
}

function findCause(evidence: Evidence, channels: Channel[], knowledge: Knowledge): Decision {
  const { patterns, book, version } = knowledge;
  const encloses = enclosedRefusal(evidence, channels) !== undefined;
  const kind = evidence.kind && encloses && isPassing(evidence.kind.cause) ? undefined : evidence.kind;
  if (kind?.sure) return { cause: kind.cause, basis: 'code' };
  const settled =
    findPattern(channels, patterns, encloses ? LASTING_CAUSES : undefined) ??
    findCertainCode(evidence, channels) ??
    findRule(evidence, channels, book?.rules ?? []);
  if (settled) return settled;
  const guess = findLikelyCode({ ...evidence, kind }, channels) ?? findWrapper(channels, patterns);
  const isDoubtful = ({ cause }: Decision) => isPassing(cause) && (encloses || soundsRefused(channels));
  const likely = guess && isDoubtful(guess) ? findWrapper(channels, patterns, LASTING_CAUSES) : guess;
  if (likely) return { ...likely, open: true };
  const sign = findSign(channels);
  if (sign && !isDoubtful(sign)) return { ...sign, open: true };

  const print = fingerprint(sightingOf(evidence, channels));
  const escalation = book?.escalations.find(
    (known) =>
      known.vendor === evidence.vendor && known.vendor_version === version && known.fingerprint === print,
  );
  const cause = evidence.exit_code === 0 ? 'no-answer' : 'unrecognised';
  return { cause, basis: 'default', open: true, escalation };
}

function observed(cause: Cause): Decision {
  return { cause, basis: 'stream' };
}
