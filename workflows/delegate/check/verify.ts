import { tryOr, UsageError } from '../../../base/errors.ts';
import { differing } from '../../../base/git/diff.ts';
import type { Repository } from '../../../base/git/repository.ts';
import { removeFolder } from '../../../base/os/folders.ts';
import { basename, join } from '../../../base/os/path.ts';
import { maskSecrets } from '../../../base/secrets/find.ts';
import { randomHex } from '../../../base/store/files.ts';
import { clip } from '../../../base/text.ts';
import { bookkeep, warn } from '../../../base/warnings.ts';
import { clonesPath, commitTree, makeClone } from '../clone/clone.ts';
import { removeClone } from '../clone/spare.ts';
import { findUncommittable, isStorable, type Survey, survey, tampering } from '../clone/survey.ts';
import type { Worktree } from '../clone/worktree.ts';
import type { DelegateRequest } from '../options.ts';
import type { Check, Doubt } from '../result.ts';
import type { Violation } from './claims.ts';
import { describeCheck, explainFailure, homeOf, type Place, runCommand, runVerifiers } from './commands.ts';
import { adviseInstall } from './install.ts';

/** What it takes to check a tree. */
export interface Checking extends Omit<Place, 'cwd' | 'stage'> {
  id: string;
  repository: Repository;
  base: string;
  branch: string;
  request: DelegateRequest;
  /** If given, a verifier may create only ignored files, and those for which this is true. */
  mayCreate?(path: string): boolean;
  /** Is shown the clone of the tree that is verified, before what its set-up did to tracked files is undone. If it says no, no verifier runs. */
  onSetUp?(clone: Worktree): Promise<boolean>;
}

export interface Verification {
  /** The verifiers' results, or the set-up's if that failed. */
  checks: Check[];
  /** What the verifiers changed that they should not have. */
  violations: Violation[];
  doubts: Doubt[];
  /** Names the grant that a failed command may have lacked. */
  advice?: string;
}

/** Gives the verifiers' results on another tree, or the set-up's if that fails. Without `fresh`, the set-up is not repeated, which is quicker. */
export type Trial = (tree: string, options: { fresh: boolean; stage: string }) => Promise<Check[]>;

/** The result of a verifier that is not run again, since it has passed on the same tree. */
export const passedEarlier = (command: string): Check => ({
  command: maskSecrets(command),
  passed: true,
  exit_code: 0,
  timed_out: false,
  output: '',
});

export const allPassed = (checks: Check[]): boolean =>
  checks.length > 0 && checks.every(({ passed }) => passed);

/** Whether each verifier passes on the base, and how the others fail. */
export const describeBase = (checks: Check[]) => ({
  baseline: checks.map(({ passed }) => passed),
  base_failures: checks.filter(({ passed }) => !passed),
});

export async function verifyBase(checking: Checking) {
  const { checks } = await verifyTree(checking, checking.base, 'the base');
  return describeBase(checks);
}

/**
 * Runs the set-up and the verifiers on a fresh clone of `tree`, which the progress calls `name`.
 * If they pass, `inspect` may try them on other trees.
 */
export async function verifyTree(
  checking: Checking,
  tree: string,
  name: string,
  inspect?: (trial: Trial) => Promise<Doubt[]>,
): Promise<Verification> {
  const verify = ({ root }: Worktree, stage: string) =>
    runVerifiers(checking.request.verify ?? [], { ...checking, cwd: root, stage });
  const roots: string[] = [];
  async function open(other: string, stage: string, onSetUp?: Checking['onSetUp']) {
    const opened = await setUpClone(checking, other, stage);
    roots.push(opened.worktree.root);
    if (opened.failure || checking.request.setup === undefined) return opened;
    if (onSetUp && !(await onSetUp(opened.worktree))) return { ...opened, isDropped: true };
    await opened.worktree.restore();
    return opened;
  }
  try {
    const firstStage = `on ${name}, in a fresh clone`;
    const first = await open(tree, firstStage, checking.onSetUp);
    if ('isDropped' in first) return { checks: [], violations: [], doubts: [] };
    const { worktree, failure } = first;
    const advise = (role: 'setup' | 'verifier', failed?: Check) =>
      failed && checking.boundary.missingGrant({ ...failed, role, cwd: worktree.root })?.advice;
    if (failure) return { checks: [failure], violations: [], doubts: [], advice: advise('setup', failure) };
    const before = survey(worktree.root, worktree.tracked);
    const checks = await verify(worktree, firstStage);
    const violations = await findVerifierChanges(worktree, before, checking.mayCreate);
    const failed = checks.find(({ passed }) => !passed);
    if (!inspect || failed || violations.length > 0)
      return { checks, violations, doubts: [], advice: advise('verifier', failed) };

    let current = tree;
    const trial: Trial = async (other, { fresh, stage }) => {
      if (fresh) {
        const opened = await open(other, stage);
        const results = opened.failure ? [opened.failure] : await verify(opened.worktree, stage);
        removeClone(opened.worktree.root);
        return results;
      }
      await worktree.switchTo(current, other);
      current = other;
      return verify(worktree, stage);
    };
    return { checks, violations, doubts: await inspect(trial) };
  } finally {
    await bookkeep('remove the clones that were tested', () => {
      for (const root of roots) removeClone(root);
      removeFolder(clonesPath(checking.id));
    });
  }
}

