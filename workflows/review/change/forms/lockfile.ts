import { tryOr } from '../../../../base/errors.ts';

/** What a lockfile says, as the facts under each package's name. */
type Packages = Map<string, string[]>;

const CHECKSUM =
  /\b(?:sha\d+[-:=]|h1:|md5:)[\w+/=-]{20,}|\b(?:\d+c\d\/)?[\da-f]{64,}\b|(?<=\.tgz)#[\da-f]{40}|[\w+/]{86}==/g;
const ONLY_CHECKSUM = /^\W*(?:integrity|checksum|hash|resolution\W+integrity)?\W*<checksum>\W*$/;
const ESSENTIAL =
  /^\W*(?:name|version|resol|source|remote|registry|url|git|rev|ref|path|dist|repo|owner|link|bin)|script|build|\/\/|@[\w.-]+:|\b(?:npm|file|link|github):|^\S+ [(v]\d|^\S+=/i;
/** What a package says about itself changes nothing that is installed. */
const BLURB = /^(?:funding|license|description|deprecated|authors|keywords|homepage|support)\b/;
const WHOLE_FILE = '(the file)';
const LIST = /^(?:packages?|snapshots|importers|dependencies):$/;
const TARBALL = /^resolved\W+(\w+:\/\/[^/]+)\/((?:@[^/]+\/)?([^/]+))\/-\/\3-([^/]+)\.tgz(?:<checksum>)?"?$/;
/** Over this size, a summary keeps only names, versions, sources and what runs on installing. */
const DETAILED_BYTES = 16_000;

/** One line for each package that differs. There is none if only the layout does. */
export function summariseLockfile(before: string, after: string): string[] {
  const [old, now] = [readPackages(before), readPackages(after)];
  const names = [...new Set([...now.keys(), ...old.keys()])];
  const detailed = names.flatMap((name) => describe(name, old.get(name), now.get(name), () => true));
  if (detailed.join('\n').length <= DETAILED_BYTES) return detailed;

  const usual = commonestHost(before) ?? commonestHost(after);
  const isTelling = (fact: string, name: string, facts: string[]) => {
    // Where one entry holds many packages, as in mix.lock, any of its facts may be a version or a source.
    if (!isOnePackage(name, facts)) return true;
    const [, host, fetched, , version] = TARBALL.exec(fact) ?? [];
    const isOwn = name.replace(/^.*(?:node_modules\/| > )|^"|(?<=[^"/ ])@.*$/g, '') === fetched;
    const hasVersion = facts.some((other) => other.replaceAll('"', '') === `version ${version}`);
    return ESSENTIAL.test(fact) && !(host === usual && isOwn && hasVersion);
  };
  const brief = names.flatMap((name) => describe(name, old.get(name), now.get(name), isTelling));
  return usual
    ? [` Where no source is given, a package comes from its usual place on ${usual}.`, ...brief]
    : brief;
}

const isOnePackage = (name: string, facts: string[]) =>
  name !== WHOLE_FILE && (/@\d/.test(name) || facts.some((fact) => /^version[ :]/.test(fact)));

function describe(
  name: string,
  old: string[] | undefined,
  now: string[] | undefined,
  isTelling: (fact: string, name: string, facts: string[]) => boolean,
): string[] {
  const label = shorten(name).replace(/^packages > (?:node_modules\/)?/, '');
  if (!now) return [`-${label}`];
  const [gone, come] = [without(old ?? [], now), without(now, old ?? [])];
  if (old && gone.length + come.length === 0) return [];
  const show = (facts: string[], all: string[]) =>
    [...new Set(facts.map(shorten))]
      .filter((fact) => !ONLY_CHECKSUM.test(fact) && isTelling(fact, name, all))
      .join(', ');
  const [was, is] = [show(gone, old ?? []), show(come, now)];
  if (!old) return [`+${label}${is && `: ${is}`}`];
  if (was !== is) return [`+${label}: ${was || '(nothing)'} -> ${is || '(nothing)'}`];
  const hasChecksum = [...gone, ...come].some((fact) => fact.search(CHECKSUM) >= 0);
  const what = come.length === 0 ? 'a checksum was removed' : 'a checksum changed';
  return [
    `+${label}: ${hasChecksum ? `${what}, with the same version and source` : 'other details changed'}`,
  ];
}

