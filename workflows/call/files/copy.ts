import { existsSync, fstatSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import type { Config } from '../../../base/config/schema.ts';
import { tryOr, UsageError } from '../../../base/errors.ts';
import { nameOf, readWhole } from '../../../base/input.ts';
import type { FileCopy } from '../../../base/options.ts';
import { isDevice, isOpenPipe, realPath } from '../../../base/os/paths.ts';
import { safeLine } from '../../../base/secrets/scrub.ts';
import type { CallTask } from '../options.ts';
import { bytesOf, contentOf } from './content.ts';
import { attachableFile } from './places.ts';

const MAX_FILES = 20;
const MAX_FILE_BYTES = 10 << 20;
const MAX_TOTAL_BYTES = 30 << 20;
const DEFAULT_WAIT_SECONDS = 600;

type Files = Pick<CallTask, 'file' | 'copies' | 'timeoutSeconds'>;

export const isStdin = (path: string): boolean => /^(?:-|\/dev\/stdin|\/dev\/fd\/0)$/.test(path);
export const sizeOf = (copies: FileCopy[] = []): number =>
  copies.reduce((sum, copy) => sum + bytesOf(copy).length, 0);

/** The copies that a request has already, and one of each file that it names. */
export async function copyFiles(request: Files, config: Config): Promise<FileCopy[]> {
  const { file = [], timeoutSeconds } = request;
  const copies = [...(request.copies ?? [])];
  if (copies.length + file.length > MAX_FILES)
    throw new UsageError(
      `${copies.length + file.length} files are attached, and the limit is ${MAX_FILES}`,
      'Attach fewer, or give their folder with --add-dir.',
    );
  if (file.filter(isStdin).length > 1)
    throw new UsageError('--file names stdin twice', 'Stdin can be read only once, so give `--file -` once.');
  for (const path of file) {
    const copy = await (isStdin(path) ? copyStdin(config, timeoutSeconds) : copyFile(path, config));
    if (copy.content === '')
      throw new UsageError(`--file ${path} is empty`, 'Check the command that made it, or leave it out.');
    copies.push(copy);
    if (sizeOf(copies) > MAX_TOTAL_BYTES)
      throw new UsageError(
        `the attached files are over the limit of ${MAX_TOTAL_BYTES} bytes in all`,
        'Attach fewer or smaller files.',
      );
  }
  return copies;
}

export async function copyStdin(config: Config, seconds = DEFAULT_WAIT_SECONDS): Promise<FileCopy> {
  if (process.stdin.isTTY)
    throw new UsageError('--file - reads stdin, which is a terminal', 'Pipe something in, or name a file.');
  // Where the system tells which file stdin was redirected from, that file is checked like any other.
  const behind = realPath('/dev/stdin');
  const isNamed = fstatSync(0).isFile() && !isDevice(behind) && existsSync(behind);
  const source = isNamed ? attachableFile(behind, config) : undefined;
  const giveUp = () => process.stdin.destroy(new Error(`it was still open after ${seconds} s`));
  const timer = setTimeout(giveUp, Math.min(seconds * 1000, 2 ** 31 - 1));
  return { name: 'stdin', source, ...(await read().finally(() => clearTimeout(timer))) };
}

async function copyFile(path: string, config: Config): Promise<FileCopy> {
  // This is how zsh names the pipe of `<(command)`.
  const pipe = path.replace(/^\/proc\/self\/fd\//, '/dev/fd/');
  if (/^\/dev\/fd\/\d+$/.test(pipe) && (isOpenPipe(pipe) || statSync(pipe).isFIFO()))
    return { name: 'pipe', ...(await read(pipe)) };
  const source = attachableFile(path, config);
  // What cannot be examined is left for `read`, which names the cause.
  if (!tryOr(() => statSync(source).isFile(), true))
    throw new UsageError(
      `--file ${path} is not a regular file`,
      'Name a file, or give a folder with --add-dir.',
    );
  return { name: safeLine(basename(path), 200), source, ...(await read(source)) };
}

async function read(path?: string) {
  const input = { path, label: path === undefined ? 'the input' : '--file', maxBytes: MAX_FILE_BYTES };
  return contentOf(await readWhole(input), nameOf(input), path);
}
