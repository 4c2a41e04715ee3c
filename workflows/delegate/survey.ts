import { existsSync, lstatSync, readdirSync } from 'node:fs';

/** Maps each file to a mark, which changes whenever that file does. */
type Marks = Map<string, string>;

export interface Survey {
  /** Every file and link of a clone, ignored ones too, but nothing of Git's. */
  files: Marks;
  /** The Git files of repositories inside the clone. The clone's own are nobody's concern, since we never read them. */
  guarded: Marks;
}

/** Looks at a clone without letting Git read any file in it. */
export function survey(root: string): Survey {
  const found: Survey = { files: new Map(), guarded: new Map() };
  for (const { path, file } of walk(Buffer.from(root))) {
    const marks = path.toLowerCase().split('/').includes('.git') ? found.guarded : found.files;
    // Two names that are not UTF-8 may decode to the same key, so marks are appended and never replaced.
    marks.set(path, `${marks.get(path) ?? ''}${markOf(file)}\0`);
  }
  return found;
}

/** Links are listed, never followed. `file` is in bytes, since a name need not be UTF-8. */
function* walk(folder: Buffer, prefix = ''): Generator<{ path: string; file: Buffer }> {
  if (!existsSync(folder)) return;
  for (const entry of readdirSync(folder, { withFileTypes: true, encoding: 'buffer' })) {
    const path = prefix + entry.name;
    if (path === '.git') continue;
    const file = Buffer.concat([folder, Buffer.from('/'), entry.name]);
    if (entry.isDirectory()) yield* walk(file, `${path}/`);
    else yield { path, file };
  }
}

/** The mark includes the change time, because no program can set that back. */
function markOf(file: Buffer): string {
  const stats = lstatSync(file, { bigint: true, throwIfNoEntry: false });
  return stats ? `${stats.mode} ${stats.size} ${stats.ino} ${stats.mtimeNs} ${stats.ctimeNs}` : 'absent';
}
