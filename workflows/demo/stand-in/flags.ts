/** The release in which each behaviour starts. */
const SINCE = {
  streamInput: '1.1.15',
  survivesToolErrors: '1.1.20',
  softDenials: '1.1.27',
  partialOnTimeout: '1.1.28',
  typedErrors: '1.2.6',
  workspaceAgents: '1.2.11',
  refusesUnknownAgent: '1.3.4',
  baseModelIds: '1.3.4',
  autoMode: '1.3.5',
  renamedTools: '1.4.3',
  settings: '1.4.10',
  finishedReason: '1.4.11',
  typedTimeout: '1.5.0',
  noFetch: '1.5.0',
  noSearch: '1.5.10',
  autoReadsOutside: '1.5.14',
};

export type Build = Record<keyof typeof SINCE, boolean>;

export function describeBuild(version: string): Build {
  const isReached = (since: string) => version.localeCompare(since, 'en', { numeric: true }) >= 0;
  return Object.fromEntries(Object.entries(SINCE).map(([name, since]) => [name, isReached(since)])) as Build;
}

/** An ending before any turn. With `asResult`, agy also reports it on stdout in the JSON formats. */
export class Refusal extends Error {
  constructor(
    readonly exit: number,
    message: string,
    readonly options: { asResult?: boolean } = {},
  ) {
    super(message);
  }
}

const VALUED = {
  'add-dir': 'A folder of the workspace; may be repeated',
  agent: 'Name of the agent to run',
  conversation: 'Id of the conversation to go on with',
  effort: 'How hard to think (low|medium|high|xhigh|max)',
  'input-format': 'What stdin holds (text, stream-json)',
  'json-schema': 'Shape of the answer, as JSON or a file',
  'log-file': 'Where to log',
  mode: 'What runs unasked (accept-edits, auto, plan)',
  model: 'Which model answers',
  'output-format': 'What stdout holds (text, json, stream-json)',
  print: 'Answer this prompt and exit',
  'print-timeout': 'Longest a turn may take; 0 for no limit',
  settings: 'Settings of this run, as JSON or a file',
};
const SWITCHES = {
  'dangerously-skip-permissions': 'Approve whatever would be asked about',
  'disable-slash-commands': 'Take a leading slash literally',
  help: 'Show this list',
  sandbox: 'Confine shell commands',
  version: 'Show the version',
};
const ALIASES: Record<string, string> = {
  p: 'print',
  prompt: 'print',
  r: 'conversation',
  resume: 'conversation',
  h: 'help',
};
const UNIT_MS: Record<string, number> = { ns: 1e-6, us: 1e-3, µs: 1e-3, ms: 1, s: 1e3, m: 6e4, h: 3.6e6 };

type Name = keyof typeof VALUED | keyof typeof SWITCHES;
export type Flags = Partial<Record<Name, string>> & { folders: string[]; timeoutMs: number };

/** Parses as Go does: a flag has one dash or two, any next word can be its value, and the last value wins. */
export function parseFlags(argv: string[], build: Build): Flags {
  const known = listFlags(build);
  const flags: Flags = { folders: [], timeoutMs: 0 };
  const rest = [...argv];
  while (rest.length > 0) {
    const argument = rest.shift() ?? '';
    if (argument === '--' && rest.length === 0) break;
    const { given, attached } = splitFlag(argument);
    if (!given)
      throw new Refusal(2, `Error: unexpected argument "${argument === '--' ? rest[0] : argument}".`);
    const name = (ALIASES[given] ?? given) as Name;
    if (!known.has(name)) throw new Refusal(2, `flags provided but not defined: -${given}`);
    const value = attached ?? (name in SWITCHES ? 'true' : rest.shift());
    if (value === undefined) throw new Refusal(2, `flag needs an argument: -${given}`);
    if (name === 'print' && known.has(splitFlag(value).given ?? '')) {
      throw new Refusal(
        2,
        `Error: -p took "${value}" as its prompt, so the intended prompt was left as an argument and ignored.`,
      );
    }
    if (name === 'add-dir') flags.folders.push(value);
    if (name === 'print-timeout') flags.timeoutMs = parseDuration(value);
    flags[name] = name in SWITCHES && !parseSwitch(name, value) ? undefined : value;
  }
  return flags;
}

export function listFlags(build: Build) {
  const flags = new Map(Object.entries({ ...VALUED, ...SWITCHES }).sort());
  if (!build.settings) flags.delete('settings');
  if (!build.streamInput) flags.delete('input-format');
  return flags;
}

function splitFlag(argument: string) {
  const [, given, attached] = /^--?([^-=][^=]*)(?:=(.*))?$/s.exec(argument) ?? [];
  return { given, attached };
}

function parseSwitch(name: string, value: string) {
  if (/^(1|t|true|0|f|false)$/i.test(value)) return /^[1t]/i.test(value);
  throw new Refusal(2, `invalid boolean value "${value}" for -${name}: parse error`);
}

function parseDuration(value: string) {
  if (value === '0') return 0;
  const parts = [...value.matchAll(/(\d+\.?\d*|\.\d+)(ns|us|µs|ms|s|m|h)/gy)];
  if (!value || parts.map(([part]) => part).join('') !== value) {
    throw new Refusal(2, `invalid value "${value}" for flag -print-timeout: parse error`);
  }
  return parts.reduce((sum, [, count, unit = '']) => sum + Number(count) * (UNIT_MS[unit] ?? 0), 0);
}