function without(facts: string[], others: string[]): string[] {
  const known = new Set(others);
  return facts.filter((fact) => !known.has(fact));
}

/** A Python package lists a file for each platform, and these become one fact. */
const shorten = (fact: string) =>
  fact
    .replace(CHECKSUM, '<checksum>')
    .replace(/\/[\da-f]{2}\/[\da-f]{2}\/[\da-f]{60}\//g, '/…/')
    .replace(/(-\d[\w.!+]*)-[\w.-]+\.whl/g, '$1.whl')
    .replace(/, (?:size = \d+|upload[-_]time = "[^"]*"|hash = "<checksum>")/g, '');

function commonestHost(text: string): string | undefined {
  const counts = new Map<string, number>();
  for (const [, host = ''] of text.matchAll(/resolved\W+(\w+:\/\/[^/\s]+)/g))
    counts.set(host, (counts.get(host) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0];
}

function readPackages(text: string): Packages {
  const packages: Packages = new Map();
  /** A name that comes again is numbered, so that no fact can move between the two unnoticed. */
  function open(name: string): string[] {
    let key = name;
    for (let count = 2; packages.has(key); count++) key = `${name} #${count}`;
    const facts: string[] = [];
    packages.set(key, facts);
    return facts;
  }
  const json: unknown = tryOr(() => JSON.parse(text), undefined);
  if (isObject(json)) readObject(json, [], open);
  else readLines(text, open);
  return packages;
}

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null;
const spell = (value: unknown) =>
  typeof value === 'string' && !/[\r\n]/.test(value) ? value : JSON.stringify(value);

/** Each object with a version is a package, and any other belongs to the nearest one around it. */
function readObject(object: Record<string, unknown>, path: string[], open: (name: string) => string[]): void {
  const facts = open(path.join(' > ') || WHOLE_FILE);
  function walk(inner: Record<string, unknown>, keys: string[]): void {
    for (const [key, value] of Object.entries(inner)) {
      const name = Array.isArray(inner)
        ? spell(Object(value).name ?? Object(value).identity ?? '')
        : spell(key);
      const here = name === '' ? keys : [...keys, name];
      if (isObject(value) && 'version' in value) readObject(value, [...path, ...here], open);
      else if (path.length > 0 && keys.length === 0 && BLURB.test(key)) continue;
      else if (isObject(value)) walk(value, here);
      else facts.push(`${here.join('.')} ${spell(value)}`);
    }
  }
  walk(object, []);
}

/** A package starts at a table of TOML, at a line that is not indented, or at an entry of a list of packages. */
function readLines(text: string, open: (name: string) => string[]): void {
  const lines = text.split(/\r?\n/).filter((line) => line.trim() !== '');
  const isToml = lines.some((line) => /^\[\[[\w.]+\]\]$/.test(line));
  let facts = lines.length > 0 && isToml ? open(WHOLE_FILE) : [];
  let list: string | undefined;
  for (const [index, line] of lines.entries()) {
    const fact = line.trim();
    if (isToml) {
      const name = /^name = "(.*)"$/.exec(lines[index + 1] ?? '')?.[1];
      if (line.startsWith('[[') && name) facts = open(name);
      else if (!BLURB.test(fact) && !line.startsWith('name = ')) facts.push(fact);
    } else if (/^\S/.test(line)) {
      list = LIST.test(line) ? line.slice(0, -1) : undefined;
      const [, module, rest] = /^(\S+) (v\d\S* h1:\S+)$/.exec(line) ?? [];
      facts = open(module ?? fact.replace(/:$/, ''));
      if (rest) facts.push(rest);
    } else if (list && /^ {2}\S.*:(?: \{\})?$/.test(line))
      facts = open(`${list} > ${fact.replace(/:(?: \{\})?$/, '')}`);
    else if (list !== 'importers' || !/^(?:specifier|version): /.test(fact)) facts.push(fact);
    // A workspace's versions stand under the names of their packages.
    else facts.push(`${fact} of ${facts.findLast((earlier) => earlier.endsWith(':'))?.slice(0, -1)}`);
  }
}
