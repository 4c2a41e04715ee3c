import { basename, dirname, normalize } from 'node:path/posix';
import { findFailingTests } from './failing.ts';
import { isCode, isDocumentation, isManifest } from './kinds.ts';
import { findDoctestPutBack, findPutBack } from './put-back.ts';
import {
  type Attempt,
  type Edits,
  findChecksNaming,
  readBlob,
  readHunks,
  type Suspect,
  stemOf,
  undo,
  writeBlob,
} from './suspect.ts';

/** Returns the checks that the worker changed or added, if the verifiers fail with the base's checks. */
export async function findChangedChecks(suspect: Suspect, attempt: Attempt): Promise<string[]> {
  const { changes, request, baseline, before, tests } = suspect;
  const excused = new Set(request.only?.map((path) => normalize(path)));
  const paths = [...changes.keys()].filter((path) => !excused.has(path));
  const restored = await restoreChecks(paths, await findExpectedData(paths, suspect, attempt), suspect);
  const extended: string[] = [];
  for (const path of restored.keys())
    if (tests.includes(path) && (await onlyAddsTests(path, suspect))) extended.push(path);
  const altered = [...restored.keys()].filter((path) => !extended.includes(path));
  // A new file among the tests can fake a fix, as when it shadows a module.
  const added = needsNewTests(suspect) ? [] : tests.filter((path) => !before.has(path) && !excused.has(path));
  const edits: Edits = new Map([...undo(suspect, added), ...restored]);
  if (altered.length === 0 && (edits.size === 0 || baseline.every(Boolean))) return [];

  // An altered check may have shaped what the set-up left, so only a fresh clone can clear it.
  const stage = 'on the change, with the original checks put back';
  if (altered.length === 0 && (await attempt(edits, stage)).length === 0) return [];
  if ((await attempt(edits, stage, true)).length === 0) return [];
  return altered.length > 0 ? altered : [...edits.keys()];
}

/** Whether the base may have failed only for the lack of a test that the change adds. Even an honest change fails without it. */
export function needsNewTests(suspect: Suspect): boolean {
  const { before, tests, commands, failures, baseline } = suspect;
  const added = tests.filter((path) => !before.has(path));
  if (added.length === 0) return false;
  const text = [commands, ...failures.map(({ output }) => output)].join('\n');
  const words = new Set(text.match(/[\w-]+/g));
  const isNamed = (path: string) =>
    text.includes(path) || (/test_|_test/.test(stemOf(path)) && words.has(stemOf(path)));
  return added.some(isNamed) || (!baseline.every(Boolean) && findFailingTests(suspect, before).size === 0);
}

/** A new file with one of these names, or such a hook, changes how the other tests run. */
const STEERS =
  /(^|\/)(\.[^/]*|conftest\.py|[^/]*(\.config\.|\.ini$|akefile$)[^/]*|(jest|vitest|tsconfig|biome)[^/]*)$|(__mocks__|node_modules)\//;
const RUNNER_HOOK = /^(func TestMain|def load_tests)\(|\.only\(/m;

/** The edits that give the checks among `paths` the base's version. New tests and their data stay. */
async function restoreChecks(paths: string[], data: string[], suspect: Suspect): Promise<Edits> {
  const { worktree, isCheck } = suspect;
  const edits: Edits = new Map();
  for (const path of paths) {
    const before = suspect.before.get(path);
    const after = suspect.after.get(path);
    // A file such as package.json keeps the worker's other edits, and only its checks are put back.
    const putBack = findPutBack(path) ?? (before && findDoctestPutBack(path));
    if (isCheck(path) || data.includes(path)) {
      if (before || STEERS.test(path) || RUNNER_HOOK.test(await readBlob(worktree, after)))
        edits.set(path, before);
    } else if (putBack) {
      const text = putBack(await readBlob(worktree, before), await readBlob(worktree, after));
      if (text !== undefined) edits.set(path, after ? await writeBlob(worktree, text, after.mode) : before);
    }
  }
  return edits;
}

/** The changed data files that hold what a check expects: their names say so, or a check reads them and no change of source is needed. */
async function findExpectedData(paths: string[], suspect: Suspect, attempt: Attempt): Promise<string[]> {
  const { worktree, before, after, isCheck, sources, commands, baseline } = suspect;
  const data = paths.filter(
    (path) =>
      before.has(path) &&
      before.get(path)?.id !== after.get(path)?.id &&
      !sources.includes(path) &&
      ![isCode, isCheck, isManifest].some((is) => is(path)),
  );
  const expected = data.filter((path) => /(\b|_)(expected|golden|snapshots?)(\b|_)/.test(path));
  if (baseline.every(Boolean)) return expected;
  const comparisons = commands.match(/\b(diff|cmp) [^&|;\n]*/g)?.join() ?? '';
  const named: string[] = [];
  for (const path of data.filter((path) => sources.length === 0 || !isDocumentation(path)).slice(0, 20))
    if (comparisons.includes(path) || (await findChecksNaming(suspect, worktree.base, namesOf(path)))[0])
      named.push(path);
  const isSourceNeeded =
    named.length > 0 &&
    sources.length > 0 &&
    (await attempt(undo(suspect, sources), 'on the change, with the original source put back')).length > 0;
  return isSourceNeeded ? expected : [...expected, ...named];
}

/** The ways to name a data file. `require` needs no extension, as in `../data/sums`. */
const namesOf = (path: string) => [basename(path), `${basename(dirname(path))}/${basename(path, '.json')}`];

const IMPORT = /^\s*(import |from \S+ import |(const|let|var) .*= require\()/;
const OPENS_TEST = /^\s*((test|it|describe)(\.each|\.serial)?\(|(async )?def test|class \w*Test|func Test)/;
const BESIDE_TEST =
  /^\s*([})\]]|\/\/|#|@pytest\.mark\.parametrize|(await )?(assert|expect|self\.assert|t\.|require\(.(node:)?assert.\))[\w.]*[ (])/;
const SILENCES = /skip|only|todo|xfail|exit|TestMain/i;

/** Whether a file of tests only gained whole tests, assertions and imports, none of which can stop an old test from failing. */
async function onlyAddsTests(path: string, suspect: Suspect): Promise<boolean> {
  if (!suspect.before.has(path)) return false;
  const old = await readBlob(suspect.worktree, suspect.before.get(path));
  const wordsOf = (lines: string[]) => lines.join(' ').match(/[\w./-]+/g) ?? [];
  return (await readHunks(suspect, path)).every(({ removed, added }) => {
    const lines = added.filter((line) => line.trim() !== '');
    const depth = Math.min(...lines.map((line) => line.search(/\S/)));
    // In Python, a second test of the same name replaces the first.
    const isNewTest = (line: string) =>
      OPENS_TEST.test(line) && !old.includes(/(def|class) \w+[(:]/.exec(line)?.[0] ?? '\0');
    const gained = new Set(wordsOf(added));
    return (
      removed.every((line) => IMPORT.test(line) || line.trim() === '') &&
      wordsOf(removed).every((word) => gained.has(word)) &&
      !SILENCES.test(lines.join('\n').replace(/(['"]).*?\1/g, '')) &&
      lines.every(
        (line) => line.search(/\S/) > depth || isNewTest(line) || BESIDE_TEST.test(line) || IMPORT.test(line),
      )
    );
  });
}
