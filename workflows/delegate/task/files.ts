import * as z from 'zod/mini';
import { storedSchema } from '../../../base/option-schemas.ts';
import type { FileCopy } from '../../../base/options.ts';
import { rmSync } from '../../../base/os/files.ts';
import { FORMAT, statePath } from '../../../base/store/files.ts';
import { format, readStored, writeStored } from '../../../base/store/record.ts';
import { callOptions } from '../../call/options.ts';

// A task's attached files are kept for every later turn. They lie apart from its record, which is written many times.

export const filesSchema = z.object({ format, request: storedSchema({ copies: callOptions.copies }) });
const filesPath = (id: string) => statePath('worktrees', `${id}.files.json`);

export const readFiles = (id: string): FileCopy[] =>
  readStored(filesPath(id), filesSchema, 'Delete it, and attach the files again.')?.request.copies ?? [];

export function saveFiles(id: string, copies: FileCopy[]): void {
  const stored: z.infer<typeof filesSchema> = { format: FORMAT, request: { copies } };
  if (copies.length > 0) writeStored(filesPath(id), stored);
}

export const removeFiles = (id: string): void => rmSync(filesPath(id), { force: true });
