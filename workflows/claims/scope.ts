import { basename, dirname, isAbsolute, join, posix, relative } from 'node:path';
import * as z from 'zod/mini';
import type { ChangeKind, Changes } from '../../base/git/diff.ts';
import { realPath } from '../../base/os/paths.ts';
import type { Envelope } from './envelope.ts';

export const violationSchema = z.object({ path: z.string(), problem: z.string() });
export type Violation = z.infer<typeof violationSchema>;

const OUTSIDE = 'outside --only';
export const isOutsideScope = ({ problem }: Violation): boolean => problem.endsWith(OUTSIDE);

export interface Scope {
  /** Changes that need no claim. */
  allowed(path: string): boolean;
  /** Whether a path may change at all. */
  within(path: string): boolean;
}

/** Returns the report's claims by their path relative to `root`. A bad or doubled path is a violation. */
export function readClaims({ files_changed }: Pick<Envelope, 'files_changed'>, root: string) {
  const claims: Changes = new Map();
  const violations: Violation[] = [];
  for (const { path: given, change } of files_changed) {
    const path = normalize(given.trim(), root);
    if (path === undefined) violations.push({ path: given, problem: 'is not a file inside the repository' });
    else if (claims.has(path)) violations.push({ path, problem: 'is reported twice' });
    else claims.set(path, change);
  }
  return { claims, violations };
}

/** Only the folder of an absolute claim is resolved: the file itself may be a link. */
function normalize(claim: string, root: string): string | undefined {
  const path = posix
    .normalize(isAbsolute(claim) ? relative(root, join(realPath(dirname(claim)), basename(claim))) : claim)
    .replace(/\/$/, '');
  return /^\.\.?$|^\.\.\/|\0/.test(path) ? undefined : path;
}

/** Lists the paths on which the report and Git disagree, and those outside the scope. */
export function compareScope(claims: Changes, changes: Changes, scope: Scope): Violation[] {
  return [...new Set([...changes.keys(), ...claims.keys()])].flatMap((path) => {
    const problem = findProblem(path, claims.get(path), changes.get(path), scope);
    return problem ? [{ path, problem }] : [];
  });
}

function findProblem(
  path: string,
  claimed: ChangeKind | undefined,
  actual: ChangeKind | undefined,
  scope: Scope,
): string | undefined {
  if (!scope.within(path)) return `${actual ? `was ${actual}` : `is reported as ${claimed}`}, ${OUTSIDE}`;
  if (!actual) return `is reported as ${claimed}, but has not changed`;
  if (!claimed) return scope.allowed(path) ? undefined : `was ${actual}, but is not reported`;
  return claimed === actual ? undefined : `was ${actual}, but is reported as ${claimed}`;
}
