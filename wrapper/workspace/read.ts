import { closeSync, constants, openSync, readSync, realpathSync } from 'node:fs';
import { folderOf } from './names.ts';

const MAX_FILE_BYTES = 256 << 10;
/** A link is not followed, and a pipe is not waited for. */
const FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

/** Makes a function that reads the start of a text file in `cwd`, which is a real path. Anything else reads as empty. */
export function readerOf(cwd: string): (path: string) => string {
  const buffer = Buffer.allocUnsafe(MAX_FILE_BYTES);
  const realFolders = new Set<string>();
  return (path) => {
    const file = `${cwd}/${path}`;
    const folder = folderOf(file);
    let descriptor: number | undefined;
    try {
      // A folder may have been replaced by a link since it was listed.
      if (!realFolders.has(folder) && `${realpathSync.native(folder)}/` !== folder) return '';
      realFolders.add(folder);
      descriptor = openSync(file, FLAGS);
      const text = buffer.toString('utf8', 0, readSync(descriptor, buffer, 0, buffer.length, 0));
      return text.includes('\0') ? '' : text;
    } catch {
      return '';
    } finally {
      if (descriptor !== undefined) closeSync(descriptor);
    }
  };
}
