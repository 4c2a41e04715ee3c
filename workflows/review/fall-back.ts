import { sumUsage } from '../../wrapper/call/report.ts';
import { resolveDefaults } from '../../wrapper/call/resolve.ts';
import { vendorNamed } from '../../wrapper/vendors/index.ts';
import {
  findObstacle,
  isMoreUseful,
  isUnavailable,
  modelKey,
  warnOfMove,
  warnOfSkip,
} from '../call/fallback.ts';
import type { Context } from '../context.ts';
import type { Leg } from './legs/choose.ts';
import { runLeg } from './legs/run.ts';
import type { Assignment } from './packet/assign.ts';
import type { Prepared } from './prepare.ts';
import type { LegRun } from './result.ts';

const keyOf = ({ vendor, model }: Leg) => modelKey(vendorNamed(vendor), model);

/** Runs every leg. A spare stands in for one leg at most, and never if it is a leg already, so nobody counts twice. */
export async function runLegs(prepared: Prepared, context: Context): Promise<LegRun[]> {
  const taken = new Set(prepared.assignments.map(({ leg }) => keyOf(leg)));
  const runs = prepared.assignments.map((assignment) => runInTurn(assignment, taken, prepared, context));
  return (await Promise.all(runs)).flat();
}

async function runInTurn(
  first: Assignment,
  taken: Set<string>,
  prepared: Prepared,
  context: Context,
): Promise<LegRun[]> {
  const { config, signal } = context;
  const { timeoutSeconds } = prepared.request;
  let left = resolveDefaults(vendorNamed(first.leg.vendor), config, { timeoutSeconds }).timeoutSeconds;
  let last = await runLeg(first, left, prepared, context);
  const runs = [last.run];
  for (const spare of prepared.spares.filter(({ leg }) => leg.fell_back_from === first.leg.name)) {
    if (!isUnavailable(last.run) || signal?.aborted || left <= last.lostSeconds) break;
    const { leg } = spare;
    const obstacle = taken.has(keyOf(leg))
      ? 'it is a leg of this review already'
      : findObstacle(vendorNamed(leg.vendor), config);
    if (obstacle) {
      warnOfSkip(leg.name, obstacle);
      continue;
    }
    taken.add(keyOf(leg));
    warnOfMove(last.run.name, last.run, leg.name);
    left -= last.lostSeconds;
    last = await runLeg(spare, left, prepared, context);
    runs.push(last.run);
  }
  return settle(runs);
}

/** The most useful run becomes the leg's result. Any other run that gave a verdict or a finding is listed too, as a failed leg. */
function settle(runs: LegRun[]): LegRun[] {
  const best = runs.reduce((kept, later) => (isMoreUseful(later, kept) ? later : kept));
  const heard = runs.filter((run) => run !== best && (run.verdicts.some(Boolean) || run.unproven.length > 0));
  const merged = runs.filter((run) => !heard.includes(run));
  const sum = (key: 'calls' | 'elapsed_s') => merged.reduce((total, run) => total + run[key], 0);
  const usage = sumUsage(merged.map((run) => run.usage));
  return [{ ...best, calls: sum('calls'), elapsed_s: sum('elapsed_s'), usage }, ...heard];
}
