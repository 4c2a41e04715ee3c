import { configFile } from '../../base/config/environment.ts';
import type { Config } from '../../base/config/schema.ts';
import { AdvisedError, UsageError } from '../../base/errors.ts';
import { extraMs } from '../../base/extra-time.ts';
import { steadyNow } from '../../base/time.ts';
import { warn } from '../../base/warnings.ts';
import { UNAVAILABLE_TOKENS } from '../../classifier/tokens.ts';
import { sumUsage } from '../../wrapper/call/report.ts';
import type { Report } from '../../wrapper/call/report-schema.ts';
import { type CallRequest, parseChoice } from '../../wrapper/call/request.ts';
import { resolveDefaults } from '../../wrapper/call/resolve.ts';
import type { Outcome } from '../../wrapper/dispatch.ts';
import { findBinary } from '../../wrapper/vendors/binary.ts';
import { VENDOR_NAMES, vendorNamed } from '../../wrapper/vendors/index.ts';
import type { Vendor } from '../../wrapper/vendors/vendor.ts';
import type { Context } from '../context.ts';

/** One entry of a fallback list. */
interface Spare {
  name: string;
  vendor: Vendor;
  model?: string;
}

type Ending = Pick<Report, 'classification' | 'retry_after_seconds'>;

interface Turns<Who, Result> {
  /** Who was asked first, and what came of it. */
  first: { name: string; result: Result };
  spares: Who[];
  /** Hands the work to a spare, or says why that spare cannot take it. */
  ask(spare: Who): Promise<Result | string>;
  endingOf(result: Result): Ending;
  /** Whether another vendor may take over after this result, which says that its own is unavailable. */
  mayMoveOn?(result: Result): boolean;
}

/**
 * Asks each spare in turn for as long as the one before is unavailable, and warns of every move and every skip.
 * Calls, reviewers and workers all fall back through this. It returns each result, and the most useful of them.
 */
export async function fallBack<Who extends Pick<Spare, 'name' | 'vendor'>, Result>(
  { first, spares, ask, endingOf, mayMoveOn = () => true }: Turns<Who, Result>,
  { config, signal }: Pick<Context, 'config' | 'signal'>,
): Promise<{ tried: Result[]; best: Result }> {
  const tried = [first.result];
  let last = first;
  for (const spare of spares) {
    const ending = endingOf(last.result);
    if (!isUnavailable(ending) || signal?.aborted || !mayMoveOn(last.result)) break;
    const result = findObstacle(spare.vendor, config) ?? (await ask(spare));
    if (typeof result === 'string') {
      warnOfSkip(spare.name, result);
      continue;
    }
    warnOfMove(last.name, ending, spare.name);
    tried.push(result);
    last = { name: spare.name, result };
  }
  const best = tried.reduce((kept, later) => (isMoreUseful(endingOf(later), endingOf(kept)) ? later : kept));
  return { tried, best };
}

/** Makes a call, and falls back inside its deadline. The report counts the attempts and the usage of every vendor. */
export async function callInTurn(
  request: CallRequest,
  fallback: string[] | undefined,
  context: Context,
): Promise<Outcome> {
  const listed = readSpares(fallback, context.config, request);
  const startedAt = steadyNow();
  const elapsed = () => (steadyNow() - startedAt) / 1000;
  const first = await context.call(request, context);
  const { timeoutSeconds } = first.call;
  const keys = [first.call, ...listed].map(({ vendor, model }) => modelKey(vendor, model));
  const spares = listed.filter(({ vendor, model }, index) => keys.indexOf(modelKey(vendor, model)) > index);

  async function ask({ vendor, model }: Spare): Promise<Outcome | string> {
    const left = timeoutSeconds - elapsed();
    if (left + extraMs() / 1000 <= 0) return 'the deadline has passed';
    const effort = vendor === first.call.vendor ? request.effort : undefined;
    try {
      const choice = { vendor: vendor.name, model, effort, timeoutSeconds: Math.max(left, 0.001) };
      const outcome = await context.call({ ...request, ...choice }, context);
      const { report } = outcome;
      return report.attempts > 0 || isUnavailable(report) || context.signal?.aborted
        ? outcome
        : report.reason;
    } catch (error) {
      if (error instanceof AdvisedError) return error.message;
      throw error;
    }
  }

  const name = [first.call.vendor.name, first.call.model].filter(Boolean).join(':');
  const { tried, best } = await fallBack(
    { first: { name, result: first }, spares, ask, endingOf: ({ report }) => report },
    context,
  );
  const totals = {
    attempts: tried.reduce((sum, { report }) => sum + report.attempts, 0),
    usage: sumUsage(tried.map(({ report }) => report.usage)),
    elapsed_s: elapsed(),
  };
  return { ...best, call: { ...best.call, timeoutSeconds }, report: { ...best.report, ...totals } };
}

