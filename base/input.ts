import { createReadStream } from 'node:fs';
import type { Readable } from 'node:stream';
import { messageOf, UsageError } from './errors.ts';
import { isTooDeep, unfence } from './json.ts';

export interface Input {
  /** A file's path; stdin when absent. */
  path?: string;
  /** What the user calls it, such as `--schema`. */
  label: string;
  maxBytes: number;
}

/** Reads text that a user hands us. Its size counts as in UTF-8, which UTF-16 may double. */
export async function readText(input: Input): Promise<string> {
  const bytes = await readBytes({ ...input, maxBytes: 2 * (input.maxBytes + 2) });
  checkSize(toUtf8(bytes), input);
  return decodeText(bytes, nameOf(input));
}

/** Refuses an input that is over its limit. */
export async function readWhole(input: Input): Promise<Buffer> {
  return checkSize(await readBytes(input), input);
}

function checkSize(bytes: Buffer, input: Input): Buffer {
  if (bytes.length <= input.maxBytes) return bytes;
  throw new UsageError(`${nameOf(input)} is over the limit of ${input.maxBytes} bytes`, 'Make it smaller.');
}

export async function readJson(input: Input): Promise<unknown> {
  const text = await readText(input);
  try {
    const value: unknown = JSON.parse(unfence(text));
    if (isTooDeep(value)) throw new Error('it is nested too deeply');
    return value;
  } catch (cause) {
    const reason = `${nameOf(input)} is not usable JSON: ${messageOf(cause)}`;
    throw new UsageError(reason, 'Correct the file.', { cause });
  }
}

/** Stops reading as soon as the input is known to be longer than `maxBytes`. */
export async function readBytes(input: Input): Promise<Buffer> {
  const source = readChunks(input);
  return takeBytes(source, input.maxBytes).finally(() => source.return(undefined));
}

/** Takes chunks until they come to more than `maxBytes`, and leaves the rest to be read. */
export async function takeBytes(source: AsyncIterator<Buffer>, maxBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for (let length = 0; length <= maxBytes; ) {
    const { done, value } = await source.next();
    if (done) break;
    chunks.push(value);
    length += value.length;
  }
  return Buffer.concat(chunks);
}

export async function* readChunks(input: Omit<Input, 'maxBytes'>): AsyncGenerator<Buffer> {
  try {
    const stream: Readable = input.path === undefined ? process.stdin : createReadStream(input.path);
    yield* stream;
  } catch (cause) {
    const reason = `cannot read ${nameOf(input)}: ${messageOf(cause)}`;
    throw new UsageError(reason, 'Name a readable file.', { cause });
  }
}

/** Decodes a user's text, which is UTF-8 unless a BOM says that it is UTF-16. The BOM is dropped, and CRLF becomes LF. */
export function decodeText(bytes: Uint8Array, name: string): string {
  try {
    return decode(bytes, true).replaceAll('\r\n', '\n');
  } catch (cause) {
    throw new UsageError(`${name} is not UTF-8 text`, 'Save it as UTF-8.', { cause });
  }
}

/** Like `decodeText`, for a log or a source file, in which a stray byte becomes U+FFFD and does no harm. */
export function decodeLeniently(bytes: Uint8Array): string {
  return decode(bytes, false).replaceAll('\r\n', '\n');
}

/** Drops a BOM and turns UTF-16 into UTF-8, but keeps every other byte, as a diff or a file that we edit needs. */
export function toUtf8(bytes: Buffer): Buffer {
  if (encodingOf(bytes) !== 'utf-8') return Buffer.from(decode(bytes, false));
  return bytes.toString('hex', 0, 3) === 'efbbbf' ? bytes.subarray(3) : bytes;
}

const decode = (bytes: Uint8Array, fatal: boolean) =>
  new TextDecoder(encodingOf(bytes), { fatal }).decode(bytes);

/** Only a BOM names an encoding. Nothing is guessed from the text. */
export function encodingOf([first, second, third, fourth]: Uint8Array): 'utf-8' | 'utf-16le' | 'utf-16be' {
  if (first === 0xfe && second === 0xff) return 'utf-16be';
  // The BOM of UTF-32 starts like that of UTF-16.
  return first === 0xff && second === 0xfe && (third !== 0 || fourth !== 0) ? 'utf-16le' : 'utf-8';
}

export function nameOf({ path, label }: Omit<Input, 'maxBytes'>): string {
  return path === undefined ? `${label} on stdin` : `${label} ${path}`;
}
