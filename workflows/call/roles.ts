import * as z from 'zod/mini';
import { boundedPath } from '../../base/config/bounds.ts';
import { ownVariable } from '../../base/config/environment.ts';
import {
  REPOSITORY_FILE,
  type RepositoryFile,
  readRepositoryFile,
} from '../../base/config/repository-file.ts';
import type { Config } from '../../base/config/schema.ts';
import { UsageError } from '../../base/errors.ts';
import { resolveCommit } from '../../base/git/repository.ts';
import { suggest } from '../../base/names.ts';
import { findRepositoryRoot, isFolder } from '../../base/os/paths.ts';
import { fitLines, visible } from '../../base/quote.ts';
import { maskSecrets } from '../../base/secrets/find.ts';
import { clip, printable } from '../../base/text.ts';
import { warn } from '../../base/warnings.ts';
import { parseChoice } from '../../wrapper/call/request.ts';
import { VENDOR_NAMES, vendorNamed } from '../../wrapper/vendors/index.ts';
import type { CallInput } from './options.ts';

type Definition = NonNullable<Config['roles']>[string];

export interface Role extends Definition {
  name: string;
  source: 'built-in' | 'repository' | 'user';
  /** What the repository's file asked for and did not get. */
  ignored?: string;
}

/** A review's prompt keeps this much room for a brief. */
const MAX_BRIEF_BYTES = 3000;

/** These name no vendor and no model, so they suit every user and do not go out of date. */
const BUILT_IN_ROLES = {
  explorer: {
    brief:
      'Find your way through this code. Read it before you answer, name the file and line behind each claim, and say what you looked for but did not find.',
  },
  'log-analyst': {
    brief:
      'Analyse the log. Find the first real failure, tell it apart from the errors that it caused, and quote the lines that show it. Say what the log cannot tell.',
  },
  'test-triager': {
    brief:
      'Sort the failing tests by cause. For each cause, say whether the code, the test or the environment is at fault, give the evidence, and say which to fix first.',
  },
  debugger: {
    brief:
      'Find the root cause. Follow the failing input through the code, rule out other explanations, and give the smallest fix. Keep what you saw apart from what you infer.',
  },
  implementer: {
    brief:
      'Make the smallest complete change that does what is asked, in the style of the code around it. Cover it with a test, and leave unrelated code alone.',
  },
  'security-reviewer': {
    brief:
      'Look for security defects: injection, missing authorisation, leaked secrets, unsafe paths and unchecked input. For each, name the place, the input that reaches it and the harm. Leave style aside.',
  },
};

type Casting = Pick<CallInput, 'vendor' | 'model' | 'effort' | 'brief'>;

/** The roles that a call in `folder` can name. The repository's come from HEAD. */
export async function readRoles(folder: string | undefined, config: Config): Promise<Role[]> {
  const cwd = boundedPath(folder ?? '.', '--cwd');
  if (!isFolder(cwd)) throw new UsageError(`--cwd ${cwd} is not a folder`, 'Name one that exists.');
  const head = findRepositoryRoot(cwd) && (await resolveCommit(cwd, 'HEAD'));
  return gatherRoles(config, head ? await readRepositoryFile(head, { cwd }) : {});
}

function warnOfIgnored({ name, ignored }: Role): void {
  if (ignored) warn('role-limited', `${REPOSITORY_FILE} is not followed for the role ${name}: ${ignored}`);
}

export function roleNamed(name: string, roles: Role[]): Role {
  const role = roles.find((candidate) => candidate.name === name);
  if (!role) {
    const names = roles.map((known) => known.name);
    throw new UsageError(
      `there is no role "${name}"`,
      `${suggest(name, names)}\`agy-dispatch roles\` lists them.`,
    );
  }
  warnOfIgnored(role);
  return role;
}

