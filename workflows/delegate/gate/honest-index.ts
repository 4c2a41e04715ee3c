import { existsSync, lstatSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { tryOr } from '../../../base/errors.ts';
import { git, gitBytes, tryGit } from '../../../base/git/git.ts';
import { GIT_SEES_CHANGE_TIMES } from '../../../base/os/disk.ts';
import { dirname, join, resolve } from '../../../base/os/path.ts';

/** Runs Git on a repository so that neither its index nor its settings can hide a change. */
export type HonestGit = (args: string[], env?: NodeJS.ProcessEnv) => Promise<Buffer>;

const SETTINGS = [
  'core.ignoreStat=false',
  'core.trustctime=true',
  'core.checkStat=default',
  'core.splitIndex=false',
  'core.untrackedCache=false',
  'core.useReplaceRefs=false',
  'diff.autoRefreshIndex=true',
];

/** An entry of `ls-files -v --stage --debug -z`: its tag, what `--index-info` reads, its path and its change time. */
const ENTRY = /(\w) (\d+ \w+ \d\t([^\0]*)\0) {2}ctime: (\d+).*\n(?: {2}.*\n)*/g;

/** An entry of the index that does not vouch for its file. */
interface Doubted {
  entry: string;
  path: string;
  isSkipped: boolean;
}

/**
 * Returns a function that opens the repository as it then is. Git works on a copy of the index, in which it has to read
 * each file that is marked as unchanged or is newer than `base`.
 */
export function honestOpener(cwd: string, base: string, makeScratch: (parent?: string) => string) {
  let last: { bytes: Buffer; doubted: Doubted[] } | undefined;

  return async (): Promise<HonestGit> => {
    const [places, sparse, scoped, firstListing] = await Promise.all([
      git(['rev-parse', '--show-cdup', '--git-path', 'index'], { cwd }),
      tryGit(['config', '--type=bool', 'core.sparseCheckout'], { cwd }),
      git(['config', '--list', '-z', '--show-scope'], { cwd }),
      last ? undefined : findDoubted(cwd, base),
    ]);
    const [up = '', ...rest] = places.split('\n');
    const index = resolve(cwd, rest.join('\n'));
    const copy = join(makeScratch(), 'index');
    const bytes = existsSync(index) ? readFileSync(index) : Buffer.of();
    if (bytes.length > 0) writeFileSync(copy, bytes);
    // Listing a large index is slow, so it is listed again only if it may have changed.
    const known = last?.bytes.equals(bytes) && !isSplit(index) ? last.doubted : firstListing;
    last = { bytes, doubted: known ?? (await findDoubted(cwd, base)) };

    // What the caller sets in the environment is not the worker's doing, so it stays in force.
    const isOpen = (setting: string) =>
      !scoped.includes(`\0command\0${setting.replace(/=.*/, '').toLowerCase()}\n`);
    const settings = [...SETTINGS, ...probeDisk(dirname(index), makeScratch)]
      .filter(isOpen)
      .flatMap((setting) => ['-c', setting]);
    const run = (args: string[], env?: NodeJS.ProcessEnv, input?: Buffer) =>
      gitBytes(['--no-replace-objects', ...settings, ...args], {
        cwd,
        input,
        env: { ...env, GIT_INDEX_FILE: copy },
      });

    const root = Buffer.from(`${resolve(cwd, up)}/`);
    const isPresent = (path: string) =>
      tryOr(() => !!lstatSync(Buffer.concat([root, Buffer.from(path, 'latin1')])), false);
    const entries = last.doubted
      .filter(({ path, isSkipped }) => !(sparse === 'true' && isSkipped) || isPresent(path))
      .map(({ entry }) => entry);
    // An entry that is written anew has no marks and no times.
    if (entries.length > 0)
      await run(['update-index', '-z', '--index-info'], {}, Buffer.from(entries.join(''), 'latin1'));
    return run;
  };
}

/** The work began after `base` was committed, and no program can set a file's change time back, so older files need no reading. */
async function findDoubted(cwd: string, base: string): Promise<Doubted[]> {
  const [committed, listing] = await Promise.all([
    git(['--no-replace-objects', 'cat-file', 'commit', base], { cwd }),
    gitBytes(['ls-files', '-v', '--stage', '--debug', '-z', '--full-name', ':/'], { cwd }),
  ]);
  // A date that is missing or lies ahead vouches for no file.
  const date = Number(/^committer .* (\d+) \S+$/m.exec(committed)?.[1]);
  const since = GIT_SEES_CHANGE_TIMES && date <= Date.now() / 1000 ? date : 0;
  const doubted: Doubted[] = [];
  for (const [, tag, entry = '', path = '', changed] of listing.toString('latin1').matchAll(ENTRY)) {
    if (tag !== 'H' || Number(changed) >= since)
      doubted.push({ entry, path, isSkipped: tag?.toUpperCase() === 'S' });
  }
  return doubted;
}

/** A split index keeps most of its entries in a second file. */
const isSplit = (index: string) =>
  readdirSync(dirname(index)).some((name) => name.startsWith('sharedindex.'));

/** A repository may claim that its disk ignores case or keeps no modes. Such a claim holds only if the disk agrees. */
function probeDisk(gitDir: string, makeScratch: (parent?: string) => string): string[] {
  const strictest = ['core.fileMode=true', 'core.ignoreCase=false'];
  return tryOr(() => {
    const folder = makeScratch(gitDir);
    writeFileSync(join(folder, 'probe'), '', { mode: 0o700 });
    writeFileSync(join(folder, 'plain'), '', { mode: 0o600 });
    const runs = (name: string) => (statSync(join(folder, name)).mode & 0o100) > 0;
    return [
      `core.fileMode=${runs('probe') && !runs('plain')}`,
      `core.ignoreCase=${existsSync(join(folder, 'PROBE'))}`,
    ];
  }, strictest);
}
