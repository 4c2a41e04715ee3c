import * as z from 'zod/mini';
import { standardPath } from '../../../base/os/path.ts';
import '../../../base/zod-locale.ts';
import { describeIssues, messageOf } from '../../../base/errors.ts';
import { CHANGE_KINDS, type ChangeKind, type Changes } from '../../../base/git/diff.ts';
import { decodeText } from '../../../base/input.ts';
import { unfence } from '../../../base/json.ts';
import { basename, dirname, isAbsolute, join, posix, relative } from '../../../base/os/path.ts';
import { realPath } from '../../../base/os/paths.ts';

export const MAX_ENVELOPE_BYTES = 1 << 20;

function characters(least: number, most: number) {
  const fits = (text: string) => text.length >= least && [...text].length <= most;
  return z.string().check(z.refine(fits, `expected ${least} to ${most} characters`));
}
const texts = z.array(z.string());

/** A strict schema makes a model give every key, so null and an empty text stand for one that is left out. */
const entrySchema = z
  .strictObject({
    path: z.string().check(z.minLength(1)),
    change: z.enum([...CHANGE_KINDS, 'renamed']),
    /** The path that a renamed file had. */
    from: z.nullish(z.string()),
    executable: z.nullish(z.boolean()),
    why: z.optional(z.string()),
  })
  .check(
    z.refine(({ change, from }) => change !== 'renamed' || Boolean(from), 'a renamed file needs "from"'),
  );

export type Entry = Omit<z.infer<typeof entrySchema>, 'from'> & { from?: string };

/** A worker's report of what it did. All of it is a claim. */
export const envelopeSchema = z.strictObject({
  status: z.enum(['completed', 'partial', 'blocked', 'failed']),
  summary: characters(1, 4000),
  commit_message: z.nullish(z.string()),
  files_changed: z.array(entrySchema),
  commands_run: texts,
  tests_run: z.array(
    z.strictObject({
      command: z.string(),
      passed: z.boolean(),
      output_excerpt: z.optional(characters(0, 2000)),
    }),
  ),
  risks: texts,
  open_questions: texts,
  confidence: z.number().check(z.minimum(0), z.maximum(1)),
  requires_human: z.boolean(),
});

export type Envelope = z.infer<typeof envelopeSchema>;

export function readEnvelope(bytes: Uint8Array): Envelope | { invalid: string } {
  if (bytes.length > MAX_ENVELOPE_BYTES) return { invalid: `it is over ${MAX_ENVELOPE_BYTES} bytes` };
  try {
    const text = unfence(decodeText(bytes, 'it'));
    const checked = z.safeParse(envelopeSchema, JSON.parse(text));
    if (!checked.success) return { invalid: describeIssues(checked.error.issues) };
    const key = findHiddenKey(text);
    return key === undefined ? checked.data : { invalid: `the key "${key}" appears twice or is not allowed` };
  } catch (error) {
    return { invalid: messageOf(error) };
  }
}

/** Finds a key that the parser or the schema would silently ignore: a doubled one, or `__proto__`. */
function findHiddenKey(json: string): string | undefined {
  const open: Set<string>[] = [];
  for (const [token, string, colon] of json.matchAll(/("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[{}]/g)) {
    if (token === '{') open.push(new Set(['__proto__']));
    if (token === '}') open.pop();
    if (!string || !colon) continue;
    const key: string = JSON.parse(string);
    if (open.at(-1)?.has(key)) return key;
    open.at(-1)?.add(key);
  }
  return undefined;
}

export const SCOPE_REASON =
  'the report and Git disagree about what changed, or a change is outside the allowed paths';

export interface Refusal {
  step: 'scope' | 'commands' | 'envelope' | 'no-edits' | 'verify' | 'incomplete';
  reason: string;
  violations: Violation[];
}

/** Runs the gate's checks that come before the verifiers, in the gate's order. */
export function findRefusal(
  envelope: Envelope,
  violations: Violation[],
  lacksEdits: boolean,
): Refusal | undefined {
  const refuse = (step: Refusal['step'], reason: string) => ({ step, reason, violations });
  if (violations.length > 0) return refuse('scope', SCOPE_REASON);
  if (envelope.requires_human) return refuse('incomplete', 'the worker says that it needs a person');
  if (envelope.status !== 'completed')
    return refuse('incomplete', `the worker reports the task as ${envelope.status}`);
  if (lacksEdits) return refuse('no-edits', 'the worker changed nothing');
  if (envelope.commands_run.length + envelope.tests_run.length > 0)
    return refuse(
      'commands',
      'the worker reports that it ran commands or tests, which it is not allowed to do',
    );
  return undefined;
}

export const violationSchema = z.object({ path: z.string(), problem: z.string() });
export type Violation = z.infer<typeof violationSchema>;

export const OUTSIDE = 'outside --only';
export const isOutsideScope = ({ problem }: Violation): boolean => problem.endsWith(OUTSIDE);
const UNCHANGED = 'but has not changed';
export const isUnchanged = ({ problem }: Violation): boolean => problem.endsWith(UNCHANGED);

/** Whether all that is wrong with a path is what the report says of it. */
export const isMisreported = (violation: Violation): boolean =>
  violation.problem.includes('reported') && !isOutsideScope(violation);

export interface Scope {
  /** Changes that need no claim. */
  allowed(path: string): boolean;
  /** Whether a path may change at all. */
  within(path: string): boolean;
}

/** Returns the report's entries and what they claim of each path, relative to `root`. A bad or doubled path is a violation. */
export function readClaims({ files_changed }: Pick<Envelope, 'files_changed'>, root: string) {
  const entries: Entry[] = [];
  const claims: Changes = new Map();
  const violations: Violation[] = [];
  for (const entry of files_changed) {
    const given = entry.change === 'renamed' ? [entry.path, entry.from ?? ''] : [entry.path];
    const paths = given.map((path) => normalize(standardPath(path.trim()), root));
    const [path = '', from] = paths;
    const bad = given[paths.indexOf(undefined)];
    if (bad !== undefined) violations.push({ path: bad, problem: 'is not a file inside the repository' });
    else if (claims.has(path) || path === from) violations.push({ path, problem: 'is reported twice' });
    else {
      claims.set(path, entry.change === 'renamed' ? 'created' : entry.change);
      entries.push({ ...entry, path, from });
    }
  }
  // To Git, a rename is a deletion and a creation. If the old name is in use again, that file was modified.
  for (const from of new Set(entries.flatMap(({ from }) => from ?? [])))
    claims.set(from, (claims.get(from) ?? 'deleted') === 'deleted' ? 'deleted' : 'modified');
  return { entries, claims, violations };
}

/** Only the folder of an absolute claim is resolved: the file itself may be a link. */
function normalize(claim: string, root: string): string | undefined {
  const path = posix
    .normalize(isAbsolute(claim) ? relative(root, join(realPath(dirname(claim)), basename(claim))) : claim)
    .replace(/\/$/, '');
  return isAbsolute(path) || /^\.\.?$|^\.\.\/|\0/.test(path) ? undefined : path;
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
  if (!actual) return `is reported as ${claimed}, ${UNCHANGED}`;
  if (!claimed) return scope.allowed(path) ? undefined : `was ${actual}, but is not reported`;
  return claimed === actual ? undefined : `was ${actual}, but is reported as ${claimed}`;
}
