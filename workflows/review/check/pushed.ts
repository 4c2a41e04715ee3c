import { UsageError } from '../../../base/errors.ts';
import { git, tryGit } from '../../../base/git/git.ts';
import { emptyTreeLike, resolveCommit, resolveTree } from '../../../base/git/repository.ts';
import { checksFirst, starvesLfs } from '../../../base/os/scripts.ts';
import { plural, printable } from '../../../base/text.ts';
import { findDefault } from '../change/base.ts';
import { committedKeyFindings, keysInCommits } from './added-keys.ts';
import { findHook } from './hook-file.ts';
import {
  type Checking,
  judge,
  needsNoReview,
  outcome,
  type ReceiptCheck,
  receiptsWithWaivers,
  spellReview,
  type Target,
} from './judge.ts';

/** A ref's final files, with its last commit and the commits that are public already. */
interface Pushed extends Target {
  commit: string;
  known: string[];
}

/** One line of what Git gives a pre-push hook. */
interface Update {
  localRef: string;
  local: string;
  remoteRef: string;
  old: string;
}

const HASH = '[\\da-f]{40}|[\\da-f]{64}';
const LINE = new RegExp(`^(?<localRef>.+) (?<local>${HASH}) (?<remoteRef>\\S+) (?<old>${HASH})$`);
const ADVICE = 'Run it from a pre-push hook, which `agy-dispatch hook install pre-push` writes.';
const MEND_HOOK = 'Run `agy-dispatch hook install pre-push`, which says how the hook must start.';
const isAbsent = (hash: string) => /^0+$/.test(hash);

/** Judges each ref that a push brings, whatever is checked out. Without `remote`, what any remote has counts as pushed. */
export async function checkPush(input: string, remote: string | undefined, checking: Checking) {
  const updates = parseUpdates(input);
  const hook = (await findHook(checking.repository, 'pre-push').catch(() => undefined))?.text ?? '';
  if (starvesLfs(hook))
    return outcome('inconclusive', 'the hook leaves Git LFS no input, so it would upload nothing', MEND_HOOK);
  // Git gives no input when it has nothing to push, but neither is any left once another program has read it.
  if (updates.length === 0 && !checksFirst(hook) && (await hasUnpushed(checking.repository.root, remote)))
    return outcome(
      'inconclusive',
      'stdin names nothing that is pushed, and another program in the hook may have read it',
      MEND_HOOK,
    );

  const checks: ReceiptCheck[] = [];
  for (const update of updates) {
    const target = await pushedTarget(update, remote, checking);
    if (!target) continue;
    const check = await judgeCommits(target, checking);
    checks.push({ ...check, reason: `${update.remoteRef}: ${check.reason}` });
  }
  return (
    checks.find(({ verdict }) => verdict === 'blocked') ??
    checks.find(({ verdict }) => verdict !== 'pass') ??
    checks[0] ??
    needsNoReview('the push brings no new commit')
  );
}

async function hasUnpushed(cwd: string, remote: string | undefined): Promise<boolean> {
  const published = remote === undefined ? '--remotes' : `--remotes=${remote}`;
  return (await git(['rev-list', '-1', '--all', '--not', published], { cwd })) !== '';
}

/** A push publishes every commit, so a key blocks it even if the final files are free of it. */
async function judgeCommits(target: Pushed, checking: Checking): Promise<ReceiptCheck> {
  const check = await judge(target, checking);
  if (check.verdict !== 'pass') return check;
  const keys = await keysInCommits(target.commit, target.known, checking);
  if (keys.length === 0) return check;
  const findings = await committedKeyFindings(keys, receiptsWithWaivers(target.tree, checking));
  const open = findings.filter(({ waived }) => !waived);
  const [first] = open;
  if (!first) return check;
  return outcome(
    'blocked',
    `the commits add ${plural(open.length, 'key')} that nobody has waived, the first to ${printable(first.file)} in ${first.commit?.slice(0, 10)}`,
    `Rewrite the commits without each key, for example by squashing them, and push again. To keep a harmless key, run \`${await target.command()}\`, and then waive its finding.`,
  );
}

