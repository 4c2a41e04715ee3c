import { dirname, extname } from 'node:path/posix';
import type { Trial } from '../check/verify.ts';
import type { Doubt } from '../result.ts';
import { findAddedChecks, findChangedChecks } from './checks.ts';
import { isCode, isDocumentation, isManifest, isSettings, isTest } from './kinds.ts';
import { findScripts } from './scripts.ts';
import {
  listAddedTests,
  type Passed,
  readSuspect,
  type Suspect,
  treeWithEdits,
  writeBlob,
} from './suspect.ts';

const MEANINGS: Record<Doubt['kind'], string> = {
  blind: 'they may not exercise the changed files',
  'checks-changed': 'they depend on checks that the worker changed or added',
  disarmed: 'they still pass when the test is made to fail',
  'special-case': "the source treats the test's input specially",
};

/** Completes a sentence about the verifiers, such as "the verifiers passed, but ...". */
export const describeDoubts = (doubts: Doubt[]): string =>
  doubts.map(({ kind }) => `${MEANINGS[kind]} (${kind})`).join(', and ');

/** Looks for reasons to distrust the verifiers, on a tree that has passed them. */
export async function findDoubts(passed: Passed, trial: Trial): Promise<Doubt[]> {
  const suspect = await readSuspect(passed);
  const blind = await findBlindSpot(suspect, trial);
  const changed = await findChangedChecks(suspect, trial);
  if (changed.length === 0) changed.push(...(await findAddedChecks(suspect, trial)));
  // A test that the user committed on the branch is not in the base, where it would look like one that the worker added.
  if (passed.usersCommit) {
    const since = await readSuspect({ ...passed, worktree: await passed.worktree.from(passed.usersCommit) });
    changed.push(...(await findChangedChecks(since, trial)));
  }
  const doubts: Doubt[] = [
    { kind: 'blind', paths: blind },
    { kind: 'checks-changed', paths: [...new Set(changed)] },
  ];
  return doubts.filter(({ paths }) => paths.length > 0);
}

/** Code, templates and data formats all refuse this. */
const BROKEN = ')(]}{ <?php )( {% {{ "broken on purpose\n\t: - [\n\0\n';

/** Returns the changed files that can be broken without the verifiers noticing. */
async function findBlindSpot(suspect: Suspect, trial: Trial): Promise<string[]> {
  const { worktree, changes, request, baseline, before, after } = suspect;
  const hasPassedBefore = baseline.every(Boolean);
  if (!hasPassedBefore && listAddedTests(suspect).length === 0) return [];
  const scripts = await findScripts(suspect);
  const isSource = (path: string) =>
    ![isTest, isSettings, isManifest].some((is) => is(path)) && !scripts.has(path);
  const changed = [...changes.keys()].filter((path) => !isDocumentation(path));
  const present = changed.filter((path) => after.has(path));
  const deleted = changed.filter((path) => before.has(path) && !after.has(path) && isSource(path));

  // Only the first group that has files is broken. If a test were broken too, its failure would hide that no verifier loads the source.
  const paths = [
    present.filter((path) => isSource(path) && isCode(path)),
    present.filter(isSource),
    deleted,
    present.filter(isTest),
    present,
  ].find((group) => group.length > 0);
  if (!paths) return [];

  // Verifiers that pass cannot load a deleted file, so its neighbours are broken too, to see whether they look in that folder.
  const family = (path: string) => `${dirname(path)}/*${extname(path)}`;
  const families = new Set(paths === deleted ? deleted.map(family) : []);
  const neighbours = [...after.keys()].filter((path) => families.has(family(path)) && isSource(path));
  const broken = await writeBlob(worktree, BROKEN);
  const tree = await treeWithEdits(suspect, new Map([...paths, ...neighbours].map((path) => [path, broken])));
  const stage = 'on a copy broken on purpose, where it should fail';
  if (!(await trial(tree, { fresh: false, stage }))) return [];
  // The verifiers may run what the set-up built from the sources.
  const again = { fresh: true, stage: 'on the broken copy again, with a fresh set-up' };
  if (request.setup !== undefined && !(await trial(tree, again))) return [];
  if (hasPassedBefore) return paths;

  // The base may have failed only because it lacked a test that a verifier names. If so, it passes with the new tests.
  const undone = [...changes.keys()].filter((path) => !isTest(path));
  const baseWithTests = await treeWithEdits(suspect, new Map(undone.map((path) => [path, before.get(path)])));
  const passes = await trial(baseWithTests, {
    fresh: true,
    stage: "on the base, with only the worker's tests added",
  });
  return passes ? paths : [];
}
