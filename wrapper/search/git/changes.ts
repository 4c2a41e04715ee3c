import { writeFileSync } from 'node:fs';
import { hasCode } from '../../../base/errors.ts';
import type { Difference } from '../../../base/git/diff.ts';
import type { Entry } from '../../../base/git/tree.ts';
import { join, relative } from '../../../base/os/path.ts';
import { NEUTRAL_FOLDER } from '../../../base/os/paths.ts';
import { plural } from '../../../base/text.ts';
import { shown } from '../../workspace/files.ts';
import { nameable } from '../../workspace/status.ts';
import { PLAIN_DIFF, type Reader } from './reader.ts';
import type { GitRequest } from './request.ts';

/** The renames of so many files are traced at once. */
const BATCH = 100;

const namesOf = ({ path, formerPath = path }: Difference) => [path, formerPath];

/** Describes the files that differ. Git only names them, and the patch is made from masked copies in `scratch`. */
export async function* showChanges(
  reader: Reader,
  all: Difference[],
  { settings }: GitRequest,
  scratch: string,
): AsyncGenerator<string> {
  const { call, root } = reader;
  const pathOf = (name: string) => join(root, name);
  const spell = (name: string) => shown(relative(call.cwd, pathOf(name)));
  const named = await nameable(all.flatMap(namesOf).map(pathOf), call, root);
  const files = all.filter((file) => namesOf(file).every((name) => named.has(pathOf(name))));
  if (files.length < all.length)
    yield `(This leaves out ${plural(all.length - files.length, 'file')} that you may not read.)`;
  const wantsPatch = settings.has('patch') || !settings.has('list');
  let readable = new Set<string>();
  for (const [index, file] of files.entries()) {
    const { path, formerPath, kind } = file;
    yield formerPath ? `renamed ${spell(formerPath)} to ${spell(path)}` : `${kind} ${spell(path)}`;
    if (!wantsPatch) continue;
    if (index % BATCH === 0)
      readable = await reader.readable(files.slice(index, index + BATCH).flatMap(namesOf));
    if (namesOf(file).every((name) => readable.has(name)))
      yield* await patchOf(reader, file, settings, scratch);
    else
      yield '(Its lines are not shown, because it is not a file that you may read now, or was once private.)';
  }
}

async function patchOf(
  reader: Reader,
  { path, formerPath = path, kind, before, after }: Difference,
  settings: GitRequest['settings'],
  scratch: string,
): Promise<string[]> {
  if (kind === 'modified' && !(before && after)) return ['(It has a conflict, which a plain diff shows.)'];
  // Git gives a file in the working tree an id of zeros.
  const read = (name: string, entry?: Entry) =>
    entry ? reader.text(name, /^0+$/.test(entry.id) ? undefined : entry.id) : '';
  const [old, now] = await Promise.all([read(formerPath, before), read(path, after)]);
  if (old === undefined || now === undefined) return ['(It is binary, too large, or not stored here.)'];
  const mode = before && after && before.mode !== after.mode ? [`(Its mode is now ${after.mode}.)`] : [];
  const copies = [old, now].map((text, index) => {
    writeFileSync(join(scratch, String(index)), text);
    return join(scratch, String(index));
  });
  const flags = [`-U${settings.get('context') ?? 3}`, ...(settings.has('spaces') ? ['-w'] : [])];
  const output = await reader
    .git(['diff', '--no-index', '--text', ...PLAIN_DIFF, ...flags, '--', ...copies], { cwd: NEUTRAL_FOLDER })
    .catch((error) => (hasCode(error.cause, '1') ? (error.stdout as Buffer) : Promise.reject(error)));
  const lines = output.toString().split('\n').slice(0, -1);
  const start = lines.findIndex((line) => line.startsWith('@@'));
  return [
    ...mode,
    ...(start < 0 ? ['(No line differs, apart from any masked key or line end.)'] : lines.slice(start)),
  ];
}
