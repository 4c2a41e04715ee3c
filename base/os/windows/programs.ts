import { existsSync, readFileSync } from 'node:fs';
import { tryOr, UsageError } from '../../errors.ts';
import { dirname, join } from '../path.ts';
import { quoted, readShim, throughCmd } from './batch.ts';

/** Windows allows 32,767 characters, and cmd.exe 8,191. */
const [MAX_LINE, MAX_CMD_LINE] = [32_700, 8_100];
const MAX_SHIMS = 4;

/** Programs fail in odd ways without these. None holds a secret. */
const NEEDED = ['SystemRoot', 'SystemDrive', 'windir', 'ComSpec', 'PATHEXT', 'TEMP', 'TMP'];

export interface Command {
  file: string;
  args: string[];
  /** The arguments are quoted already, as cmd.exe needs. */
  verbatim?: boolean;
}

export const systemProgram = (name: string): string =>
  join(process.env.SystemRoot ?? 'C:/Windows', 'System32', name);

/** The names under which a program may be stored. Scripts of other kinds cannot be started as programs. */
export function programNames(command: string, extensions = process.env.PATHEXT ?? ''): string[] {
  const startable = /\.(exe|com|cmd|bat)$/i;
  if (startable.test(command)) return [command];
  const listed = extensions
    .toLowerCase()
    .split(';')
    .filter((one) => startable.test(one));
  return [...new Set([...listed, '.exe', '.cmd'])].map((extension) => command + extension);
}

/** Of names that differ only in case, the last one counts, as it would if they were one name. */
export function windowsEnvironment(given: NodeJS.ProcessEnv, own = process.env): NodeJS.ProcessEnv {
  const all = [...NEEDED.map((name) => [name, own[name]] as const), ...Object.entries(given)];
  const byName = new Map(all.map((entry) => [entry[0].toUpperCase(), entry]));
  return Object.fromEntries([...byName.values()].filter(([, value]) => value !== undefined));
}

/** Turns a command into one whose file is the full path of a real program. It throws if no argument can arrive whole. */
export function resolveCommand(
  { file: name, args, verbatim }: Command,
  find: (name: string) => string | undefined,
  shims = 0,
): Command {
  // A program that is not found keeps a full path, so that starting it fails and the current folder is not searched.
  const exe = /\.exe$/i.test(name) ? name : `${name}.exe`;
  const isNode = /^node\.exe$/i.test(exe);
  const file = find(name) ?? (isNode ? process.execPath : /[\\/]/.test(name) ? exe : systemProgram(exe));
  if (!/\.(cmd|bat)$/i.test(file)) return fitting({ file, args, verbatim }, MAX_LINE, file);
  const text = shims < MAX_SHIMS ? tryOr(() => readFileSync(file, 'utf8'), '') : '';
  const [target, ...first] = readShim(text, dirname(file), existsSync) ?? [];
  if (target && (find(target) || /^node(\.exe)?$/i.test(target)))
    return resolveCommand({ file: target, args: [...first, ...args] }, find, shims + 1);
  const words = throughCmd(file, args);
  if (words)
    return fitting({ file: systemProgram('cmd.exe'), args: words, verbatim: true }, MAX_CMD_LINE, file);
  throw new UsageError(
    `${file} is a batch file, and cmd.exe would change its arguments`,
    'Use the .exe that it starts, or install the program with npm.',
  );
}

export function commandLine({ file, args, verbatim }: Command): string {
  const words = verbatim ? args : args.map((word) => (/^[^\s"*?{}'[\]]+$/.test(word) ? word : quoted(word)));
  return [quoted(file.replaceAll('/', '\\')), ...words].join(' ');
}

function fitting(command: Command, limit: number, name: string): Command {
  const { length } = commandLine(command);
  if (length <= limit) return command;
  throw new UsageError(
    `the command line for ${name} has ${length} characters, and Windows allows ${limit}`,
    'Shorten the prompt or the schema, or put the long part in a file that the model can read.',
  );
}
