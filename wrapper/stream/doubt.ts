import { scrub } from '../../base/secrets/scrub.ts';
import { clip } from '../../base/text.ts';
import { isDoubted } from '../../classifier/doubt.ts';
import { findDoubtfulWords } from '../../classifier/doubtful.ts';
import type { Evidence } from '../../classifier/evidence.ts';
import { MAX_DOUBTED_CHARS } from '../../classifier/learning/lists.ts';
import type { CallRequest } from '../call/request.ts';
import { isLearnedDoubt } from '../state/peek-rules.ts';
import type { Digest } from '../state/read-audit-schema.ts';
import type { Answer } from './answer.ts';
import type { Result } from './facts.ts';

type Signs = Pick<Evidence['answer'], 'doubt' | 'notice'>;

const NOTICE_CHARS = 4000;
/** agy says this on stderr. A daemon, which it counts apart, is meant to outlive the turn. */
const KILLED_TASKS = /\bterminating [1-9]\d* background task/;

const asNotice = (text: string): Signs => ({ notice: clip(scrub(text.trim()), NOTICE_CHARS) });

export function doubtOfWords(reply: string): Signs | undefined {
  const found = findDoubtfulWords(reply);
  if (!found) return undefined;
  const { kind, text } = found;
  return kind === 'notice' ? asNotice(text) : { doubt: kind === 'cut' ? 'broken-off' : kind };
}

/** What one run shows against its reply. An answer to a schema is held to that instead, unless it is only a notice. */
export function doubtOfRun(answer: Answer, result: Result | undefined, stderr: string): Signs {
  const { present, text, reply, flaw, isObject } = answer;
  if (!present || isObject) return {};
  // A vendor may put a notice in its result alone. A response that holds the final reply is judged by that reply.
  const worded = doubtOfWords(text.includes(reply.trim()) ? reply : text);
  if (flaw) return worded?.notice ? worded : {};
  if (worded) return worded;
  // Words for which no token was spent are not the model's.
  if (result?.claimsSuccess && result.isUnbilled) return asNotice(reply);
  return KILLED_TASKS.test(stderr) ? { doubt: 'killed-tasks' } : {};
}

/** Completes the doubt in a run's evidence with what only the whole call shows, over all of its attempts. */
export function doubtInCall(
  { evidence, answer }: { evidence: Evidence; answer: Answer },
  digest: Digest,
  { web, anyReplyCounts }: Pick<CallRequest, 'web' | 'anyReplyCounts'>,
): void {
  if (
    answer.present &&
    !answer.isObject &&
    !isDoubted(evidence) &&
    isLearnedDoubt(evidence.vendor, answer.reply)
  )
    Object.assign(evidence.answer, asNotice(answer.reply));
  if (anyReplyCounts) evidence.answer.doubt = undefined;
  else if (answer.present && !answer.isObject && !isDoubted(evidence))
    evidence.answer.doubt = findNoSource(digest, web);
  const reply = answer.reply.trim();
  if (evidence.answer.doubt && reply.length <= MAX_DOUBTED_CHARS && !findDoubtfulWords(reply))
    evidence.answer.unknown_words = scrub(reply);
}

/** A read that the boundary refused is no sign, since the model was told why, and was meant to go on without it. */
function findNoSource(digest: Digest, wantsWeb = false): Signs['doubt'] {
  const { files_read, writes, commands, web, searches = [], read_attempts } = digest;
  if (wantsWeb && web.length === 0) return 'no-web';
  const hasWorked =
    [files_read, writes, commands, web].some(({ length }) => length > 0) ||
    searches.some(({ hits }) => hits > 0);
  const hasFailed = read_attempts.some((step) => step.class === 'read' && step.outcome === 'error');
  return hasFailed && !hasWorked ? 'failed-reads' : undefined;
}
