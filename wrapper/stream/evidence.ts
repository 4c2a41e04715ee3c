import { clip } from '../../base/text.ts';
import type { Evidence, Halt } from '../../classifier/evidence.ts';
import type { Failure, SandboxSign } from './facts.ts';

const ERROR_CHARS = 4000;

/** The evidence of a run that has shown nothing, or of a call that was refused with `halt`. */
export function blankEvidence(vendor: string, halt: Halt | null = null): Evidence {
  return {
    vendor,
    ended_at: new Date().toISOString(),
    exit_code: null,
    deadline_hit: false,
    halt,
    results: 0,
    status: null,
    claims_success: false,
    errors: { result: '', typed: '', stderr: '' },
    ended: null,
    denied: false,
    http_status: null,
    resets_at: null,
    answer: { present: false, ends_with_reply: false, flaw: null },
    steps: { errored: 0, errored_reads: 0, good_reads: 0, caused_error: false },
  };
}

export function noteFailure(evidence: Evidence, failure: Failure): void {
  if (failure.resultError) evidence.errors.result = clip(failure.resultError, ERROR_CHARS);
  if (failure.typedError) evidence.errors.typed = clip(failure.typedError, ERROR_CHARS);
  // The two streams arrive in either order, so the more telling ending wins, not the later one.
  if (failure.ended && rank(failure.ended) > rank(evidence.ended)) evidence.ended = failure.ended;
  if (failure.kind) evidence.kind = failure.kind;
  if (failure.denied) evidence.denied = true;
  if (failure.httpStatus) evidence.http_status = failure.httpStatus;
  // A run-log can hold only a year of four digits.
  if (failure.resetsAt && failure.resetsAt.getTime() > 0 && failure.resetsAt.getFullYear() < 9999)
    evidence.resets_at = failure.resetsAt.toISOString();
}

function rank(ended: Evidence['ended']): number {
  return [null, 'error', 'interrupted', 'bad-schema-reply', 'overflow', 'timeout', 'canceled'].indexOf(ended);
}

/** Weakest first. One command that ran proves that the sandbox started, whatever else the run shows. */
const SIGNS: SandboxSign[] = ['unclear', 'suspect', 'broken', 'works'];
const FAILED: Halt = { cause: 'sandbox-failed' };

export function strongerSign(known: SandboxSign | undefined, next: SandboxSign): SandboxSign {
  return known && SIGNS.indexOf(known) > SIGNS.indexOf(next) ? known : next;
}

/** A vendor claims success even when it could run nothing. A run that it reports as failed keeps its own cause. */
export function sandboxHalt({ claims_success }: Evidence, sign: SandboxSign | undefined): Halt | null {
  return claims_success && (sign === 'broken' || sign === 'suspect') ? FAILED : null;
}

/** Where the stream leaves a doubt, a trial of the sandbox decides, since no file's content can sway a trial. */
export async function settleSandbox(
  evidence: Evidence,
  sign: SandboxSign | undefined,
  trySandbox: () => Promise<boolean | undefined> | undefined,
): Promise<void> {
  if (sign !== 'suspect' && sign !== 'unclear') return;
  if (!evidence.claims_success || (evidence.halt && evidence.halt.cause !== FAILED.cause)) return;
  const starts = await trySandbox();
  if (starts !== undefined) evidence.halt = starts ? null : FAILED;
}
