import { statSync } from 'node:fs';
import type * as z from 'zod/mini';
import { rmSync } from '../os/files.ts';
import { dirname, join } from '../os/path.ts';
import { type Cap, listByAge, overCap } from './expiry.ts';
import { FORMAT, listFolder, recordsPath, removeDrafts } from './files.ts';
import { withLock } from './lock.ts';
import { leniently, readStored, writeStored } from './record.ts';

interface Definition<T> {
  /** Its folder under `records/`. */
  folder: string;
  /** With this, a record is `ID/FILE`, and owns whatever else is in its folder. Without it, a record is `ID.json`. */
  file?: string;
  /** What an id looks like. Nothing else in the folder is read, listed or removed. */
  id: RegExp;
  schema: z.ZodMiniType<T>;
  /** What the user can do about a damaged record. */
  wayOut: string | ((id: string) => string);
  /** `since` gives the time from which a record ages, or undefined for one that must stay. */
  expiry?: Cap & { since(record: T): string | null | undefined };
}

export interface RecordKind<T> {
  path(id: string): string;
  /** A path in the record's own folder. */
  within(id: string, ...names: string[]): string;
  ids(): string[];
  /** Undefined if there is no such record. A damaged or newer one throws a `StoredFileError`. */
  read(id: string): T | undefined;
  /** All records, or those with these ids. One that cannot be read is passed over with a warning. */
  list(ids?: string[]): T[];
  /** Replaces the record in one step, and flushes it to disk. */
  write(id: string, record: Omit<T, 'format'>): T;
  remove(id: string): void;
  /** Runs `action` while no other process does so for this id. */
  lock<R>(id: string, action: () => R | Promise<R>): Promise<R>;
  /** The ids of the records that are over the cap. The caller removes them, under whichever lock guards them. */
  expired(): string[];
}

/** Describes one kind of record, and returns everything that can be done with it. */
export function defineKind<T extends { format: typeof FORMAT }>(definition: Definition<T>): RecordKind<T> {
  const { folder, file, schema, wayOut, expiry } = definition;
  const within = (id: string, ...names: string[]) => recordsPath(folder, id, ...names);
  const path = (id: string) => (file ? within(id, file) : `${within(id)}.json`);

  function ids(): string[] {
    const names = listFolder(recordsPath(folder));
    const found = file ? names : names.flatMap((name) => /^(.*)\.json$/.exec(name)?.[1] ?? []);
    return found.filter((id) => definition.id.test(id));
  }

  function read(id: string): T | undefined {
    if (!definition.id.test(id)) return undefined;
    return readStored(path(id), schema, typeof wayOut === 'string' ? wayOut : wayOut(id));
  }

  function write(id: string, fields: Omit<T, 'format'>): T {
    const record = { format: FORMAT, ...fields } as T;
    writeStored(path(id), record);
    return record;
  }

  function remove(id: string): void {
    if (!definition.id.test(id)) return;
    if (file) {
      // The record goes last, so that a removal which was cut short can be repeated.
      for (const name of listFolder(within(id)))
        if (name !== file) rmSync(join(within(id), name), { recursive: true, force: true });
    } else removeDrafts(path(id));
    rmSync(file ? within(id) : path(id), { recursive: true, force: true });
  }

  function sizeOf(id: string): number {
    if (file) return listByAge(dirname(path(id))).reduce((sum, { size }) => sum + size, 0);
    return statSync(path(id), { throwIfNoEntry: false })?.size ?? 0;
  }

  function expired(): string[] {
    if (!expiry) return [];
    const ageing = ids().flatMap((id) => {
      const record = leniently(() => read(id));
      const since = record && expiry.since(record);
      return since ? [{ id, mtimeMs: Date.parse(since), size: sizeOf(id) }] : [];
    });
    ageing.sort((a, b) => b.mtimeMs - a.mtimeMs);
    return overCap(ageing, expiry, (item) => item).map(({ id }) => id);
  }

  return {
    path,
    within,
    ids,
    read,
    list: (wanted = ids()) => wanted.flatMap((id) => leniently(() => read(id)) ?? []),
    write,
    remove,
    lock: (id, action) => withLock(within(id), action),
    expired,
  };
}
