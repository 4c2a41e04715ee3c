import { UsageError } from '../../../base/errors.ts';
import { git, tryGit } from '../../../base/git/git.ts';
import { emptyTreeLike, resolveCommit, resolveTree } from '../../../base/git/repository.ts';
import { findDefault } from '../change/base.ts';
import { type Checking, judge, needsNoReview, type ReceiptCheck, spellReview, type Target } from './judge.ts';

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
const isAbsent = (hash: string) => /^0+$/.test(hash);

/** Judges each ref that a push brings, whatever is checked out. Without `remote`, what any remote has counts as pushed. */
export async function checkPush(input: string, remote: string | undefined, checking: Checking) {
  const checks: ReceiptCheck[] = [];
  for (const update of parseUpdates(input)) {
    const target = await pushedTarget(update, remote, checking);
    if (!target) continue;
    const check = await judge(target, checking);
    checks.push({ ...check, reason: `${update.remoteRef}: ${check.reason}` });
  }
  return (
    checks.find(({ verdict }) => verdict === 'blocked') ??
    checks.find(({ verdict }) => verdict !== 'pass') ??
    checks[0] ??
    needsNoReview('the push brings no new commit')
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
  const name = await findDefault(cwd);
  const main = name && (await git(['rev-parse', '--symbolic-full-name', name], { cwd }));
  const usual = main && (await tryGit(['merge-base', main, commit], { cwd }));
  const forked = main && usual && usual !== commit && !isStale(main, update, remote) ? [usual] : [];
  const isSameAs = async (base: string) => (await resolveTree(cwd, base)) === tree;
  return {
    tree,
    isEmpty: (await Promise.all((parents.length > 0 ? parents : [empty]).map(isSameAs))).includes(true),
    async isCoveredFrom(base) {
      if (base === empty) return true;
      const from = await resolveCommit(cwd, base);
      return !!from && (await commitsBeyond(cwd, from, [...published, ...forked], '-1')).length === 0;
    },
    async command() {
      const base = forked[0] && !(await isSameAs(forked[0])) ? forked[0] : (parents[0] ?? empty);
      // A name, unlike a hash, still means the right commit after a fix.
      const tip = (await resolveCommit(cwd, update.localRef)) === commit ? update.localRef : commit;
      return spellReview(['--range', `${base}..${tip}`], base, tree, checking);
    },
  } satisfies Target;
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