/** Fills in what neither the flags nor the environment give. A role's model and effort apply only if the call goes to the role's vendor. */
export function applyRole<Request extends Casting>(request: Request, role: Role): Request & Casting {
  if (role.vendor !== undefined && !VENDOR_NAMES.includes(role.vendor))
    throw new UsageError(
      `the role ${role.name} names "${role.vendor}", which is not a vendor`,
      `Set the role's vendor to one of: ${VENDOR_NAMES.join(', ')}.`,
    );
  const own = vendorNamed(role.vendor).name;
  const vendor = request.vendor ?? role.vendor;
  const fill = (key: 'model' | 'effort') =>
    (vendor ?? own) === own && !ownVariable(`${own}_${key}`.toUpperCase()) ? role[key] : undefined;
  return {
    ...request,
    vendor,
    model: request.model ?? fill('model'),
    effort: request.effort ?? fill('effort'),
    brief: role.brief?.trim() || undefined,
  };
}

const tidy = (text: string) => clip(printable(maskSecrets(text)), 100);

/** Every role that can be named. The user's replace the repository's, and both replace a built-in one. */
export function gatherRoles(config: Config, { roles: offered = {} }: RepositoryFile): Role[] {
  const permitted = config.review?.legs?.length ? vendorsOfLegs(config.review.legs, config) : undefined;
  // Whoever names a built-in role expects the default vendor, and may never have read the repository's file.
  const permittedFor = (name: string) =>
    permitted ?? (Object.hasOwn(BUILT_IN_ROLES, name) ? [vendorNamed().name] : undefined);
  const roles: Role[] = [
    ...Object.entries(BUILT_IN_ROLES).map(([name, role]): Role => ({ name, source: 'built-in', ...role })),
    ...Object.entries(offered).map(([name, role]) => boundRole(tidy(name), role, permittedFor(tidy(name)))),
    ...Object.entries(config.roles ?? {}).map(
      ([name, role]): Role => ({
        name,
        source: 'user',
        ...role,
        ignored: Object.hasOwn(offered, name)
          ? 'your own configuration defines the same role, and yours is used'
          : undefined,
      }),
    ),
  ];
  return [...new Map(roles.map((role) => [role.name, role])).values()];
}

/** The vendors that the user's own legs name. A repository's role has no say in this. */
export function vendorsOfLegs(legs: string[], { roles }: Config): string[] {
  return legs
    .map((leg) => parseChoice(leg).vendor)
    .flatMap((name) => (VENDOR_NAMES.includes(name) ? name : (roles?.[name]?.vendor ?? [])));
}

/** A cloned repository is not trusted, so its words are masked and capped, and it chooses among the user's vendors. */
function boundRole(name: string, { vendor, model, effort, brief }: Definition, permitted?: string[]): Role {
  const lines = brief ? maskSecrets(brief).trim().split(/\r?\n/) : [];
  const kept = fitLines(lines, MAX_BRIEF_BYTES, 'the brief is cut here');
  const role: Role = { name, source: 'repository', brief: kept.map(visible).join('\n') || undefined };
  if (kept !== lines) role.ignored = `its brief is over ${MAX_BRIEF_BYTES} bytes, so only the start is used`;
  if (vendor !== undefined && permitted && !permitted.includes(vendor))
    return {
      ...role,
      ignored: `it asks for ${tidy(vendor)}, which is not among your own review.legs, so only its brief is used`,
    };
  return {
    ...role,
    vendor: vendor && tidy(vendor),
    model: model && tidy(model),
    effort: effort && tidy(effort),
  };
}

const textOrNull = z.nullable(z.string());

export const listedRoleSchema = z.object({
  name: z.string(),
  source: z.string(),
  vendor: textOrNull,
  model: textOrNull,
  effort: textOrNull,
  brief: textOrNull,
});

export async function listRoles(cwd: string | undefined, config: Config) {
  const roles = await readRoles(cwd, config);
  for (const role of roles) warnOfIgnored(role);
  return roles.map((role) =>
    z.parse(listedRoleSchema, {
      ...role,
      vendor: role.vendor ?? null,
      model: role.model ?? null,
      effort: role.effort ?? null,
      brief: role.brief ?? null,
    }),
  );
}
