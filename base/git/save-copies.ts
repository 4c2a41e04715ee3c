import { constants, mkdirSync } from 'node:fs';
import { copyFile, lstat, readlink, symlink } from 'node:fs/promises';
import { hasCode } from '../errors.ts';
import { rmSync } from '../os/files.ts';
import { removeFolder } from '../os/folders.ts';
import { dirname } from '../os/path.ts';
import { copyCommand, shellQuote } from '../os/shell.ts';
import { makeKeptFolder } from '../store/kept.ts';
import { plural } from '../text.ts';
import { placeOf, stampOf } from './save-list.ts';

/**
 * Copies files that are too secret or too large for a commit. Asking which of them have changed removes the copies of
 * the others, so a call that harms none leaves nothing behind.
 */
export async function saveCopies(root: string, names: string[]) {
  const folder = makeKeptFolder();
  const stamps = new Map<string, string>();
  for (const name of names) {
    const [from, to, stamp] = [placeOf(root, name), placeOf(folder, name), stampOf(root, name)];
    try {
      const isLink = (await lstat(from)).isSymbolicLink();
      mkdirSync(placeOf(folder, dirname(name)), { recursive: true });
      // Where the disk can share blocks, a copy takes neither time nor space.
      await (isLink
        ? symlink(await readlink(from, 'buffer'), to)
        : copyFile(from, to, constants.COPYFILE_FICLONE));
      stamps.set(name, stamp);
    } catch (error) {
      // A running program may have removed a file of its own meanwhile.
      if (hasCode(error, 'ENOENT')) continue;
      removeFolder(folder);
      throw error;
    }
  }
  const command = `\`${copyCommand(folder, root).map(shellQuote).join(' ')}\``;
  return {
    ref: folder,
    advice: `Secret and large files are copied to ${folder}. To put them back, run ${command}.`,
    adviceOnChanged() {
      for (const [name, stamp] of stamps)
        if (stampOf(root, name) === stamp) {
          rmSync(placeOf(folder, name), { force: true });
          stamps.delete(name);
        }
      if (stamps.size > 0)
        return `This changed ${plural(stamps.size, 'secret or ignored file')}. Each was copied first; to put the copies back, run ${command}.`;
      removeFolder(folder);
      return '';
    },
  };
}
