import { UsageError } from '../../../base/errors.ts';
import { git, tryGit } from '../../../base/git/git.ts';
import { type Repository, resolveCommit } from '../../../base/git/repository.ts';
import { shellQuote } from '../../../base/os/shell.ts';

export interface Base {
  /** A commit, or the empty tree. */
  base: string;
  label: string;
  /** Whether the branch is its own base, which says nothing about the commits that it already has. */
  isOwnTip?: boolean;
}

/** On a local branch with one of these names, the change is what is not committed yet. */
const MAIN_NAMES = ['main', 'master', 'trunk'];
const KNOWN_NAMES = [...MAIN_NAMES, 'develop', 'development', 'dev', 'mainline', 'default'];

/** Finds where the change begins: the merge-base with `ref`, or else with the default branch. It refuses to guess. */
export async function findBase({ root: cwd }: Repository, ref?: string, tip = 'HEAD'): Promise<Base> {
  const [head, start] = await Promise.all([resolveCommit(cwd, tip), emptyTree(cwd)]);
  if (ref === start) return { base: start, label: 'the start' };
  if (!head && ref === undefined) return { base: start, label: 'the start (there is no commit yet)' };

  const current = await tryGit(['symbolic-ref', '--quiet', 'HEAD'], { cwd });
  const full = ref ?? (await remoteDefault(cwd)) ?? (await localDefault(cwd, current));
  if (full === undefined) {
    const isFirstCommit = !(await resolveCommit(cwd, `${head}^`)) && !(await isShallow(cwd));
    if (!head || !isFirstCommit) throw await noBase(cwd, 'the default branch is not known');
    return { base: head, label: `${head.slice(0, 10)} (the only commit)`, isOwnTip: true };
  }
  const name = ref ?? full.replace(/^refs\/(heads|remotes)\//, '');
  const commit = await resolveCommit(cwd, full);
  if (!commit)
    throw new UsageError(
      `"${name}" is not a commit`,
      'Name the branch or commit that the change starts from, with --base.',
    );
  const base = head && (await tryGit(['merge-base', commit, head], { cwd }));
  if (!base) throw await noBase(cwd, `${name} and ${tip} have no commit in common`);
  return {
    base,
    label: `${base.slice(0, 10)} (the merge-base with ${name})`,
    isOwnTip: ref === undefined && base === head && full.startsWith('refs/heads/'),
  };
}

export function emptyTree(cwd: string): Promise<string> {
  return git(['hash-object', '-t', 'tree', '--stdin'], { cwd });
}

/** The full name of a remote's default branch. A branch's own upstream is never asked, since it would hide what was pushed. */
export async function remoteDefault(cwd: string): Promise<string | undefined> {
  const remotes = await listRemotes(cwd);
  return firstPresent(cwd, [
    ...remotes.map((remote) => `refs/remotes/${remote}/HEAD`),
    ...remotes.flatMap((remote) => KNOWN_NAMES.map((name) => `refs/remotes/${remote}/${name}`)),
  ]);
}

/** A branch such as `develop` is a base only for other branches. */
function localDefault(cwd: string, current: string | undefined): Promise<string | undefined> {
  const isOnOther = current && !KNOWN_NAMES.some((name) => current === `refs/heads/${name}`);
  return firstPresent(
    cwd,
    (isOnOther ? KNOWN_NAMES : MAIN_NAMES).map((name) => `refs/heads/${name}`),
  );
}

async function firstPresent(cwd: string, refs: string[]): Promise<string | undefined> {
  const present = (await git(['for-each-ref', '--format=%(refname)', ...refs], { cwd })).split('\n');
  return refs.find((ref) => present.includes(ref));
}

const configuredRemotes = async (cwd: string) => (await git(['remote'], { cwd })).split('\n').filter(Boolean);
const listRemotes = async (cwd: string) => [...new Set(['origin', ...(await configuredRemotes(cwd))])];
const isShallow = async (cwd: string) =>
  (await git(['rev-parse', '--is-shallow-repository'], { cwd })) === 'true';

async function noBase(cwd: string, why: string): Promise<UsageError> {
  const remotes = await configuredRemotes(cwd);
  const remote = remotes.includes('origin') ? 'origin' : remotes[0];
  const shallow = await isShallow(cwd);
  const fetchFrom = (name: string) =>
    `git fetch ${shallow ? '--unshallow ' : ''}${shellQuote(name)} ${shellQuote(`+refs/heads/*:refs/remotes/${name}/*`)} && git remote set-head ${shellQuote(name)} --auto`;
  return new UsageError(
    `${why}${shallow ? ' in this shallow clone' : ''}, so a review could miss commits`,
    (remote ? `Fetch the base with \`${fetchFrom(remote)}\`, or name` : 'Name') +
      ' the branch or commit that the change starts from, with --base.' +
      ` To review everything from the start, give --base ${await emptyTree(cwd)}.`,
  );
}
