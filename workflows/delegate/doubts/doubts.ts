import type { Trial } from '../check/verify.ts';
import type { Doubt } from '../result.ts';
import type { Task } from '../task/task.ts';
import { findBlindSpots } from './blind.ts';
import { findChangedChecks, needsNewTests } from './checks.ts';
import { findDisarmed } from './disarmed.ts';
import { findSpecialCases } from './special-case.ts';
import { attemptsOn, type Passed, readSuspect, undo } from './suspect.ts';

const MEANINGS: Record<Doubt['kind'], string> = {
  blind: 'they may not exercise the changed files',
  'checks-changed': 'they depend on checks that the worker changed or added',
  disarmed: 'they still pass when the test is made to fail',
  'special-case': "the source treats the test's input specially",
};

/** Completes a sentence about the verifiers, such as "the verifiers passed, but ...". */
export const describeDoubts = (doubts: Doubt[]): string =>
  doubts.map(({ kind }) => `${MEANINGS[kind]} (${kind})`).join(', and ');

/** What a pass of the verifiers is worth. */
export type Worth = Pick<Task, 'doubts' | 'proof' | 'not_tried'>;

/** Looks for reasons to distrust the verifiers, on a tree that has passed them. */
export async function findDoubts(passed: Passed, trial: Trial): Promise<Worth> {
  const suspect = await readSuspect(passed);
  const { baseline, product, before, after } = suspect;
  const attempt = attemptsOn(suspect, trial);
  const changed = await findChangedChecks(suspect, attempt);
  // A test that the user committed on the branch is not in the base, where it would look like one that the worker added.
  if (passed.usersCommit) {
    const since = await readSuspect({ ...passed, worktree: await passed.worktree.from(passed.usersCommit) });
    changed.push(...(await findChangedChecks(since, attempt)));
  }

  // Unless a check of the base's was repaired, the worker's tests must fail without the rest of the change to prove it.
  const isRepaired = !baseline.every(Boolean) && changed.length === 0 && !needsNewTests(suspect);
  const hasNewChecks = [...suspect.changes.keys()].some((path) => after.has(path) && suspect.isCheck(path));
  const failWithoutFix = async (fresh: boolean) =>
    hasNewChecks && product.length > 0
      ? attempt(undo(suspect, product), "on the base, with only the worker's tests added", fresh)
      : [];
  let failures = isRepaired ? suspect.failures : await failWithoutFix(false);
  const sight = await findBlindSpots(suspect, attempt, isRepaired || failures.length > 0);
  if (sight.isBuilt && !isRepaired && failures.length === 0) failures = await failWithoutFix(true);
  const tried = { ...suspect, failures };

  const doubts: (Doubt | undefined)[] = [
    { kind: 'blind', paths: sight.blind.filter((path) => !changed.includes(path)) },
    { kind: 'checks-changed', paths: [...new Set(changed)] },
    await findDisarmed(tried, attempt, isRepaired ? before : after),
    await findSpecialCases(tried),
  ];
  return {
    doubts: doubts.flatMap((doubt) => (doubt?.paths.length ? [doubt] : [])),
    proof: isRepaired || failures.length > 0 ? 'fixed' : 'kept',
    not_tried: sight.notTried,
  };
}
