import { REPOSITORY_FILE } from '../../../base/config/repository-file.ts';
import type { Config } from '../../../base/config/schema.ts';
import { UsageError } from '../../../base/errors.ts';
import { suggest } from '../../../base/names.ts';
import { clip, sha256 } from '../../../base/text.ts';
import { warn } from '../../../base/warnings.ts';
import { parseChoice } from '../../../wrapper/call/request.ts';
import { resolveCall, resolveDefaults } from '../../../wrapper/call/resolve.ts';
import { requireTerms } from '../../../wrapper/sign-in.ts';
import { installedVendors, requireBinary } from '../../../wrapper/vendors/binary.ts';
import { VENDOR_NAMES, VENDORS, vendorNamed } from '../../../wrapper/vendors/index.ts';
import type { Call } from '../../../wrapper/vendors/vendor.ts';
import { readSpares } from '../../call/fallback.ts';
import { applyRole, gatherRoles, type Role, roleNamed, vendorsOfLegs } from '../../call/roles.ts';
import type { Change } from '../change/change.ts';
import type { ReviewRequest } from '../options.ts';
import type { LegResult } from '../result.ts';

export type Leg = Pick<
  LegResult,
  'name' | 'vendor' | 'model' | 'effort' | 'family' | 'role' | 'brief_sha256' | 'fell_back_from'
> & { brief?: string };

export type LegsRequest = Pick<ReviewRequest, 'legs' | 'fallback' | 'effort' | 'timeoutSeconds' | 'dryRun'>;

/** Every leg is checked as its call will be, so that none is paid for before another is refused. */
export function chooseLegs(
  { legs: given, effort, timeoutSeconds, dryRun }: LegsRequest,
  { root: cwd, settings }: Pick<Change, 'root' | 'settings'>,
  config: Config,
): Leg[] {
  const installed = installedVendors(config).map(({ name }) => name);
  const own = config.review?.legs ?? (installed.length > 0 ? installed : [vendorNamed().name]);
  const roles = gatherRoles(config, settings);
  const vendors = vendorsOfLegs(own, config);
  // A role that names no vendor runs on the first of the user's own.
  const vendorOf = (name: string) => {
    const { vendor: word } = parseChoice(name);
    const role = VENDOR_NAMES.includes(word) ? undefined : roles.find((known) => known.name === word);
    return role ? (role.vendor ?? vendors[0] ?? vendorNamed().name) : word;
  };
  const names =
    given ?? permittedLegs(settings.review?.legs ?? [], own, (name) => vendors.includes(vendorOf(name)));
  if (names.length === 0)
    throw new UsageError('there are no legs', 'Name the reviewers with --legs, such as agy,claude,codex.');

  const legs = names.map((name): Leg => {
    const { vendor: word, model } = parseChoice(name);
    const role = VENDOR_NAMES.includes(word) ? undefined : roleOfLeg(word, roles);
    const asked = { vendor: vendorOf(name), model, effort };
    const { brief, ...chosen } = role ? applyRole(asked, role) : { ...asked, brief: undefined };
    const call = resolveCall({ prompt: 'review', ...chosen, timeoutSeconds, cwd, ownCwd: true }, config);
    requireBinary(call.vendor);
    if (!dryRun) requireTerms(call.vendor, config);
    return { name, ...describeReviewer(call), role: role?.name, brief, brief_sha256: brief && sha256(brief) };
  });
  const twice = legs.find((leg, index) => legs.findIndex((other) => isSameLeg(leg, other)) < index);
  if (twice)
    throw new UsageError(
      `the leg ${twice.name} is named twice`,
      'Name each once, or give them different models, as in agy:MODEL.',
    );
  return legs;
}

/** For each leg, the legs that may stand in for it. They keep its role, and its effort only on its own vendor. */
export function chooseSpares(legs: Leg[], { fallback }: LegsRequest, config: Config): Leg[] {
  const spares = readSpares(fallback, config);
  return legs.flatMap((leg) =>
    spares.map(({ name, vendor, model }) => {
      const effort = (vendor.name === leg.vendor && leg.effort) || undefined;
      return {
        ...leg,
        name: leg.role ? `${leg.role} on ${name}` : name,
        ...describeReviewer({ vendor, ...resolveDefaults(vendor, config, { model, effort }) }),
        fell_back_from: leg.name,
      };
    }),
  );
}

function roleOfLeg(word: string, roles: Role[]): Role {
  const names = roles.map(({ name }) => name);
  if (names.includes(word)) return roleNamed(word, roles);
  throw new UsageError(
    `there is no vendor "${word}", and no such role`,
    `${suggest(word, [...VENDOR_NAMES, ...names])}Use one of: ${VENDOR_NAMES.join(', ')}, or a role from \`agy-dispatch roles\`.`,
  );
}

function describeReviewer(call: Pick<Call, 'vendor' | 'model' | 'effort'>) {
  const { vendor, model = null, effort = null } = call;
  return { vendor: vendor.name, model, effort, family: familyOf(call) };
}

/** A repository chooses among the user's vendors. It cannot have the code sent to another. */
function permittedLegs(wanted: string[], own: string[], isPermitted: (name: string) => boolean): string[] {
  const kept = wanted.filter(isPermitted);
  const dropped = wanted.filter((name) => !kept.includes(name));
  if (dropped.length > 0)
    warn(
      'legs-dropped',
      `${REPOSITORY_FILE} asks for ${clip(dropped.join(', '), 200)}, but only the vendors of your own legs (${own.join(', ')}) are used`,
    );
  return kept.length > 0 ? kept : own;
}

export function isSameLeg(a: Leg, b: Leg): boolean {
  return (['vendor', 'model', 'effort', 'family', 'brief_sha256'] as const).every((key) => a[key] === b[key]);
}

/** agy also serves other makers' models, so the family follows the name of the model that will run. */
export function familyOf({
  vendor,
  model = vendor.savedModel?.() ?? '',
}: Pick<Call, 'vendor' | 'model'>): string {
  return (VENDORS.find(({ familyModels }) => familyModels.test(model)) ?? vendor).family;
}