/** Checks the flag's list, or else the user's. A call that writes or resumes a conversation has no spares. */
export function readSpares(
  flag: string[] | undefined,
  config: Config,
  { sandbox = 'read-only', conversation }: Pick<CallRequest, 'sandbox' | 'conversation'> = {},
): Spare[] {
  if (sandbox !== 'read-only' || conversation !== undefined) {
    if (!flag?.length) return [];
    throw new UsageError(
      `--fallback cannot be used in a call that ${sandbox === 'read-only' ? 'resumes a conversation' : 'may write'}`,
      'Leave --fallback out: another vendor cannot take over such a call.',
    );
  }
  const origin = flag ? '--fallback' : `fallback in ${configFile()}`;
  return [...new Set(flag ?? config.fallback)].map((name) => {
    const choice = parseChoice(name);
    try {
      const vendor = vendorNamed(choice.vendor);
      return { name, vendor, model: resolveDefaults(vendor, config, { model: choice.model }).model };
    } catch (cause) {
      if (!(cause instanceof UsageError)) throw cause;
      throw new UsageError(
        `${origin} has "${name}", which cannot be used: ${cause.message}`,
        `Give VENDOR or VENDOR:MODEL, where the vendor is one of: ${VENDOR_NAMES.join(', ')}.`,
        { cause },
      );
    }
  });
}

/** A fallback runs without the user asking for it each time, so it must never use an account that they have not chosen. */
export function findAccountObstacle(vendor: Vendor, config: Config): string | undefined {
  return (
    vendor.signIn?.find(config).unchosen &&
    'it would use an account that you have not chosen with `agy-dispatch setup`'
  );
}

const findObstacle = (vendor: Vendor, config: Config): string | undefined =>
  vendor.unfit?.reason ?? (findBinary(vendor) ? findAccountObstacle(vendor, config) : 'it is not installed');

export const warnOfSkip = (name: string, why: string): void =>
  warn('fallback-skipped', `the fallback ${name} was skipped: ${why}`);

const warnOfMove = (from: string, { classification }: Ending, to: string): void =>
  warn('fell-back', `${from} was unavailable (${classification}), so ${to} was asked instead`);

export const isUnavailable = ({ classification }: Ending): boolean =>
  UNAVAILABLE_TOKENS.some((token) => token === classification);

/** Two calls with the same key reach the same model. */
export const modelKey = (vendor: Vendor, model?: string | null): string =>
  `${vendor.name}:${model ?? vendor.savedModel?.() ?? ''}`;

/** Whether to report `later` instead of `earlier`. Any result beats an unavailable vendor, and a shorter wait beats a longer one. */
function isMoreUseful(later: Ending, earlier: Ending): boolean {
  const wait = ({ classification, retry_after_seconds }: Ending) =>
    retry_after_seconds ?? (classification === 'server-capacity' ? 0 : Infinity);
  return !isUnavailable(later) || wait(later) < wait(earlier);
}
