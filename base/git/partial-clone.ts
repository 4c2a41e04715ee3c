import { entriesOf } from '../os/folders.ts';
import { join } from '../os/path.ts';
import { diffTrees } from './diff.ts';
import { git, tryGit } from './git.ts';
import type { Repository } from './repository.ts';
import { listTree } from './tree.ts';

const FETCH_TIMEOUT_MS = 600_000;
/** With these flags a fetch adds objects, and moves no ref. */
const OBJECTS_ONLY = [
  '--no-write-fetch-head',
  '--refmap=',
  '--no-tags',
  '--no-prune',
  '--no-recurse-submodules',
  '--no-auto-gc',
];

/** Fetches refs or objects by their ids. With `isFiltered`, no file comes along unless it is named. */
export async function fetchObjects(cwd: string, remote: string, wanted: string[], isFiltered = false) {
  const filter = isFiltered ? ['--filter=blob:none'] : [];
  await git(['fetch', '--quiet', ...OBJECTS_ONLY, ...filter, '--stdin', '--', remote], {
    cwd,
    input: wanted.map((name) => `${name}\n`).join(''),
    env: { GIT_TERMINAL_PROMPT: '0' },
    settings: isFiltered ? ['fetch.negotiationAlgorithm=noop'] : [],
    timeoutMs: FETCH_TIMEOUT_MS,
  });
}

/**
 * In a partial clone, fetches both sides of every changed file at once, with the files of `base` above them that
 * `isAlsoRead` picks. Git would fetch them one by one, into a scratch folder that the next command no longer has.
 */
export async function fetchChangedFiles(
  { root: cwd, commonDir }: Repository,
  scratch: string,
  { base, head, tree }: { base: string; head?: string; tree: string },
  isAlsoRead: (path: string) => boolean,
): Promise<void> {
  if (!entriesOf(join(commonDir, 'objects/pack')).some(({ name }) => name.endsWith('.promisor'))) return;
  const options = {
    cwd,
    env: { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(scratch, 'objects')) },
  };
  const changed = await diffTrees(base, tree, options);
  const isAbove = (path: string) => {
    const folder = path.slice(0, path.lastIndexOf('/') + 1);
    return changed.some((file) => file.path.startsWith(folder));
  };
  const needed = [
    ...changed.flatMap(({ before, after }) => [before, after]),
    ...(await listTree(base, options)).filter(({ path }) => isAlsoRead(path) && isAbove(path)),
  ];
  // Only what a commit holds can be on the server.
  const trees = [base, head ?? base].map((commit) => `${commit}^{tree}`);
  const listing = await git(['rev-list', '--objects', '--quiet', '--missing=print', ...trees, '--'], options);
  const missing = new Set(listing.split('\n'));
  const wanted = needed.flatMap((entry) => (entry && missing.has(`?${entry.id}`) ? [entry.id] : []));
  if (wanted.length === 0) return;
  const keys = '^(remote\\..*\\.promisor|extensions\\.partialclone)$';
  const settings = (await tryGit(['config', '--get-regexp', keys], { cwd })) ?? '';
  const remote = /^remote\.(.+)\.promisor true$|^extensions\.partialclone (.+)$/m.exec(settings);
  if (remote) await fetchObjects(cwd, remote[1] ?? remote[2] ?? '', [...new Set(wanted)], true);
}
