import { join } from 'node:path';
import { NeverSend } from '../../../base/config/never-send.ts';
import type { Config } from '../../../base/config/schema.ts';
import { git, listNames, toPath } from '../../../base/git/git.ts';
import type { Repository } from '../../../base/git/repository.ts';
import { makeFolder, randomHex } from '../../../base/store/files.ts';
import { isSecretFile } from '../keys/screen.ts';
import {
  fillIndexOld,
  MAX_READ_BYTES,
  OWN_INDEX,
  plainRepository,
  scratchObjects,
  sizesOfOld,
} from './scratch-git.ts';

/** Writes the files of a tree that a model may read, as Git stores them, into a new folder under `scratch`, and returns that folder. */
export async function checkOutTree(
  repository: Repository,
  scratch: string,
  tree: string,
  config: Config,
): Promise<string> {
  // Diffs run in `scratch`, where a known name would let the tree's .gitattributes apply to a changed path.
  const cwd = makeFolder(join(scratch, randomHex(), 'tree'));
  const objects = scratchObjects(repository, scratch);
  const listing = await listNames(['ls-tree', '-r', '-z', tree], { cwd: repository.root, env: objects });
  const entries = listing.map((line) => {
    const [mode = '', , id = ''] = line.split(/[ \t]/, 3);
    return { mode, id, name: line.slice(line.indexOf('\t') + 1) };
  });
  const plain = await plainRepository(scratch, tree);
  const options = { cwd, env: { ...plain.env, ...objects, GIT_WORK_TREE: cwd } };
  const sizeOf = await sizesOfOld(entries, options);
  const neverSend = new NeverSend(config);
  const isSendable = (name: string) =>
    !isSecretFile({ path: toPath(name) }) && !neverSend.entryCovering(join(repository.root, toPath(name)));
  await fillIndexOld(
    entries.filter((entry) => sizeOf(entry) <= MAX_READ_BYTES && isSendable(entry.name)),
    options,
  );
  // A link is written as a file that names its target, so that no commit can lead a reviewer out of the folder.
  await git([...OWN_INDEX, '-c', 'core.symlinks=false', 'checkout-index', '--all', '--force'], options);
  return cwd;
}
