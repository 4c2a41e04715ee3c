/** Why a request is not run, in words for the model. */
export class Declined extends Error {}

const LISTS = { '--stat': 'list', '--name-only': 'list', '--name-status': 'list', '--numstat': 'list' };
const PATCHES = { '-p': 'patch', '--patch': 'patch', '-U=': 'context', '--unified=': 'context' };
const NO_EFFECT = { '--no-color': '', '--no-ext-diff': '', '-M': '' };

/** Each command's options, with the setting that each one gives. One that ends in `=` takes a value. */
const OPTIONS = {
  status: { '-s': '', '--short': '', '--porcelain': '', '-b': '', '--branch': '', '-sb': '', '-uall': '' },
  diff: { ...LISTS, ...PATCHES, ...NO_EFFECT, '--cached': 'staged', '--staged': 'staged', '-w': 'spaces' },
  log: {
    ...{ ...LISTS, ...PATCHES, ...NO_EFFECT, '-n=': 'count', '--max-count=': 'count' },
    ...{ '--oneline': 'oneline', '--follow': 'follow', '--all': 'all', '--reverse': 'reverse' },
    ...{ '--no-merges': 'no-merges', '--first-parent': 'first-parent', '--author=': 'author' },
    ...{ '--since=': 'since', '--after=': 'since', '--until=': 'until', '--before=': 'until' },
    ...{ '--grep=': 'grep', '--graph': '', '--decorate': '' },
  },
  blame: { '-L=': 'lines', '-w': 'spaces' },
};

const NUMBERS: Partial<Record<string, RegExp>> = {
  count: /^\d{1,9}$/,
  context: /^\d{1,4}$/,
  lines: /^\d{1,9}(?:,\+?\d{1,9})?$/,
};

export interface GitRequest {
  command: keyof typeof OPTIONS;
  /** A switch that is on has an empty value. */
  settings: Map<string, string>;
  /** The words before `--`, each of which is a revision or a path. */
  words: string[];
  paths: string[];
  /** How many lines of the result to pass over. */
  skip: number;
}

const isCommand = (word: string): word is GitRequest['command'] => Object.hasOwn(OPTIONS, word);

/** Reads a line such as `@@git log -3 -- src`. No word of it reaches Git as an option. */
export function parseGitRequest(line: string): GitRequest {
  const [, text = '', skip = 0] = /^@@\w+:?(.*?)(?:\s@@skip\s+(\d+))?\s*$/s.exec(line) ?? [];
  const [command = '', ...rest] = (text.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []).map((word) =>
    word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'),
  );
  if (!isCommand(command))
    throw new Declined('only status, diff, log and blame are offered. `log -p -1 COMMIT` shows a commit');
  const options: Partial<Record<string, string>> = OPTIONS[command];
  const request: GitRequest = { command, settings: new Map(), words: [], paths: [], skip: Number(skip) };
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === '--') request.paths = rest.splice(0);
    else if (!word.startsWith('-')) request.words.push(word);
    else if (options[word] !== undefined) request.settings.set(options[word] ?? '', '');
    else {
      const [, name, joined] = /^(--[^=]*|-.)=?(.*)$/s.exec(word.replace(/^-(?=\d)/, '-n')) ?? [];
      const setting = options[`${name}=`];
      if (!setting) throw new Declined(`${command} takes only ${Object.keys(options).join(' ')}`);
      const value = joined || rest.shift() || '';
      if (!(NUMBERS[setting] ?? /./).test(value))
        throw new Declined(`${name} needs ${NUMBERS[setting] ? 'numbers' : 'a value'}`);
      request.settings.set(setting, value);
    }
  }
  return request;
}
