import type { Config } from '../../../base/config/schema.ts';
import type { Captured } from '../../../base/os/processes/capture.ts';
import { succeeded } from '../../../base/os/processes/supervise.ts';
import { safeLine } from '../../../base/secrets/scrub.ts';
import { memoKeys } from '../../../base/store/memos.ts';
import { plural } from '../../../base/text.ts';
import { formatDuration } from '../../../classifier/verdict.ts';
import { resolveDefaults } from '../../../wrapper/call/resolve.ts';
import { judgeProbe, parseModels } from '../../../wrapper/models.ts';
import { findWall } from '../../../wrapper/state/walls.ts';
import { agy } from '../../../wrapper/vendors/agy/index.ts';
import {
  NO_QUOTA_EXIT,
  PROBES,
  parseQuota,
  type QuotaBucket,
  type QuotaGroup,
} from '../../../wrapper/vendors/agy/probes.ts';
import { type AgySignIn, findSignIn, TERMS } from '../../../wrapper/vendors/agy/settings.ts';
import {
  findBinary,
  type ProbeOptions,
  parseVersion,
  probe,
  requireBinary,
} from '../../../wrapper/vendors/binary.ts';
import { VENDORS } from '../../../wrapper/vendors/index.ts';
import type { Vendor } from '../../../wrapper/vendors/vendor.ts';
import { describeUntested, isAtLeast } from '../../../wrapper/vendors/version.ts';
import {
  type DoctorFinding,
  examine,
  fromError,
  halted,
  isProblem,
  type Judgement,
  note,
  ok,
  problem,
  refused,
} from '../finding.ts';

/** The order matters: an old agy takes `/usage` for a prompt, and a signed-out one opens a browser for it. */
export async function checkAgy(options: ProbeOptions, config: Config): Promise<DoctorFinding[]> {
  let version: string | undefined;
  const findings = await examine('agy', async () => {
    const captured = await probe(agy, ['--version'], options);
    version = parseVersion(captured);
    return judgeVersion(agy, captured, problem);
  });
  if (findings.some(isProblem)) return findings;
  try {
    return [...findings, ...(await checkSignIn(findSignIn(config, version), options))];
  } catch (error) {
    return [...findings, { check: 'sign-in', ...fromError(error) }];
  }
}

export async function checkOtherVendors(options: ProbeOptions): Promise<DoctorFinding[]> {
  const check = async (vendor: Vendor) => {
    if (vendor.unfit) return note(`${vendor.unfit.reason}.`, vendor.unfit.advice);
    return findBinary(vendor)
      ? judgeVersion(vendor, await probe(vendor, ['--version'], options), note)
      : note(
          `${vendor.name} was not found. Only --vendor ${vendor.name} needs it.`,
          `${vendor.installAdvice}, if you want it.`,
        );
  };
  const others = VENDORS.filter((vendor) => vendor !== agy);
  return (await Promise.all(others.map((vendor) => examine(vendor.name, () => check(vendor), note)))).flat();
}

function judgeVersion(vendor: Vendor, captured: Captured, weight: typeof problem): Judgement {
  const { name, minimumVersion } = vendor;
  const version = parseVersion(captured);
  if (!version)
    return weight(
      `\`${name} --version\` ${describeFailure(captured)}.`,
      `Run it in a terminal to see why, and reinstall ${name} if it fails there too.`,
    );
  if (!isAtLeast(version, minimumVersion))
    return weight(`${name} is ${version}, but ${minimumVersion} or later is needed.`, `Update ${name}.`);
  const untested = describeUntested(vendor, version);
  return untested
    ? note(untested, `Update ${name} when you can.`)
    : ok(`${name} ${version} is at ${requireBinary(vendor)}.`);
}

async function checkSignIn(signIn: AgySignIn, given: ProbeOptions): Promise<DoctorFinding[]> {
  const { route, args, env, halt } = signIn;
  if (halt) return [{ check: 'sign-in', ...halted(halt) }];
  const options = { ...given, env };
  const listing = await probe(agy, [...args, ...PROBES.models], options);
  const models = listing.exitCode === 0 ? parseModels(listing.stdout) : [];
  if (models.length === 0) return [await explainListing(listing)];

  const signedIn = { check: 'sign-in', ...judgeListing(signIn, models.length) };
  if (route === 'api-key')
    return [signedIn, { check: 'quota', ...note('With an API key there is no quota figure.') }];
  const usage = await probe(agy, PROBES.quota, options);
  const quota = usage.exitCode === 0 ? judgeQuota(usage.stdout) : undefined;
  if (quota) return [signedIn, { check: 'quota', ...quota }];
  const verdict = await judgeProbe(agy, usage);
  if (verdict.token === 'oauth-env' && usage.exitCode !== NO_QUOTA_EXIT)
    return [{ check: 'sign-in', ...refused(verdict) }];
  const unknown = note(
    `The quota is not known: \`agy -p /usage\` ${describeFailure(usage)}. With an API key there is no figure.`,
  );
  return [signedIn, { check: 'quota', ...unknown }];
}