/** A fresh clone of a tree, after its set-up. `failure` is the set-up's result if it failed. `removeClone` removes it. */
export async function setUpClone(checking: Checking, tree: string, stage: string) {
  const { id, repository, base, branch, request } = checking;
  const commit = await commitTree(repository, tree, [base], 'The change under test\n');
  // Some builds take the project's name from its folder.
  const root = join(clonesPath(id), randomHex(), basename(repository.root));
  const worktree = await makeClone(root, repository, commit, branch);
  const place = { ...checking, cwd: root, stage };
  const check = request.setup === undefined ? undefined : await runCommand(request.setup, 'setup', place);
  return { worktree, failure: check?.passed ? undefined : check };
}

/** If the verifiers changed files that Git would see, then what they checked is not what is committed. */
async function findVerifierChanges(
  worktree: Worktree,
  before: Survey,
  mayCreate = (_: string) => true,
): Promise<Violation[]> {
  const after = survey(worktree.root, worktree.tracked);
  const nested = differing(before.guarded, after.guarded);
  const moved = [...(await worktree.modified()), ...differing(before.files, after.files)];
  const ignored = await worktree.ignored([...moved, ...nested]);
  const isUnexpected = (path: string) => !ignored.has(path) && !mayCreate(path);
  const strays = [
    ...tampering(nested.filter(isUnexpected)),
    ...findUncommittable(worktree, moved.filter(isUnexpected)),
  ];
  if (strays.length > 0) return strays;

  const visible = moved.filter(
    (path) => !ignored.has(path) && findUncommittable(worktree, [path]).length === 0,
  );
  if (visible.length === 0) return [];
  const isThere = (path: string) => tryOr(() => isStorable(join(worktree.root, path)), false);
  const [present, absent] = [visible.filter(isThere), visible.filter((path) => !isThere(path))];
  const changes = await worktree.changesTo(await worktree.treeWith(present, absent));
  return [...changes]
    .filter(([path, kind]) => kind !== 'created' || !mayCreate(path))
    .map(([path, kind]) => ({ path, problem: `was ${kind} by a verifier` }));
}

/** Runs the caller's set-up, then tries the verifiers, so that a broken verifier is found before any call. It returns their results. */
export async function prepareWorktree(worktree: Worktree, checking: Checking): Promise<Check[]> {
  const { setup, tidy, verify = [] } = checking.request;
  const place = { ...checking, cwd: worktree.root };
  const { boundary, cwd, signal } = place;
  const stage = "to set up the worker's clone";
  const prepared = setup === undefined ? undefined : await runCommand(setup, 'setup', { ...place, stage });
  if (prepared && !prepared.passed) {
    const grant = boundary.missingGrant({ ...prepared, role: 'setup', cwd });
    throw new UsageError(
      `--setup ${describeCheck(prepared)}: ${explainFailure(prepared)}`,
      (grant && `It may be that ${grant.reason}. ${grant.advice}`) ??
        'Correct the command. It runs in a fresh clone, which has no ignored files, such as node_modules or .env.',
    );
  }

  const checks = await runVerifiers(verify, { ...place, stage: 'on the base, before the worker starts' });
  signal?.throwIfAborted();
  for (const check of checks.filter(({ passed }) => !passed)) {
    const grant = boundary.missingGrant({ ...check, role: 'verifier', cwd });
    if (grant?.isSure)
      throw new UsageError(
        `the verifier \`${check.command}\` fails on the base: ${grant.reason}`,
        grant.advice,
      );
    if (boundary.couldNotStart(check, cwd))
      throw new UsageError(
        `the verifier \`${check.command}\` cannot start: ${explainFailure(check)}`,
        `${adviseInstall(cwd, setup)} ${grant?.advice ?? ''}`.trim(),
      );
  }

  // This is the last moment at which no code of the worker's has had this home.
  await boundary.keepCache(homeOf(cwd));

  // Tracked files are put back, or the verifiers would check files that differ from the commit's.
  const restored = await worktree.restore();
  if (restored.length > 0)
    warn(
      'files-restored',
      `--setup or --verify changed tracked files, which were put back: ${clip(maskSecrets(restored.join(', ')), 300)}`,
    );
  if (tidy !== undefined) {
    const tried = await runCommand(tidy, 'setup', { ...place, stage: 'on the base, to see that it starts' });
    if (boundary.couldNotStart(tried, cwd))
      throw new UsageError(`--tidy cannot start: ${explainFailure(tried)}`, adviseInstall(cwd, setup));
    await worktree.restore();
  }
  return checks;
}
