import { forget, recall, remember } from '../../base/store/memos.ts';
import type { Halt } from '../../classifier/evidence.ts';
import type { Verdict } from '../../classifier/verdict.ts';

/** A wall is a memo that the quota is used up. It lasts no longer than this, since the user may add credit or change account. */
const MAX_WALL_SECONDS = 15 * 60;

const keyOf = (vendor: string, model: string | undefined) => (model ? `${vendor}-${model}` : vendor);

export function findWall(vendor: string, model: string | undefined): Halt | undefined {
  const resetsAt = recall('walls', keyOf(vendor, model), MAX_WALL_SECONDS * 1000);
  if (resetsAt === undefined) return undefined;
  const seconds = Math.ceil((Date.parse(resetsAt) - Date.now()) / 1000);
  return { cause: 'remembered-quota', retry_after_seconds: seconds > 0 ? seconds : undefined };
}

/** Remembers a spent quota only if a built-in pattern is sure of it, so that a wrong guess or learned rule cannot block calls. */
export function updateWall(vendor: string, model: string | undefined, verdict: Verdict): void {
  if (verdict.token === 'ok') forget('walls', keyOf(vendor, model));
  if (verdict.token !== 'cli-subscription-cap' || verdict.basis !== 'pattern' || verdict.open) return;
  // A model that the plan lacks has no reset to wait for, and the next call must say so too.
  if (verdict.cause === 'no-quota') return;
  const seconds = verdict.retryAfterSeconds;
  const resetsAt = seconds === null ? '' : (new Date(Date.now() + seconds * 1000).toJSON() ?? '');
  remember('walls', keyOf(vendor, model), resetsAt, Math.min(seconds ?? Infinity, MAX_WALL_SECONDS) * 1000);
}