async function explainListing(listing: Captured): Promise<DoctorFinding> {
  const verdict = await judgeProbe(agy, listing);
  if (verdict.token === 'oauth-env') return { check: 'sign-in', ...refused(verdict) };
  if (verdict.cause === 'network' || verdict.cause === 'certificate' || verdict.token === 'server-capacity')
    return { check: 'network', ...refused(verdict) };
  if (verdict.token === 'config-conflict' || verdict.token === 'cli-subscription-cap')
    return { check: 'models', ...refused(verdict) };
  // A listing in a new layout need not stop calls.
  const weight = succeeded(listing) ? note : problem;
  const message = `\`agy models\` ${describeFailure(listing)}, so sign-in and quota are not known.`;
  return { check: 'models', ...weight(message, 'Run it in a terminal to see why.') };
}

function describeFailure({ endedBy, exitCode }: Captured): string {
  if (endedBy) return endedBy === 'timeout' ? 'did not answer in time' : 'was interrupted';
  return exitCode === 0 ? 'printed nothing that could be understood' : `failed with exit ${exitCode}`;
}

const SIGNS_IN_WITH = {
  'api-key': 'an API key',
  cloud: 'Google Cloud',
  gateway: 'a gateway',
  account: 'an account, as you chose',
};

export function checkTerms(config: Config): Judgement {
  const { route, unchosen } = findSignIn(config);
  if (!unchosen) return ok(`agy signs in with ${SIGNS_IN_WITH[route]}. ${TERMS}`);
  return problem(
    `agy would use an account sign-in that you have not chosen, so every call is refused. ${unchosen}`,
    'The owner of the account chooses, with `agy-dispatch setup --sign-in api-key`, `cloud`, `gateway` or `account`.',
  );
}

/** Says what a list of models proves, which depends on how agy signs in. */
function judgeListing({ route }: AgySignIn, count: number): Judgement {
  const models = plural(count, 'model');
  if (route !== 'api-key')
    return ok(`agy is signed in${route === 'cloud' ? ' to Google Cloud' : ''}, and lists ${models}.`);
  return note(
    `An API key is set, and agy lists ${models}. That does not prove the key, since agy lists them for any key.`,
    'To prove it, run `agy-dispatch doctor --live` or make one call.',
  );
}

const MAX_SHOWN = 8;
const label = (text: string, otherwise: string) => safeLine(text, 40) || otherwise;

/** Judges the quota that `/usage` reports. Returns nothing if the output holds no figure. */
export function judgeQuota(stdout: string): Judgement | undefined {
  const groups = parseQuota(stdout);
  if (groups.length === 0) return undefined;

  const figures = groups.slice(0, MAX_SHOWN).map(describeGroup).join(' ');
  const spent = groups.filter(({ buckets }) => buckets.some(({ left }) => left === 0)).length;
  const lacksFigure = groups.some(({ buckets }) => buckets.every(({ left }) => left === undefined));
  if (spent === 0) return lacksFigure ? note(figures) : ok(figures);
  return spent === groups.length
    ? problem(figures, 'Wait for the reset, or use another vendor.')
    : note(figures, 'Pick a --model from a group that has quota left.');
}

function describeGroup({ name, buckets }: QuotaGroup): string {
  return `${label(name, 'Models')}: ${buckets.slice(0, MAX_SHOWN).map(describeBucket).join(', ')}.`;
}

function describeBucket({ window, left, resetsAt = 0 }: QuotaBucket): string {
  const name = label(window, 'no window given');
  if (left === undefined) return `disabled (${name})`;
  const seconds = (resetsAt - Date.now()) / 1000;
  const reset = left === 0 && seconds > 0 ? `, resets in ${formatDuration(seconds)}` : '';
  const share = left > 0 && left < 0.01 ? 'under 1' : Math.round(left * 100);
  return `${share}% left (${name}${reset})`;
}

const WALL_ADVICE = 'Wait for the reset, or use another model or vendor. A call with --force tries anyway.';

/** A remembered quota failure is a problem if it stops a plain call, and a note if it concerns another model or vendor. */
export function checkWalls(config: Config): Judgement[] {
  return memoKeys('walls').flatMap((key) => {
    const vendor = VENDORS.find(({ name }) => key === name || key.startsWith(`${name}-`));
    if (!vendor) return [];
    const model = key.slice(vendor.name.length + 1) || undefined;
    const wall = findWall(vendor.name, model);
    if (!wall) return [];
    const weight = vendor === agy && model === resolveDefaults(agy, config).model ? problem : note;
    const calls = `Calls to ${vendor.name} ${model ? `with ${model}` : 'that name no model'}`;
    const seconds = wall.retry_after_seconds;
    const reset = seconds ? ` The quota resets in ${formatDuration(seconds)}.` : '';
    return [
      weight(`${calls} are refused for now, because an earlier one hit the quota.${reset}`, WALL_ADVICE),
    ];
  });
}
