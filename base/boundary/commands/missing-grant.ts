import { homedir, join, resolve } from '../../os/path.ts';
import { machinePorts } from '../../os/sandbox/listeners.ts';
import { shellQuote, variableName } from '../../os/shell.ts';
import type { Settings } from './registries.ts';
import { textOf } from './secret-files.ts';
import { GIT_LOCATION, type Variables } from './variables.ts';

export interface MissingGrant {
  reason: string;
  advice: string;
  /** Whether the evidence rules out an ordinary failure, so that the caller may refuse to go on. */
  isSure: boolean;
}

/** What a command that failed had printed, and what it was given. */
export interface Failure {
  command: string;
  output: string;
  cwd: string;
  role: 'setup' | 'verifier';
  variables: Variables;
  hasNetwork: boolean;
  /** The user's settings files, of which it had only a part. */
  settings: Settings[];
  /** For a path as the command saw it, the one to grant, if that exists and was out of reach. */
  unreachable(path: string): string | undefined;
}

const NO_FILE =
  /no such file|not found|(?:permission|access) denied|not permitted|ENOENT|EACCES|EPERM|does(?: not|n't) exist|(?:cannot|can't|could ?not|couldn't|unable to|failed to) (?:open|find|read|load|access|stat)|FileNotFound|NoSuchFile/i;
/** No grant lets a command write outside its checkout. */
const A_WRITE = /^.*\b(?:remove|create|touch|write|mkdir|unlink|rmdir|rename)\b.*$/gim;
const NO_VALUE =
  /not (?:set|defined|found|present|provided|configured)|NotPresent|un(?:set|defined|bound)|missing|required|must be|needs?\b|KeyError|is empty|(?:please )?(?:set|export) \$?[A-Z_]{3}/i;
const NO_NETWORK =
  /ENOTFOUND|EAI_AGAIN|E(?:NET|HOST)UNREACH|network is unreachable|(?:could not|couldn't|unable to|failed to) resolve (?:host|address)|failure in name resolution|name or service not known|nodename nor servname|UnknownHostException|unknown host|no such host|dial (?:tcp|udp)(?! (?:127\.|\[::1\]))|failed to lookup address|connect E(?:ACCES|PERM) (?!127\.)\d/i;
const NO_SERVICE =
  /ECONNREFUSED|connection refused|(?:could not|couldn't|can't|cannot|failed to) connect|(?:connect|listen) (?:EACCES|EPERM)|(?:connect|\/\/\S+:\d+).*permission denied/i;
const NO_SIGN_IN =
  /(?:\bE|FETCH_|(?:HTTP|status|code|error|got):? )40[137]\b(?! ?[kM]?B)|unauthori[sz]ed|403 Forbidden|ENEEDAUTH|authentication (?:required|failed)|no token found|User for \S+:|could not read Username/i;
/** A test that got as far as comparing values fails for its own reasons, whatever else was printed. */
const ASSERTION =
  /Assertion(?:Failed)?Error|assertion.* failed|^E? *assert |\bexpected\b.*\b(?:to|but|got)\b|^\s*Expected:/im;
/** A warning, a test's title or quoted source code may hold the same words, and reports no such failure. */
const HARMLESS =
  /\bwarn(?:ing)?\b|\bskip|ReferenceError|NameError|\b(?:throw|raise) |^[\s#]*(?:(?:not )?ok\b|[✓✔✗✖✕×●❯▶]|PASS|FAIL |Subtest|\d+\) |>? *\d+ ?\|)/i;
/** The shell or the private home gives these another value, and passing them would not help. */
const OWN = /^(?:OLDPWD|PWD|SHLVL|TE?MP|XDG_\w+|AGY_\w+)$/;

const advise = (flags: string) => `To grant that, add \`${flags}\` (an agent must leave this to its user).`;

/** The lines that report this kind of failure. */
const linesOf = (output: string, kind: RegExp) =>
  output
    .split('\n')
    .filter((line) => line.length < 2000 && kind.test(line) && !HARMLESS.test(line))
    .join('\n');

/** Names the grant that a failed command lacked, if its words or its output point to one. */
export function findMissingGrant(failure: Failure): MissingGrant | undefined {
  const { command, output, variables } = failure;
  const found = [
    missingSignIn(failure, linesOf(output, NO_SIGN_IN), true),
    missingPath(failure, linesOf(output, NO_FILE).replace(A_WRITE, ''), true),
    missingNetwork(failure, linesOf(output, NO_NETWORK), linesOf(output, NO_SERVICE)),
    findMissingVariable(command, output, variables),
    missingPath(failure, command, false),
    // Some registries deny that a private package exists.
    missingSignIn(failure, linesOf(output, /\bE404|FETCH_404/), false),
    // npm says nothing when it cannot read the project's own settings.
    missingPath(failure, failure.role === 'setup' ? '.npmrc' : '', false),
  ].filter((grant) => grant !== undefined);
  const best = found.find(({ isSure }) => isSure) ?? found[0];
  return best && { ...best, isSure: best.isSure && !ASSERTION.test(output) };
}

function missingPath({ cwd, unreachable }: Failure, text: string, isSure: boolean): MissingGrant | undefined {
  const quoted = [...text.matchAll(/['"`‘]([^'"`’\n]+)['"`’]/g)].map(([, path = '']) => path);
  const between = text.split(/: |\n/);
  const words = text.split(/[\s'"`‘’()<>=,;:]+/).map((word) => word.replace(/(?<=\w)\.$/, ''));
  const path = [...new Set([...quoted, ...between, ...words])]
    .filter((word) => /[/.]/.test(word) && /\w/.test(word) && !word.includes('\0'))
    .map((word) => word.replace(/^(?:~|\$HOME|\$\{HOME\})(?=\/)/, () => homedir()))
    .map((word) => unreachable(resolve(cwd, word)))
    .find(Boolean);
  if (!path) return undefined;
  return {
    reason: `the sandbox keeps ${path} from the command`,
    advice: advise(`--allow-read ${shellQuote(path)}`),
    isSure,
  };
}

/** Names the variables that the user has set, that a failed command did not get, and that it or its output mentions. */
export function findMissingVariable(
  command: string,
  output: string,
  variables: Variables,
): MissingGrant | undefined {
  const isWithheld = (name: string) =>
    process.env[name] && !(variableName(name) in variables) && !GIT_LOCATION.test(name);
  const withheldIn = (text: string) =>
    [...new Set(text.match(/\b[A-Z]\w+[A-Z\d]\b/g))]
      .filter((name) => !OWN.test(name) && isWithheld(name))
      .slice(0, 5);
  const missed = withheldIn(linesOf(output, NO_VALUE));
  const names = missed.length > 0 ? missed : withheldIn(`${command} ${output}`);
  return names.length > 0
    ? withheldVariables(names, missed.length > 0 && !ASSERTION.test(output))
    : undefined;
}

const withheldVariables = (names: string[], isSure: boolean): MissingGrant => ({
  reason: `the command ran without ${names.join(', ')}, which agy-dispatch withholds`,
  advice: advise(names.map((name) => `--pass-env ${name}`).join(' ')),
  isSure,
});

function missingNetwork({ hasNetwork }: Failure, outside: string, refused: string): MissingGrant | undefined {
  if (hasNetwork || !(outside || refused)) return undefined;
  const ports = [...refused.matchAll(/(?:[:=]|port |, )(\d{2,5})\b/gi)].map(([, port]) => Number(port));
  const listening = refused ? machinePorts() : [];
  const service = ports.find((port) => listening.includes(port));
  const isElsewhere = /\b(?!127\.|0\.)\d+\.\d+\.\d+\.\d+|\.(?:sock|pipe)\b|\.s\.PGSQL/.test(refused);
  // Elsewhere than on Linux we cannot tell the machine's own service from one that a test failed to start.
  if (!outside && !service && !isElsewhere && process.platform === 'linux') return undefined;
  return {
    reason: `a verifier has no network, and this one tried to reach ${service ? `this machine's port ${service}` : 'something outside its sandbox'}`,
    advice: `${advise('--allow-network')} If it only downloads packages, do that in a set-up command instead.`,
    isSure: Boolean(outside || service),
  };
}

/** Each kind of tool, as a command or its output names it, and the files and variables that hold its sign-in. */
const SIGN_INS: [tool: RegExp, files: RegExp, variables: RegExp][] = [
  [/npm|yarn|\bbun\b/i, /npm|yarn/, /^(?:npm_config|YARN)_\w*(?:REGISTRY|AUTH)/i],
  [/\buv\b/, /uv|netrc/, /^UV_\w*INDEX/],
  [/(?<!uv )\b(?:pip3?|poetry)\b/, /pip|netrc/, /^(?:PIP|POETRY)_\w*(?:INDEX|HTTP_BASIC)/],
  [/cargo/, /cargo/, /^CARGO_REGISTR/],
  [/\b(?:go|curl)\b/, /go\/env|netrc/, /^GOPROXY$/],
  [/mvn|maven/i, /m2/, /^MVNW_/],
  [/407|proxy auth/i, /^$/, /^\w*_PROXY$/i],
  [/gradle/i, /gradle/, /^ORG_GRADLE_PROJECT_/],
];

function missingSignIn(failure: Failure, refusals: string, isSure: boolean): MissingGrant | undefined {
  const { role, command, output, cwd, settings, variables } = failure;
  if (role !== 'setup' || !refusals) return undefined;
  const tools = SIGN_INS.filter(([tool]) => tool.test(`${command} ${output}`));
  const file = settings.find(({ name, withheld }) => withheld && tools.some(([, files]) => files.test(name)));
  const ofProject = ['.npmrc', '.yarnrc.yml'].flatMap(
    (name) => textOf(join(cwd, name)).match(/(?<=\$\{)\w+/g) ?? [],
  );
  const ofTools = Object.keys(process.env).filter((name) => tools.some(([, , names]) => names.test(name)));
  const names = [...new Set([...(file?.withheld ?? []), ...ofProject, ...ofTools])].filter(
    (name) => process.env[name] && variables[name] !== process.env[name],
  );
  // Maven needs the rest of its file too, to know what a variable is for.
  if (!file || (names.length > 0 && !file.name.endsWith('.xml')))
    return names.length > 0 ? withheldVariables(names, isSure) : undefined;
  const flags = [`--allow-read ${shellQuote(file.source)}`, ...names.map((name) => `--pass-env ${name}`)];
  return {
    reason: `a registry refused the set-up, which does not get the credentials in ${file.source}`,
    advice: advise(flags.join(' ')),
    isSure,
  };
}
