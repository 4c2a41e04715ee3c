import { cpSync, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { inflateSync } from 'node:zlib';
import { tryOr } from '../../../base/errors.ts';
import { toName } from '../../../base/git/git.ts';
import type { Section } from '../../../base/git/patch.ts';
import type { Repository } from '../../../base/git/repository.ts';
import { type Entry, isSubmodule } from '../../../base/git/tree.ts';
import { rmSync } from '../../../base/os/files.ts';
import { join } from '../../../base/os/path.ts';
import { MASK, maskSecrets } from '../../../base/secrets/find.ts';
import { DAY_MS } from '../../../base/store/files.ts';
import type { Change } from '../change/change.ts';
import type { ChangedFile } from '../change/compare.ts';
import { isSecretFile } from '../keys/screen.ts';
import type { Receipt } from '../receipts.ts';

/** A file as a review showed it. Each side is a mode and an object's id. */
export type Version = NonNullable<Receipt['versions']>[number];

const KEPT_MS = 14 * DAY_MS;

const spell = (entry?: Entry) => entry && `${entry.mode} ${entry.id}`;
const storeOf = ({ commonDir }: Repository) => join(commonDir, 'agy-dispatch', 'reviewed');
const looseFile = (scratch: string, id: string) => join(scratch, 'objects', id.slice(0, 2), id.slice(2));

export function entryOf(path: string, side: string): Entry {
  const [mode = '', id = ''] = side.split(' ');
  return { mode, id, name: toName(path) };
}

/**
 * The versions of the files that are sent. A secret file has none, since its id would let somebody test a guess, and
 * a submodule has none, since its id says nothing of uncommitted edits. A file is `masked` if it was not sent as it is.
 */
export function versionsOf({ comparison, sections }: Change, sent: Section[]): Version[] | undefined {
  const texts = new Map(sent.map(({ path, text }) => [path, text]));
  const reshaped = new Set(sections.filter(({ form }) => form).map(({ path }) => path));
  const isNamedExactly = ({ path, before, after }: ChangedFile) => (after ?? before)?.name === toName(path);
  return comparison?.files
    .filter((file) => texts.has(file.path) && !isSecretFile(file) && isNamedExactly(file))
    .filter(({ before, after }) => !isSubmodule(before) && !isSubmodule(after))
    .map(({ path, formerPath, before, after }) => ({
      path,
      from: formerPath && maskSecrets(formerPath),
      before: spell(before),
      after: spell(after),
      masked: reshaped.has(path) || texts.get(path)?.includes(MASK) || undefined,
    }));
}

/** Keeps the reviewed content that Git does not have, so that a further round can compare with it. No secret is kept. */
export function keepVersions({ repository, comparison }: Change, versions: Version[] = []): void {
  if (!repository || !comparison) return;
  const store = storeOf(repository);
  for (const { path, after, masked } of versions) {
    if (!after || masked) continue;
    const { id } = entryOf(path, after);
    const file = looseFile(comparison.options.cwd, id);
    // A secret may stand in a part of the file that was not sent.
    if (existsSync(file) && !holdsSecret(file)) {
      rmSync(join(store, id), { force: true });
      cpSync(file, join(store, id));
    }
  }
  for (const name of tryOr(() => readdirSync(store), [])) {
    const stats = statSync(join(store, name), { throwIfNoEntry: false });
    if (stats && Date.now() - stats.mtimeMs > KEPT_MS) rmSync(join(store, name), { force: true });
  }
}

function holdsSecret(file: string): boolean {
  const object = inflateSync(readFileSync(file)).toString();
  const text = object.slice(object.indexOf('\0') + 1);
  return text.includes('\0') || maskSecrets(text) !== text;
}

/** Puts kept content where this review's Git commands find it. What is gone or damaged is passed over. */
export function restoreVersions({ repository, comparison }: Change, entries: Entry[]): void {
  if (!repository || !comparison) return;
  for (const { id } of entries)
    tryOr(() => {
      const kept = join(storeOf(repository), id);
      inflateSync(readFileSync(kept));
      cpSync(kept, looseFile(comparison.options.cwd, id), { force: false });
    }, undefined);
}
