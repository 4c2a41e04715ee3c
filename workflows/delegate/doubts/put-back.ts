import { basename } from 'node:path/posix';
import { parseObject } from '../../../base/json.ts';

/** Gives `after` with the checks of `before`, or nothing if their checks are the same. */
export type PutBack = (before: string, after: string) => string | undefined;

const CHECK_KEYS =
  'scripts config workspaces wireit jest mocha ava tap jasmine c8 nyc babel eslintConfig eslintIgnore prettier stylelint standard xo'.split(
    ' ',
  );

const putBackKeys: PutBack = (before, after) => {
  const old = parseObject(before) ?? {};
  const now = parseObject(after) ?? {};
  const changed = CHECK_KEYS.filter((key) => JSON.stringify(old[key]) !== JSON.stringify(now[key]));
  if (changed.length === 0) return undefined;
  return `${JSON.stringify({ ...now, ...Object.fromEntries(changed.map((key) => [key, old[key]])) }, null, 2)}\n`;
};

/** The base's matches take the places of the worker's, in order. Those left over go at `end`. */
function putBackMatches(pattern: RegExp, end = /$/): PutBack {
  return (before, after) => {
    const find = (text: string) => (text.match(pattern) ?? []).map((part) => part.trimEnd());
    const old = find(before);
    if (old.join() === find(after).join()) return undefined;
    const replaced = after.replace(
      pattern,
      (part) => (old.shift() ?? '') + part.slice(part.trimEnd().length),
    );
    return `${replaced.replace(end, (tail) => old.map((part) => `\n${part}\n`).join('') + tail).trimEnd()}\n`;
  };
}

/** Matches the sections of a TOML or INI file whose names start with a match of `name`. */
const sections = ({ source: name }: RegExp) =>
  new RegExp(
    String.raw`^[ \t]*\[\[?[ "']*(?:${name}).*(?:\n(?![ \t]*\[\[?[\w "'.:*-]+\]\]?[ \t]*(?:#.*)?$).*)*`,
    'gm',
  );

const putBackInlineTests = putBackMatches(
  /^#\[cfg\(.*\b(?:test|any\(\)).*\]\s*(?:#.*\s*)*(?:pub )?mod \w+(?:;| \{(?:.*\}$|[\s\S]*?^\}))/gm,
);

const MIXED_FILES: [RegExp, PutBack][] = [
  [/^(package|composer)\.json$/, putBackKeys],
  [
    /^pyproject\.toml$/,
    putBackMatches(
      sections(/tool\b(?!\.(poetry|setuptools|uv|flit|maturin|pdm(?!\.scripts)|hatch(?!\.envs)))/),
    ),
  ],
  [/^setup\.cfg$/, putBackMatches(sections(/(?!metadata|options)\w/))],
  [/^Cargo\.toml$/, putBackMatches(sections(/(test|lib|profile|lints|workspace\.lints)\b/))],
  [
    /^pom\.xml$/,
    putBackMatches(
      /<(build|profiles)>[\s\S]*?<\/\1>|<([\w.]*(?:skip|Ignore)[\w.]*)>.*?<\/\2>/g,
      /<\/project>/,
    ),
  ],
  [/\.gradle(\.kts)?$/, putBackMatches(/^(?:test|tasks)\b(?:.*\{$[\s\S]*?^\}|.*)/gm)],
  [
    /\.rs$/,
    (before, after) => (before.includes('#[cfg(test)]') ? putBackInlineTests(before, after) : undefined),
  ],
];

/** Some files hold checks beside dependencies or code. For such a file, this finds how to put back the checks alone. */
export function findPutBack(path: string): PutBack | undefined {
  return MIXED_FILES.find(([name]) => name.test(basename(path)))?.[1];
}

/** An example and its expected output end at the next example, a blank line or the end of the docstring. */
const EXAMPLE = />>> (?:(?!"""|'''|\n[ \t]*(?:>>>|"""|'''|```|\n|$))[\s\S])*/g;
const MAIN_OR_END = /(?=\nif __name__\b)|$/;

const flatten = (example: string) => example.replace(/\s+/g, ' ').trim();

/** The base's lost examples take the places of the worker's new ones, and `append` adds those that are left over. */
function putBackExamples(append: (text: string, examples: string) => string): PutBack {
  return (before, after) => {
    const old = before.match(EXAMPLE) ?? [];
    const kept = new Set(after.match(EXAMPLE)?.map(flatten));
    const lost = old.filter((example) => !kept.has(flatten(example)));
    if (lost.length === 0) return undefined;
    const known = new Set(old.map(flatten));
    const text = after.replace(EXAMPLE, (example) =>
      known.has(flatten(example)) ? example : (lost.shift() ?? example),
    );
    return lost.length === 0 ? text : append(text, lost.join('\n').replace(/^[ \t]*/gm, '    '));
  };
}

const inModule = putBackExamples((text, examples) =>
  text.replace(MAIN_OR_END, () => `\n\ndef _examples():\n    """Run the examples.\n\n${examples}\n    """\n`),
);
const inProse = putBackExamples((text, examples) => `${text}\n${examples}\n`);

/** Python runs the `>>>` examples in a module or a document as tests. */
export function findDoctestPutBack(path: string): PutBack | undefined {
  if (path.endsWith('.py')) return inModule;
  return /\.(rst|md|txt)$/.test(path) ? inProse : undefined;
}
