import { type ExecFileException, execFile, spawn } from 'node:child_process';
import { devNull } from 'node:os';
import { environmentWithout } from '../config/environment.ts';
import { hasCode, MachineError, READ_ONLY_ADVICE } from '../errors.ts';
import { program } from '../os/processes/programs.ts';
import { MAX_ARGUMENT_CHARS } from '../os/shell.ts';

export interface GitOptions {
  cwd: string;
  input?: string | Buffer;
  env?: NodeJS.ProcessEnv;
  /** Settings for this command alone, each as `key=value`. */
  settings?: string[];
  timeoutMs?: number;
  maxBytes?: number;
}

export class GitError extends MachineError {
  /** `stdout` is what Git had printed when it failed or was cut off. */
  constructor(
    command: string,
    override readonly cause: ExecFileException,
    readonly stdout: Buffer,
    stderr: Buffer,
  ) {
    const said = stderr.toString().trim().split('\n')[0] || cause.message;
    const mend = said.includes('Read-only file system')
      ? READ_ONLY_ADVICE
      : 'Fix what Git reports, then try again.';
    const advice = cause.code === 'ENOENT' ? 'Install Git and put it on PATH.' : mend;
    super(`git ${command} failed: ${said}`, advice, { cause });
  }
}

/** A repository's own settings must not make our Git commands run a program. Only Git for Windows reads the last one. */
export const SAFE_SETTINGS = [
  'core.fsmonitor=false',
  `core.hooksPath=${devNull}`,
  'core.quotePath=false',
  'core.longpaths=true',
];

/** Git sets these variables for a hook. Left in place, they would point every command at the hook's repository. */
export const LOCATION = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|OBJECT_DIRECTORY)$/;

/** The arguments that list every tracked file, and every other file that is not ignored. */
export const LIST_UNIGNORED = ['ls-files', '-z', '--cached', '--others', '--exclude-standard'];

function invocation(args: string[], { cwd, env, settings = [] }: GitOptions) {
  return {
    command: args.find((arg) => /^[a-z-]+$/.test(arg) && arg !== '-c') ?? '',
    words: [...[...SAFE_SETTINGS, ...settings].flatMap((setting) => ['-c', setting]), ...args],
    place: { cwd, env: { ...environmentWithout(LOCATION), GIT_OPTIONAL_LOCKS: '0', ...env } },
  };
}

export function gitBytes(args: string[], given: GitOptions): Promise<Buffer> {
  const { input, timeoutMs, maxBytes = 1 << 28 } = given;
  const { command, words, place } = invocation(args, given);
  const options = { ...place, timeout: timeoutMs, maxBuffer: maxBytes, encoding: 'buffer' } as const;
  return new Promise((resolve, reject) => {
    const child = execFile(...program('git', words, options), (error, stdout, stderr) =>
      error ? reject(new GitError(command, error, stdout, stderr)) : resolve(stdout),
    );
    // A write error is ignored: if Git leaves its input unread, its exit status says why.
    child.stdin?.on('error', () => {}).end(input);
  });
}

/** What Git prints, piece by piece. It throws after the last piece if Git has failed. */
export async function* gitStream(args: string[], options: GitOptions): AsyncGenerator<Buffer> {
  const { command, words, place } = invocation(args, options);
  const child = spawn(...program('git', words, { ...place, stdio: ['ignore', 'pipe', 'pipe'] }));
  const said: Buffer[] = [];
  child.stderr.on('data', (chunk) => said.push(chunk));
  const failure = new Promise<Error | false>((resolve) =>
    child.on('error', resolve).on('close', (code) => resolve(code !== 0 && new Error('it ended early'))),
  );
  // A reader that stops closes the pipe, which ends Git.
  yield* child.stdout;
  const error = await failure;
  if (error) throw new GitError(command, error, Buffer.of(), Buffer.concat(said));
}

export async function git(args: string[], options: GitOptions): Promise<string> {
  return (await gitBytes(args, options)).toString().replace(/\n$/, '');
}

/** Returns undefined if Git fails, for commands that answer "no" with their exit status. A crash is no answer. */
export function tryGit(args: string[], options: GitOptions): Promise<string | undefined> {
  return git(args, options).catch((error) => {
    if (error instanceof GitError && !error.cause.signal) return undefined;
    throw error;
  });
}

/** What Git prints, up to `maxBytes`. */
export function gitUpTo(maxBytes: number, args: string[], options: GitOptions): Promise<Buffer> {
  return gitBytes(args, { ...options, maxBytes }).catch((error) => {
    if (error instanceof GitError && hasCode(error.cause, 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER'))
      return error.stdout.subarray(0, maxBytes);
    throw error;
  });
}

/** Splits a list of paths into lists that each fit on a command line. */
export function inBatches(paths: string[], maxChars = MAX_ARGUMENT_CHARS): string[][] {
  const batches: string[][] = [];
  let room = 0;
  for (const path of paths) {
    // A space and two quotes go with each.
    room -= path.length + 3;
    if (room < 0) {
      batches.push([]);
      room = maxChars - path.length - 3;
    }
    batches.at(-1)?.push(path);
  }
  return batches;
}

/** The entries of a `-z` listing. An entry that was cut off is dropped. */
export function splitNul(listing: string | Buffer): string[] {
  return listing.toString().split('\0').slice(0, -1);
}

export const joinNul = (entries: string[]): string => entries.map((entry) => `${entry}\0`).join('');

/** A file's *name* holds one character for each byte, since it need not be UTF-8. Its *path* is that name as text. */
export const toName = (path: string): string => Buffer.from(path).toString('latin1');
export const toPath = (name: string): string => Buffer.from(name, 'latin1').toString();

/** Runs a command that prints a `-z` listing, and keeps the bytes of the names in it. */
export async function listNames(args: string[], options: GitOptions): Promise<string[]> {
  return splitNul((await gitBytes(args, options)).toString('latin1'));
}
