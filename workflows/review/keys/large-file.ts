import { createReadStream } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';
import { readAsText } from '../../../base/git/bytes.ts';
import { type GitOptions, gitStream, tryGit } from '../../../base/git/git.ts';
import { isSubmodule } from '../../../base/git/tree.ts';
import { join } from '../../../base/os/path.ts';
import { findSecrets, maskSecrets, merge } from '../../../base/secrets/find.ts';
import type { ChangedFile } from '../change/compare.ts';
import { findKeyBodies } from './armour.ts';
import type { AddedKey } from './mask.ts';
import { isSecretFile } from './screen.ts';

const WINDOW = 1 << 20;
/** A window is searched with this much of the text on each side, which is more than any key takes. */
const MARGIN = 32 << 10;

/** The keys that a file of any size holds, and did not hold before. It is read piece by piece. */
export async function keysInLargeFile(file: ChangedFile, root: string, options: GitOptions) {
  const { before, after, path } = file;
  if (!after || isSubmodule(after) || before?.id === after.id) return [];
  const blob = (id: string) => gitStream(['cat-file', 'blob', id], options);
  // A snapshot only hashes a large file of the working tree.
  const isStored = (await tryGit(['cat-file', '-e', after.id], options)) !== undefined;
  const keys = await search(isStored ? blob(after.id) : createReadStream(join(root, path)), file);
  if (keys.size > 0 && before && !isSubmodule(before))
    for (const value of (await search(blob(before.id), file)).keys()) keys.delete(value);
  return [...keys.values()];
}

async function search(bytes: AsyncIterable<Buffer>, file: ChangedFile): Promise<Map<string, AddedKey>> {
  const keys = new Map<string, AddedKey>();
  const [name, isSecret] = [maskSecrets(file.path), isSecretFile(file)];
  let text = '';
  /** Everything before `at` has been searched, and `line` is the line there. */
  let [at, line] = [0, 1];
  function moveTo(place: number) {
    line += text.slice(at, place).split('\n').length - 1;
    at = place;
  }
  function searchUpTo(limit: number) {
    const found = merge([...findSecrets(text, file.path), ...findKeyBodies(text, false)]);
    for (const { kind, start, end, hasKeyShape } of found) {
      if (start < at || start >= limit) continue;
      moveTo(start);
      const value = text.slice(start, end).replace(/\s/g, '');
      if (!keys.has(value))
        keys.set(value, { file: name, line, kind, value, blocks: hasKeyShape || isSecret });
    }
    moveTo(limit);
  }
  for await (const piece of decode(bytes)) {
    text += piece;
    if (text.length < WINDOW) continue;
    searchUpTo(text.length - MARGIN);
    [text, at] = [text.slice(-2 * MARGIN), MARGIN];
  }
  searchUpTo(text.length);
  return keys;
}

/** The first bytes say whether a file is text. Keys are ASCII, so wide text only has to lose its NULs. */
async function* decode(bytes: AsyncIterable<Buffer>): AsyncGenerator<string> {
  const utf8 = new StringDecoder();
  let form: ReturnType<typeof readAsText>;
  for await (const chunk of bytes) {
    // One of these two cuts goes through no character.
    const startOf = (less: number) => readAsText(chunk.subarray(0, (chunk.length & ~3) - less));
    form ??= startOf(0) ?? startOf(2);
    if (!form) return;
    yield form.encoding ? chunk.toString('latin1').replaceAll('\0', '') : utf8.write(chunk);
  }
}
