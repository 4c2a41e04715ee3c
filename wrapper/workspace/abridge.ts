import { writeFileSync } from 'node:fs';
import { join } from '../../base/os/path.ts';
import { bookkeep } from '../../base/warnings.ts';
import { folderOf, lineOf, SOURCE, shown } from './files.ts';
import type { RankedFile } from './rank.ts';

const MATCHES_HEADING =
  'Some of its files, relative to that root, with the best matches for the request first:\n';
/** The parts of the room that the two outlines may take. The matches get the rest. */
const SOURCE_SHARE = 0.38;
const OTHER_SHARE = 0.07;

/** One read by agy returns at most 800 lines or 46,080 bytes. The margin is for the line numbers that it may add. */
const PIECE_LINES = 790;
const PIECE_BYTES = 40_000;

interface Listed {
  path: string;
  isSource: boolean;
  /** The number of the piece that names the file, from 1. */
  piece: number;
}

interface Branch {
  folder: string;
  files: Listed[];
  /** Whether it stands for the folder's own files only, because its subfolders have lines of their own. */
  isOwn?: boolean;
}

/** Splitting a folder this small tells the model little. */
const FEW_FILES = 12;

/** The map of a workspace whose names do not all fit: the best matches, an outline, and the way to the full listing. */
export async function abridge(
  files: RankedFile[],
  maxBytes: number,
  scratch: () => string,
): Promise<{ text: string; listing?: string }> {
  const listed = arrange(files);
  const listing = await bookkeep("write the listing of the workspace's files", () => {
    const folder = scratch();
    writeListing(folder, listed);
    return folder;
  });
  const guide = listing ? guideTo(listing, files.length) : `\nIt has ${files.length} files in all.\n`;
  const room = maxBytes - Buffer.byteLength(MATCHES_HEADING + guide);
  if (room < 0) return { text: '' };

  const section = (heading: string, isSource: boolean, share: number) => {
    const part = listed.filter((file) => file.isSource === isSource);
    const outline = drawOutline(part, room * share - heading.length);
    return outline && heading + outline;
  };
  const outlines =
    section('\nFolders of source code:\n', true, SOURCE_SHARE) +
    section('\nFolders of tests, documents and the rest:\n', false, OTHER_SHARE);
  const matches = linesWithin(files, room - Buffer.byteLength(outlines));
  return { text: MATCHES_HEADING + matches + guide + outlines, listing: listing ?? undefined };
}

const guideTo = (listing: string, count: number) =>
  `\nAll ${count} files are listed in the folder ${JSON.stringify(listing)}, which you may read, in pieces named 1.txt, 2.txt and so on. ` +
  'Its index.txt says where each piece starts. Below, "lib/ 40 [2-3]" would mean that 2.txt and 3.txt name 40 files under lib/, ' +
  'and "lib/*" leaves out the subfolders.\n';

function linesWithin(files: RankedFile[], maxBytes: number): string {
  let text = '';
  let room = maxBytes;
  for (const { path } of files) {
    room -= Buffer.byteLength(lineOf(path));
    if (room < 0) break;
    text += lineOf(path);
  }
  return text;
}

/** Puts source before the rest, keeps each folder's files together, and cuts the result into pieces. */
function arrange(files: RankedFile[]): Listed[] {
  const inOrder = (isSource: boolean) => {
    const folders = new Map<string, string[]>();
    for (const { path, weight } of files)
      if ((weight === SOURCE) === isSource && !folders.get(folderOf(path))?.push(path))
        folders.set(folderOf(path), [path]);
    return [...folders.keys()].sort().flatMap((folder) => folders.get(folder)?.sort() ?? []);
  };
  const source = inOrder(true);
  let piece = { number: 1, lines: 0, bytes: 0 };
  return source.concat(inOrder(false)).map((path, index) => {
    const bytes = Buffer.byteLength(lineOf(path));
    if (piece.lines === PIECE_LINES || piece.bytes + bytes > PIECE_BYTES)
      piece = { number: piece.number + 1, lines: 0, bytes: 0 };
    piece.lines += 1;
    piece.bytes += bytes;
    return { path, isSource: index < source.length, piece: piece.number };
  });
}

/** Writes `1.txt`, `2.txt` and so on, and `index.txt`, which gives the first path of each. */
function writeListing(folder: string, files: Listed[]): void {
  const pieces: string[][] = [];
  for (const { path, piece } of files) {
    pieces[piece - 1] ??= [];
    pieces[piece - 1]?.push(lineOf(path));
  }
  for (const [index, lines] of pieces.entries())
    writeFileSync(join(folder, `${index + 1}.txt`), lines.join(''));
  const starts = pieces.map(([first], index) => `${index + 1}.txt starts at ${first}`);
  writeFileSync(join(folder, 'index.txt'), starts.join(''));
}

/** One line for each folder, within `maxBytes`. The fullest folders are split into their subfolders while there is room. */
function drawOutline(files: Listed[], maxBytes: number): string {
  const branches: Branch[] = files.length > 0 ? [{ folder: '', files }] : [];
  let room = maxBytes - bytesOf(branches);
  if (room < 0) return '';
  const waiting = [...branches];
  for (let branch = waiting.pop(); branch; branch = waiting.pop()) {
    const parts = split(branch);
    const cost = bytesOf(parts) - bytesOf([branch]);
    if (cost > room) continue;
    room -= cost;
    branches.splice(branches.indexOf(branch), 1, ...parts);
    waiting.push(...parts.filter((part) => !part.isOwn && part.files.length > FEW_FILES));
    waiting.sort((one, other) => one.files.length - other.files.length);
  }
  return branches.map(describe).join('');
}

function split({ folder, files }: Branch): Branch[] {
  const parts: Branch[] = [];
  for (const file of files) {
    const below = file.path.slice(0, file.path.indexOf('/', folder.length) + 1) || folder;
    const last = parts.at(-1);
    if (last?.folder === below) last.files.push(file);
    else parts.push({ folder: below, files: [file], isOwn: below === folder });
  }
  return parts;
}

function describe({ folder, files, isOwn }: Branch): string {
  const pieces = [...new Set([files[0]?.piece, files.at(-1)?.piece])].join('-');
  return `${shown(`${folder || './'}${isOwn ? '*' : ''}`)} ${files.length} [${pieces}]\n`;
}

const bytesOf = (branches: Branch[]) => Buffer.byteLength(branches.map(describe).join(''));
