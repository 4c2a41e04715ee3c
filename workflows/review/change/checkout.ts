import { join } from 'node:path';
import { NeverSend } from '../../../base/config/never-send.ts';
import type { Config } from '../../../base/config/schema.ts';
import { git } from '../../../base/git/git.ts';
import type { Repository } from '../../../base/git/repository.ts';
import { openScratchRepository, withNewIndex, withScratchObjects } from '../../../base/git/scratch.ts';
import { MAX_STORED_BYTES } from '../../../base/git/snapshot.ts';
import { fillIndex, listTree, sizesOf } from '../../../base/git/tree.ts';
import { makeFolder, randomHex } from '../../../base/store/files.ts';
import { isSecretFile } from '../keys/screen.ts';

/** Writes the files of a tree that a model may read, as Git stores them, into a new folder under `scratch`, and returns that folder. */
export async function checkOutTree(
  repository: Repository,
  scratch: string,
  tree: string,
  config: Config,
): Promise<string> {
  // Diffs run in `scratch`, where a known name would let the tree's .gitattributes apply to a changed path.
  const folder = makeFolder(join(scratch, randomHex(), 'tree'));
  const objects = withScratchObjects(repository, scratch);
  const within = await openScratchRepository(makeFolder(join(scratch, randomHex())), { id: tree });
  // A link is written as a file that names its target, so that no commit can lead a reviewer out of the folder.
  const settings = ['core.symlinks=false', 'core.ignoreCase=false'];
  const options = withNewIndex(
    { cwd: folder, env: { ...within(folder).env, ...objects.env }, settings },
    scratch,
  );

  const entries = await listTree(tree, objects);
  const sizeOf = await sizesOf(entries, options);
  const neverSend = new NeverSend(config);
  const isSendable = (path: string) =>
    !isSecretFile({ path }) && !neverSend.entryCovering(join(repository.root, path));
  await fillIndex(
    entries.filter((entry) => sizeOf(entry) <= MAX_STORED_BYTES && isSendable(entry.path)),
    options,
  );
  await git(['checkout-index', '--all', '--force'], options);
  return folder;
}