function parseUpdates(input: string): Update[] {
  return input.split('\n').flatMap((line, index) => {
    if (line.trim() === '') return [];
    const { localRef, local, remoteRef, old } = LINE.exec(line.trim())?.groups ?? {};
    if (localRef && local && remoteRef && old) return [{ localRef, local, remoteRef, old }];
    throw new UsageError(`line ${index + 1} on stdin is not "LOCAL_REF HASH REMOTE_REF HASH"`, ADVICE);
  });
}

/** Returns undefined for a ref that brings no new commit. */
async function pushedTarget(update: Update, remote: string | undefined, checking: Checking) {
  if (isAbsent(update.local)) return undefined;
  const cwd = checking.repository.root;
  if ((await tryGit(['cat-file', '-e', update.local], { cwd })) === undefined)
    throw new UsageError(`${update.local} is not in this repository`, ADVICE);
  const commit = await resolveCommit(cwd, update.local);
  if (!commit) return undefined;

  const published = await publishedTips(cwd, update, remote);
  const fresh = await commitsBeyond(cwd, commit, published, '--boundary');
  if (fresh.length === 0) return undefined;
  const parents = fresh.filter((line) => line.startsWith('-')).map((line) => line.slice(1));
  const tree = await git(['rev-parse', `${commit}^{tree}`], { cwd });
  const empty = emptyTreeLike(tree);
  // The usual base counts when another remote holds it, as for a fork. A local branch may hold commits that nobody has seen.
  const name = (await findDefault(cwd))?.name;
  const main = name && (await git(['rev-parse', '--symbolic-full-name', name], { cwd }));
  const usual = main && (await tryGit(['merge-base', main, commit], { cwd }));
  const forked = main && usual && usual !== commit && !isStale(main, update, remote) ? [usual] : [];
  const isSameAs = async (base: string) => (await resolveTree(cwd, base)) === tree;
  const base = forked[0] && !(await isSameAs(forked[0])) ? forked[0] : (parents[0] ?? empty);
  return {
    tree,
    base,
    commit,
    known: [...published, ...forked],
    isEmpty: (await Promise.all((parents.length > 0 ? parents : [empty]).map(isSameAs))).includes(true),
    async isCoveredFrom(base) {
      if (base === empty) return true;
      const from = await resolveCommit(cwd, base);
      return !!from && (await commitsBeyond(cwd, from, [...published, ...forked], '-1')).length === 0;
    },
    async command() {
      // A name, unlike a hash, still means the right commit after a fix.
      const tip = (await resolveCommit(cwd, update.localRef)) === commit ? update.localRef : commit;
      return spellReview(['--range', `${base}..${tip}`], base, tree, checking);
    },
  } satisfies Pushed;
}

/** The commits that the remote is known to have. */
async function publishedTips(cwd: string, update: Update, remote?: string): Promise<string[]> {
  const listing = await git(['for-each-ref', '--format=%(refname) %(symref)', 'refs/remotes'], { cwd });
  const prefix = remote === undefined ? 'refs/remotes/' : `refs/remotes/${remote}/`;
  const tracked = listing
    .split('\n')
    .map((line) => line.split(' '))
    .flatMap(([ref = '', link]) =>
      ref.startsWith(prefix) && !link && !isStale(ref, update, remote) ? [ref] : [],
    );
  const old = isAbsent(update.old) ? undefined : await resolveCommit(cwd, update.old);
  return old ? [old, ...tracked] : tracked;
}

/** Git says that the remote lacks this branch, so our copy of it is out of date. */
function isStale(ref: string, { remoteRef, old }: Update, remote = 'origin'): boolean {
  return isAbsent(old) && ref === remoteRef.replace('refs/heads/', () => `refs/remotes/${remote}/`);
}

async function commitsBeyond(cwd: string, tip: string, known: string[], flag: string): Promise<string[]> {
  const input = [tip, ...known.map((ref) => `^${ref}`), ''].join('\n');
  return (await git(['rev-list', flag, '--stdin'], { cwd, input })).split('\n').filter(Boolean);
}
