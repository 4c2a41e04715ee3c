import type { Observer } from '../wrapper/call/attempt.ts';
import type { CallRequest } from '../wrapper/call/request.ts';
import { dispatch, type Outcome } from '../wrapper/dispatch.ts';

export interface HealingRequest extends CallRequest {
  autoRepair?: boolean;
}

/** A call as callers make it: one dispatch, and on request the repair of a failure that is new. */
export async function makeCall(request: HealingRequest, observer: Observer = {}): Promise<Outcome> {
  const outcome = await dispatch(request, observer);
  if (!request.autoRepair || outcome.verdict.nextAction !== 'repair') return outcome;
  return (await import('./repair/auto-repair.ts')).autoRepair(outcome, request, observer);
}
