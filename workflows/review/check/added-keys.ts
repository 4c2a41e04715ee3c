import { git } from '../../../base/git/git.ts';
import { emptyTreeLike, type Repository } from '../../../base/git/repository.ts';
import { compare } from '../change/compare.ts';
import { keyFindings } from '../keys/added-keys.ts';
import { type AddedKey, maskSection } from '../keys/mask.ts';
import { keysInFiles } from '../keys/search.ts';
import type { Receipt } from '../receipts.ts';
import type { Finding } from '../result.ts';

interface Searching {
  repository: Repository;
  scratch: string;
}

export type CommittedKey = AddedKey & { commit: string };

const COMMITS_AT_ONCE = 4;
const MESSAGE = 'the commit message';

/** The keys that `tree` has and `base` lacks. */
export async function keysBetween(base: string, tree: string, { repository, scratch }: Searching) {
  const comparison = await compare(repository, scratch, base, tree);
  return keysInFiles(comparison.files, comparison, repository.root);
}

/** The blocking keys that any commit adds between the `known` commits and `tip`, even if a later one removes them. */
export async function keysInCommits(
  tip: string,
  known: string[],
  searching: Searching,
): Promise<CommittedKey[]> {
  const empty = emptyTreeLike(tip);
  const input = [tip, ...known.filter((ref) => ref !== empty).map((ref) => `^${ref}`), ''].join('\n');
  const cwd = searching.repository.root;
  const listing = await git(['rev-list', '--reverse', '--parents', '--stdin'], { cwd, input });
  const lines = listing.split('\n').filter(Boolean);

  async function keysOf(line: string): Promise<CommittedKey[]> {
    const [commit = '', first = empty, ...merged] = line.split(' ');
    let keys = (await keysBetween(first, commit, searching)).filter(({ blocks }) => blocks);
    // A merge adds only what none of its parents had.
    for (const parent of merged) {
      const others = keys.length > 0 ? await keysBetween(parent, commit, searching) : [];
      keys = keys.filter((key) => others.some(({ file, value }) => file === key.file && value === key.value));
    }
    return keys.map((key) => ({ ...key, commit }));
  }
  const found: CommittedKey[][] = [];
  while (lines.length > 0) found.push(...(await Promise.all(lines.splice(0, COMMITS_AT_ONCE).map(keysOf))));
  return [...found.flat(), ...(await keysInMessages({ cwd, input }))];
}

async function keysInMessages(options: { cwd: string; input: string }): Promise<CommittedKey[]> {
  const listing = await git(['rev-list', '--reverse', '--format=%B%x00', '--stdin'], options);
  return [...listing.matchAll(/commit ([\da-f]+)\n([^\0]*)/g)].flatMap(([, commit = '', text = '']) =>
    maskSection({ path: MESSAGE, text }, true)
      .keys.filter(({ blocks }) => blocks)
      .map((key) => ({ ...key, commit })),
  );
}

/**
 * A finding for each key, with the id and the waiver that it would have in the final files. It is about a commit and
 * not about the reviewed tree, so it ends when the commit is rewritten.
 */
export async function committedKeyFindings(keys: CommittedKey[], receipts: Receipt[]): Promise<Finding[]> {
  return (await keyFindings(keys, null, receipts)).map((finding) => {
    const key = keys.find(({ file, line }) => file === finding.file && line === finding.line);
    const summary = `Commit ${key?.commit.slice(0, 10)} adds ${key?.kind}. Rewrite that commit without it, and revoke it if it was ever shared.`;
    const reports = finding.reports.map((report) => ({ ...report, summary }));
    return { ...finding, summary, reports, commit: key?.commit };
  });
}
