import { readFileSync } from 'node:fs';
import { tryOr, UsageError } from '../../../base/errors.ts';
import { git, tryGit } from '../../../base/git/git.ts';
import {
  currentBranch,
  emptyTreeLike,
  type Repository,
  resolveCommit,
} from '../../../base/git/repository.ts';
import { join } from '../../../base/os/path.ts';
import { shellQuote, spellSteps } from '../../../base/os/shell.ts';

export interface Base {
  /** A commit, or the empty tree. */
  base: string;
  label: string;
  /** The commit at which the change ends, if there is one, and the branch that is checked out. */
  head?: string;
  branch: string;
  /** Whether the branch is its own base, which says nothing about the commits that it already has. */
  isOwnTip?: boolean;
}

/** On a local branch with one of these names, the change is what is not committed yet. */
export const MAIN_NAMES = ['main', 'master', 'trunk'];
const KNOWN_NAMES = [...MAIN_NAMES, 'develop', 'development', 'dev', 'mainline', 'default'];

/**
 * Finds where the change that ends at `tip` begins: the merge-base with `ref`, or else with the default branch. It refuses
 * to guess. With no `tip`, the change ends in the next commit, whose parents include those of a merge in progress.
 */
export async function findBase({ root: cwd, gitDir }: Repository, ref?: string, tip?: string): Promise<Base> {
  const [head, branch] = await Promise.all([resolveCommit(cwd, tip ?? 'HEAD'), currentBranch(cwd)]);
  const empty = head ? emptyTreeLike(head) : await git(['hash-object', '-t', 'tree', '--stdin'], { cwd });
  const at = { head, branch };
  if (ref === empty) return { ...at, base: empty, label: 'the start' };
  if (!head && ref === undefined) return { ...at, base: empty, label: 'the start (there is no commit yet)' };

  const usual = ref === undefined ? await findDefault(cwd, localNames(branch)) : undefined;
  const full = ref ?? usual?.name;
  if (full === undefined) {
    const isFirstCommit = !(await resolveCommit(cwd, `${head}^`)) && !(await isShallow(cwd));
    if (!head || !isFirstCommit) throw await noBase(cwd, 'the default branch is not known', empty);
    return { ...at, base: head, label: `${head.slice(0, 10)} (the only commit)`, isOwnTip: true };
  }
  const name = ref ?? full.replace(/^refs\/(heads|remotes)\//, '');
  const commit = usual?.commit ?? (await resolveCommit(cwd, full));
  if (!commit)
    throw new UsageError(
      `"${name}" is not a commit`,
      'Name the branch or commit that the change starts from, with --base.',
    );
  const merged = tip === undefined ? mergeHeads(gitDir) : [];
  const base =
    head && (commit === head ? head : await tryGit(['merge-base', commit, head, ...merged], { cwd }));
  if (!base) throw await noBase(cwd, `${name} and ${tip ?? 'HEAD'} have no commit in common`, empty);
  return {
    ...at,
    base,
    label: `${base.slice(0, 10)} (the merge-base with ${name})`,
    isOwnTip: ref === undefined && base === head && full.startsWith('refs/heads/'),
  };
}

/**
 * The full name and the commit of a remote's default branch, or else of the first local branch with one of `localNames`.
 * A branch's own upstream is never asked, since it would hide what was pushed.
 */
export async function findDefault(
  cwd: string,
  localNames: string[] = [],
): Promise<{ name: string; commit: string } | undefined> {
  const local = localNames.map((name) => `refs/heads/${name}`);
  const patterns = [...['HEAD', ...KNOWN_NAMES].map((name) => `refs/remotes/**/${name}`), ...local];
  const listing = await git(['for-each-ref', '--format=%(refname) %(objectname)', ...patterns], { cwd });
  const present = listing.split('\n').map((line) => {
    const [name = '', commit = ''] = line.split(' ');
    return { name, commit };
  });
  const hasOthers = present.some(({ name }) => /^refs\/remotes\/(?!origin\/)/.test(name));
  const remotes = ['origin', ...(hasOthers ? await configuredRemotes(cwd) : [])];
  return [
    ...remotes.map((remote) => `refs/remotes/${remote}/HEAD`),
    ...remotes.flatMap((remote) => KNOWN_NAMES.map((name) => `refs/remotes/${remote}/${name}`)),
    ...local,
  ].flatMap((ref) => present.filter(({ name }) => name === ref))[0];
}

const mergeHeads = (gitDir: string): string[] =>
  tryOr(() => readFileSync(join(gitDir, 'MERGE_HEAD'), 'utf8'), '').match(/^[\da-f]{40,64}$/gm) ?? [];

/** A branch such as `develop` is a base only for other branches. */
const localNames = (branch: string) =>
  branch === 'HEAD' || KNOWN_NAMES.some((name) => branch === `refs/heads/${name}`) ? MAIN_NAMES : KNOWN_NAMES;

const configuredRemotes = async (cwd: string) => (await git(['remote'], { cwd })).split('\n').filter(Boolean);
const isShallow = async (cwd: string) =>
  (await git(['rev-parse', '--is-shallow-repository'], { cwd })) === 'true';

async function noBase(cwd: string, why: string, empty: string): Promise<UsageError> {
  const remotes = await configuredRemotes(cwd);
  const remote = remotes.includes('origin') ? 'origin' : remotes[0];
  const shallow = await isShallow(cwd);
  const fetchFrom = (name: string) =>
    spellSteps([
      `git fetch ${shallow ? '--unshallow ' : ''}${shellQuote(name)} ${shellQuote(`+refs/heads/*:refs/remotes/${name}/*`)}`,
      `git remote set-head ${shellQuote(name)} --auto`,
    ]);
  return new UsageError(
    `${why}${shallow ? ' in this shallow clone' : ''}, so a review could miss commits`,
    (remote ? `Fetch the base with ${fetchFrom(remote)}, or name` : 'Name') +
      ' the branch or commit that the change starts from, with --base.' +
      ` To review everything from the start, give --base ${empty}.`,
  );
}
