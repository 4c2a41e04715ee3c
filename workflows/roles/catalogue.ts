import { REPOSITORY_FILE, type RepositoryFile } from '../../base/config/repository-file.ts';
import type { Config } from '../../base/config/schema.ts';
import { UsageError } from '../../base/errors.ts';
import { suggest } from '../../base/names.ts';
import { fitLines, visible } from '../../base/quote.ts';
import { maskSecrets } from '../../base/secrets/find.ts';
import { clip, printable } from '../../base/text.ts';
import { warn } from '../../base/warnings.ts';
import { parseChoice } from '../../wrapper/call/choice.ts';
import { VENDOR_NAMES, vendorNamed } from '../../wrapper/vendors/index.ts';
import { BUILT_IN_ROLES } from './built-in.ts';

type Definition = NonNullable<Config['roles']>[string];

export interface Role extends Definition {
  name: string;
  source: 'built-in' | 'repository' | 'user';
  /** What the repository's file asked for and did not get. */
  ignored?: string;
}

/** A review's prompt keeps this much room for a brief. */
const MAX_BRIEF_BYTES = 3000;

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

export function warnOfIgnored({ name, ignored }: Role): void {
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
