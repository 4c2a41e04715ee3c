import { AdvisedError } from '../../base/errors.ts';
import { steadyNow } from '../../base/time.ts';
import { sumUsage } from '../../wrapper/call/make-report.ts';
import type { CallRequest } from '../../wrapper/call/request.ts';
import { dispatch, type Outcome } from '../../wrapper/dispatch.ts';
import type { Context } from '../context.ts';
import {
  findObstacle,
  isMoreUseful,
  isUnavailable,
  modelKey,
  readSpares,
  warnOfMove,
  warnOfSkip,
} from './spares.ts';

/** Asks each spare in turn for as long as the one before is unavailable, inside the first call's deadline. */
export async function dispatchInTurn(
  request: CallRequest,
  fallback: string[] | undefined,
  context: Context,
): Promise<Outcome> {
  const spares = readSpares(fallback, context.config, request);
  const startedAt = steadyNow();
  const elapsed = () => (steadyNow() - startedAt) / 1000;
  const first = await dispatch(request, context);
  const { timeoutSeconds } = first.call;
  const tried = [first];
  let last = first;
  for (const { name, vendor, model } of spares) {
    if (!isUnavailable(last.report) || context.signal?.aborted) break;
    if (tried.some(({ call }) => modelKey(call.vendor, call.model) === modelKey(vendor, model))) continue;
    const effort = vendor === first.call.vendor ? request.effort : undefined;
    const left = timeoutSeconds - elapsed();
    const next =
      findObstacle(vendor, context.config) ??
      (left > 0
        ? await offer({ ...request, vendor: vendor.name, model, effort, timeoutSeconds: left }, context)
        : 'the deadline has passed');
    if (typeof next === 'string') {
      warnOfSkip(name, next);
      continue;
    }
    warnOfMove([last.call.vendor.name, last.call.model].filter(Boolean).join(':'), last.report, name);
    tried.push(next);
    last = next;
  }
  const best = tried.reduce((kept, later) => (isMoreUseful(later.report, kept.report) ? later : kept));
  const totals = {
    attempts: tried.reduce((sum, { report }) => sum + report.attempts, 0),
    usage: sumUsage(tried.map(({ report }) => report.usage)),
    elapsed_s: elapsed(),
  };
  return { ...best, call: { ...best.call, timeoutSeconds }, report: { ...best.report, ...totals } };
}

/** Gives the outcome, or the reason why this vendor could not take the call at all. */
async function offer(request: CallRequest, context: Context): Promise<Outcome | string> {
  try {
    const outcome = await dispatch(request, context);
    const { report } = outcome;
    return report.attempts > 0 || isUnavailable(report) || context.signal?.aborted ? outcome : report.reason;
  } catch (error) {
    if (error instanceof AdvisedError) return error.message;
    throw error;
  }
}
