import { fstatSync, type Stats, statSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { sendablePath } from '../../base/config/bounds.ts';
import { tryOr, UsageError } from '../../base/errors.ts';
import { decodeText, nameOf, readBytes } from '../../base/input.ts';
import { warn } from '../../base/warnings.ts';
import { type CallInput, callOptions } from '../../workflows/call/options.ts';
import type { Context } from '../../workflows/context.ts';
import { readSchemaSource } from '../../wrapper/schema/load.ts';
import { readAuditOverride } from '../../wrapper/state/logs.ts';
import type { Values } from './command.ts';
import { log } from './output.ts';

/** On the command line, a prompt may also come from a file or from stdin. */
export const promptFlags = {
  prompt: {
    type: 'string',
    group: 'input',
    value: 'TEXT',
    describe: 'The request, instead of the argument. Without either, or --prompt-file, it is read from stdin',
  },
  promptFile: {
    type: 'path',
    group: 'input',
    value: 'FILE',
    describe: 'A UTF-8 file that holds the request',
  },
} as const;

export const callFlags = {
  ...callOptions,
  ...promptFlags,
  schema: {
    type: 'string',
    group: 'output',
    value: 'FILE',
    describe: 'The schema that the answer must match: a JSON Schema file, or MODULE:EXPORT of a zod schema',
  },
  debug: { type: 'boolean', group: 'rare', describe: "Show the vendor's own stderr" },
} as const;

export const callPositionals = {
  text: { type: 'string', describe: 'The request, instead of --prompt. Piped input is sent with it' },
} as const;

export type CallValues = Values<typeof callFlags, typeof callPositionals>;

/** This limit is far more than any vendor takes. */
const MAX_READ_BYTES = 4 << 20;

export async function readPrompt(
  { prompt, promptFile: file, text }: Values<typeof promptFlags> & { text?: string },
  { config }: Context,
): Promise<string> {
  if (text !== undefined && (prompt ?? file) !== undefined)
    throw new UsageError(
      'the request is given both as an argument and by a flag',
      'Give it once, in quotes.',
    );
  if (text !== undefined) return text;
  if (prompt !== undefined && file !== undefined)
    throw new UsageError('both --prompt and --prompt-file are given', 'Give one of them.');
  if (prompt !== undefined) return prompt;
  if (file === undefined && process.stdin.isTTY)
    throw new UsageError('there is no prompt', 'Give it with --prompt, with --prompt-file or on stdin.');
  const input =
    file === undefined
      ? { label: 'the prompt' }
      : { label: '--prompt-file', path: sendablePath(file, '--prompt-file', config) };
  const bytes = await readBytes({ ...input, maxBytes: MAX_READ_BYTES });
  // The start of a huge prompt is enough for the call to refuse it as `token-limit`.
  return bytes.length > MAX_READ_BYTES ? bytes.toString() : decodeText(bytes, nameOf(input));
}

/** A file's name alone is a forgotten flag, and must not become a paid call. */
export function refuseFileName(text: string | undefined, { flags }: Context): void {
  if (text === undefined || !tryOr(() => statSync(text).isFile(), false)) return;
  throw new UsageError(
    `the request is only the name of the file ${text}`,
    `To have that file read, put ${flags?.includes('--batch') ? '--batch or ' : ''}--prompt-file before it. To send just its name, use --prompt.`,
  );
}

/** Input that is piped in goes with a request that is an argument. With `alwaysPiped`, it goes with --prompt too. */
export async function readInput(
  values: CallValues,
  context: Context,
  { alwaysPiped = false } = {},
): Promise<CallInput> {
  const { text, prompt, promptFile, schema, file } = values;
  refuseFileName(text, context);
  const attachesStdin = file?.some((await loadCopying()).isStdin);
  if (attachesStdin && (text ?? prompt ?? promptFile) === undefined)
    throw new UsageError(
      'stdin is attached, so it cannot hold the prompt too',
      'Give the prompt with --prompt.',
    );
  const call = { ...(await readFlags(values, context)), prompt: await readPrompt(values, context) };
  const isTaken =
    attachesStdin || (text ?? prompt ?? promptFile) === undefined || [promptFile, schema].some(leadsToStdin);
  if (isTaken || !call.prompt.trim()) return call;
  if (text === undefined && !alwaysPiped) warnOfIgnoredPipe();
  else if (await hasPipedInput(text === undefined ? 0 : SOCKET_SECONDS))
    return (await loadCopying()).withPipedInput(call, context.config);
  return call;
}

function leadsToStdin(path?: string): boolean {
  const identity = ({ dev, ino }: Stats) => `${dev}:${ino}`;
  return path !== undefined && tryOr(() => identity(statSync(path)) === identity(fstatSync(0)), false);
}

const loadCopying = () => import('../../workflows/call/attachments.ts');

/** Reads a call's request without its prompt. Files are read here, since no job could read the caller's pipes. */
export async function readFlags(
  { text, prompt, promptFile, file, debug, json, schema, ...rest }: CallValues,
  { config }: Context,
) {
  return {
    ...rest,
    schema: schema === undefined ? undefined : await readSchemaSource(schema, config),
    copies: file && (await (await loadCopying()).copyFiles({ ...rest, file }, config)),
    readAuditFile: readAuditOverride(),
  };
}

/** A shell's `|` makes a pipe, and means input. A host that leaves stdin open most often leaves a socket. */
const PIPE_SECONDS = 60;
const SOCKET_SECONDS = 3;
const NOTICE_SECONDS = 10;

function kindOfStdin() {
  const stat = tryOr(() => fstatSync(0), undefined);
  if (stat?.isFIFO()) return 'pipe';
  if (stat?.isSocket()) return 'socket';
  return stat?.isFile() && stat.size > 0 ? 'file' : undefined;
}

/** Whether something is piped or redirected to us. It stays there to be read. */
async function hasPipedInput(socketSeconds: number): Promise<boolean> {
  const kind = kindOfStdin();
  if (kind === undefined || kind === 'file') return kind === 'file';
  const { stdin, stderr } = process;
  const first = new Promise<boolean>((resolve) => {
    stdin.once('readable', () => resolve(stdin.readableLength > 0));
    stdin.once('end', () => resolve(false));
    // Reading it then reports the error.
    stdin.once('error', () => resolve(true));
  });
  if (kind === 'socket') {
    const hasInput = await within(socketSeconds, first);
    if (hasInput !== undefined) return hasInput;
    const warnOfSilence = (what: string) =>
      warn('stdin-ignored', `${what}, so the question goes without it. Add \`--file -\` to wait for it.`);
    if (socketSeconds > 0) warnOfSilence(`nothing came on stdin in ${socketSeconds} s`);
    else void first.then((isLate) => isLate && warnOfSilence('the input on stdin came after the call began'));
    stdin.unref();
    return false;
  }
  const early = await within(NOTICE_SECONDS, first);
  if (early === undefined && stderr.isTTY) log('waiting for the piped input');
  const hasInput = early ?? (await within(PIPE_SECONDS - NOTICE_SECONDS, first));
  if (hasInput !== undefined) return hasInput;
  stdin.destroy();
  throw new UsageError(
    `stdin is a pipe, and nothing came through it in ${PIPE_SECONDS} s`,
    'Add `--file -` to wait for a slow command, or `</dev/null` to ask without any input.',
  );
}

/** Gives nothing if `first` is still open after so long, and after the event loop has looked for what is there already. */
async function within(seconds: number, first: Promise<boolean>): Promise<boolean | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const waited =
    seconds > 0 &&
    new Promise((resolve) => {
      timer = setTimeout(resolve, seconds * 1000);
    });
  const silence = Promise.resolve(waited)
    .then(() => setImmediate())
    .then(() => setImmediate(undefined));
  return Promise.race([first, silence]).finally(() => clearTimeout(timer));
}

function warnOfIgnoredPipe(): void {
  if (process.stderr.isTTY && kindOfStdin() === 'pipe')
    warn(
      'stdin-ignored',
      'the piped input is ignored, because the prompt is given by a flag. Add `--file -` to attach it.',
    );
}
