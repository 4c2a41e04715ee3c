import { dirname, extname } from 'node:path/posix';
import { isManifest } from './kinds.ts';
import { type Attempt, type Suspect, stemOf, writeBlob } from './suspect.ts';

const MAX_TRIALS = 3;
/** Code, templates and data formats all refuse this. */
const BROKEN = ')(]}{ <?php )( {% {{ "broken on purpose\n\t: - [\n\0\n';
/** Nobody expects the tests to run these. */
const SAMPLE = /^(docs?|examples?|bench(marks?)?)\//;

export interface Sight {
  /** The changed files that can be broken without the verifiers noticing. */
  blind: string[];
  notTried: string[];
  /** Whether the verifiers turned out to run what the set-up builds. */
  isBuilt: boolean;
}

/** Breaks each changed source file in turn. `isFixed` says that the change made a verifier pass. */
export async function findBlindSpots(suspect: Suspect, attempt: Attempt, isFixed: boolean): Promise<Sight> {
  const { worktree, request, product, sources, changes, after } = suspect;
  // A verifier that one file made pass has seen that file.
  if (isFixed && (product.length === 1 || sources.length === 0))
    return { blind: [], notTried: [], isBuilt: false };
  const groups = sources.length > 0 ? chooseSources(suspect).map((path) => [path]) : chooseOthers(suspect);
  const survives = async (paths: string[], fresh: boolean) => {
    const { id, mode } = await writeBlob(worktree, BROKEN);
    const edits = new Map(paths.map((path) => [path, { id, mode: after.get(path)?.mode ?? mode }]));
    return (await attempt(edits, 'on a copy broken on purpose, where it should fail', fresh)).length === 0;
  };
  const keepSurvivors = async (tried: string[][], fresh: boolean) => {
    const kept: string[][] = [];
    for (const group of tried) if (await survives(group, fresh)) kept.push(group);
    return kept;
  };

  let unseen = await keepSurvivors(groups, false);
  const isBuilt = unseen.length > 0 && request.setup !== undefined && !(await survives(unseen.flat(), true));
  if (isBuilt) unseen = unseen.length > 1 ? await keepSurvivors(unseen, true) : [];
  return {
    blind: unseen.flat().filter((path) => changes.has(path)),
    notTried: sources.filter((path) => !groups.flat().includes(path)),
    isBuilt,
  };
}

/** The files that no test is named after, and that no failure names, go first. */
function chooseSources({ sources, after, failures, isCheck }: Suspect): string[] {
  const real = sources.filter((path) => !SAMPLE.test(path));
  const chosen = real.length > 0 ? real : [...sources];
  if (chosen.length <= MAX_TRIALS) return chosen;
  const tests = [...after.keys()].filter((path) => /test|spec/.test(path) && isCheck(path));
  const words = new Set([...tests, ...failures.map(({ output }) => output)].join().split(/[\W_]/));
  const isNamed = (path: string) => Number(words.has(stemOf(path)));
  return chosen.sort((a, b) => isNamed(a) - isNamed(b)).slice(0, MAX_TRIALS);
}

/** With no source to break, one group is broken: the data, else the deleted files, the tests or the manifests. */
function chooseOthers({ product, tests, before, after, isCheck }: Suspect): string[][] {
  const present = product.filter((path) => after.has(path) && !/\.(ts|pyi)$/.test(path));
  const deleted = product.filter((path) => before.has(path) && !after.has(path));
  // Verifiers that pass cannot load a deleted file, so its neighbours show whether they look in that folder.
  const family = (path: string) => `${dirname(path)}/*${extname(path)}`;
  const families = new Set(deleted.map(family));
  const neighbours = [...after.keys()].filter((path) => families.has(family(path)) && !isCheck(path));
  const groups = [present.filter((path) => !isManifest(path)), [...deleted, ...neighbours], tests, present];
  return groups.filter((group) => group.length > 0).slice(0, 1);
}
