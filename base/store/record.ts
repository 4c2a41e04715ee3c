import { readFileSync } from 'node:fs';
import * as z from 'zod/mini';
import { AdvisedError, describeIssues, hasCode, MachineError, messageOf } from '../errors.ts';
import { decodeText } from '../input.ts';
import { asObject, unfence } from '../json.ts';
import { patiently } from '../os/files.ts';
import { warn } from '../warnings.ts';
import '../zod-locale.ts';
import { FORMAT, writePrivate } from './files.ts';
import { asCurrent, isNewer } from './format.ts';

export const format = z.literal(FORMAT);

/** A stored file that is damaged, or newer than this build. Either way it is left as it is. */
export class StoredFileError extends MachineError {}
export class NewerFormatError extends StoredFileError {}

/** Undefined when there is no such file. `bytes` is its content, if that has been read already. */
export function readStored<T>(
  path: string,
  schema: z.ZodMiniType<T>,
  wayOut: string,
  bytes?: Buffer,
): T | undefined {
  const damaged = (why: string) =>
    new StoredFileError(`${path} cannot be read: ${why}`, `It was left as it is. ${wayOut}`);
  let value: unknown;
  try {
    value = JSON.parse(unfence(decodeText(bytes ?? patiently(() => readFileSync(path)), 'it')));
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return undefined;
    // The parser's own message quotes the file, which may hold an analyzer's words.
    throw damaged(error instanceof SyntaxError ? 'it is not valid JSON' : messageOf(error));
  }
  if (isNewer(value)) {
    throw new NewerFormatError(
      `${path} has format ${asObject(value).format}, which is newer than this build reads`,
      'Update agy-dispatch.',
    );
  }
  const checked = z.safeParse(schema, asCurrent(value));
  if (!checked.success) throw damaged(describeIssues(checked.error.issues));
  return checked.data;
}

/** Writes a file and flushes it to disk, so that it survives a power cut. */
export function writeStored(path: string, value: { format: typeof FORMAT }): string {
  return writePrivate(path, `${JSON.stringify(value, null, 2)}\n`, { flush: true });
}

/** Passes over what cannot be read, with a warning, so that one damaged file never hides the others. */
export function leniently<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof AdvisedError)) throw error;
    if (error instanceof StoredFileError) warn('damaged-file', `${error.message}. ${error.advice}`);
    return undefined;
  }
}
