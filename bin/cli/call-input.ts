import { fstatSync, statSync } from 'node:fs';
import { sendablePath } from '../../base/config/bounds.ts';
import { tryOr, UsageError } from '../../base/errors.ts';
import { decodeText, nameOf, readBytes } from '../../base/input.ts';
import { isReadOnce } from '../../base/os/paths.ts';
import { warn } from '../../base/warnings.ts';
import { type CallInput, callOptions } from '../../workflows/call/options.ts';
import type { Context } from '../../workflows/context.ts';
import { readSchemaSource } from '../../wrapper/schema/load.ts';
import { readAuditOverride } from '../../wrapper/state/logs.ts';
import type { Values } from './command.ts';
import { log } from './output.ts';

/** On the command line, a prompt may also come from a file or from stdin. */
export const promptFlags = {
  prompt: { type: 'string', describe: 'The request. Without this or --prompt-file, it is read from stdin' },
  promptFile: { type: 'path', describe: 'A UTF-8 file that holds the request' },
} as const;

export const callFlags = {
  ...callOptions,
  ...promptFlags,
  schema: {
    type: 'string',
    describe: 'The schema that the answer must match: a JSON Schema file, or MODULE:EXPORT of a zod schema',
  },
  debug: { type: 'boolean', describe: "Show the vendor's own stderr" },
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

export async function readInput(values: CallValues, context: Context): Promise<CallInput> {
  const { text, prompt, promptFile, file } = values;
  refuseFileName(text, context);
  const attachesStdin = file?.some((await loadCopying()).isStdin);
  if (attachesStdin && (text ?? prompt ?? promptFile) === undefined)
    throw new UsageError(
      'stdin is attached, so it cannot hold the prompt too',
      'Give the prompt with --prompt.',
    );
  const call = { ...(await readFlags(values, context)), prompt: await readPrompt(values, context) };
  if (attachesStdin) return call;
  if (prompt !== undefined || (promptFile !== undefined && !isReadOnce(promptFile))) warnOfIgnoredPipe();
  if (!text?.trim() || !(await hasPipedInput())) return call;
  return (await loadCopying()).withPipedInput(call, context.config);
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

/** A shell's `|` makes a pipe. A host that leaves stdin open most often leaves a socket. */
const PATIENCE_SECONDS = { pipe: 10, socket: 3 };

function kindOfStdin() {
  const stat = tryOr(() => fstatSync(0), undefined);
  if (stat?.isFIFO()) return 'pipe';
  if (stat?.isSocket()) return 'socket';
  return stat?.isFile() && stat.size > 0 ? 'file' : undefined;
}

/** Whether something is piped or redirected to us. It stays there to be read. */
async function hasPipedInput(): Promise<boolean> {
  const kind = kindOfStdin();
  if (kind === undefined || kind === 'file') return kind === 'file';
  const { stdin, stderr } = process;
  const seconds = PATIENCE_SECONDS[kind];
  return new Promise((resolve) => {
    const timer = setTimeout(() => {
      // A person can see why we wait, and can interrupt.
      if (stderr.isTTY) return log('waiting for the piped input');
      warn(
        'stdin-ignored',
        `nothing came on stdin in ${seconds} s, so the question goes without it. Add \`--file -\` to wait for a slow command, or use --prompt, which never waits.`,
      );
      stdin.destroy();
      resolve(false);
    }, seconds * 1000);
    const settle = (hasInput: boolean) => {
      clearTimeout(timer);
      resolve(hasInput);
    };
    stdin.once('readable', () => settle(stdin.readableLength > 0));
    stdin.once('end', () => settle(false));
    // Reading it then reports the error.
    stdin.once('error', () => settle(true));
  });
}

function warnOfIgnoredPipe(): void {
  if (process.stderr.isTTY && kindOfStdin() === 'pipe')
    warn(
      'stdin-ignored',
      'the piped input is ignored, because the prompt is given by a flag. Add `--file -` to attach it.',
    );
}
