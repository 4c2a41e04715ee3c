import { writeFileSync } from 'node:fs';
import { readPatch } from '../../../base/git/diff.ts';
import { GitError, inBatches } from '../../../base/git/git.ts';
import { isChanged, type Row, readRows, type Section, spellRow } from '../../../base/git/patch.ts';
import { join } from '../../../base/os/path.ts';
import type { Comparison } from './compare.ts';

/** The endings of source files, under the diff driver that tells Git where a function starts. All but `script` are Git's own. */
const DRIVERS = {
  bash: 'sh bash zsh',
  cpp: 'c h cc cpp cxx hpp',
  csharp: 'cs',
  elixir: 'ex exs',
  golang: 'go',
  java: 'java groovy',
  objc: 'm mm',
  perl: 'pl pm',
  php: 'php',
  python: 'py pyi',
  ruby: 'rb',
  rust: 'rs',
  script: 'js jsx mjs cjs ts tsx mts cts vue svelte kt kts scala swift dart lua zig r jl',
};

/** The driver `script` takes a method's head or any line that is not indented, but no statement and no callback. */
const SCRIPT_HEADS = [
  '!^[ \t]*(if|else|for|while|switch|when|catch|return|await)[ \t(]',
  '!^[ \t].*=>',
  '^[ \t]+(([a-z]+\\*? )*[#A-Za-z_$][A-Za-z0-9_$]*(<[^()]*>)?\\([^;\'"`]*\\{)[[:space:]]*$',
  '^[A-Za-z_$].*$',
].join('\n');

export const CODE_ENDINGS = Object.values(DRIVERS).flatMap((endings) => endings.split(' '));
export const isCode = (path: string): boolean => CODE_ENDINGS.includes(path.split('.').at(-1) ?? '');

/** A hunk may grow by this much. */
const MOST_ADDED = { lines: 60, bytes: 2000 };
const MOST_FILES = 200;
const LIMITS = { maxBytes: 32 << 20, timeoutMs: 20_000 };

/** The same sections, with each hunk widened to the function around it, where that is small. */
export async function widenSections(
  sections: Section[],
  { base, tree, options }: Comparison,
): Promise<Section[]> {
  // A file that is added or deleted is shown whole already.
  const paths = sections
    .filter(
      ({ path, text, form }) =>
        !form && isCode(path) && text.includes('\n@@ ') && !/\n(?:new|deleted) file mode /.test(text),
    )
    .slice(0, MOST_FILES)
    .flatMap(({ path, formerPath }) => [path, ...(formerPath ? [formerPath] : [])]);
  if (paths.length === 0) return sections;

  const attributes = join(options.cwd, 'drivers');
  const lines = Object.entries(DRIVERS).flatMap(([driver, endings]) =>
    endings.split(' ').map((ending) => `*.${ending} diff=${driver}\n`),
  );
  writeFileSync(attributes, lines.join(''));
  const settings = [
    ...(options.settings ?? []),
    `core.attributesFile=${attributes}`,
    `diff.script.xfuncname=${SCRIPT_HEADS}`,
  ];
  const [fitting = []] = inBatches(paths.map((path) => `:(literal)${path}`));
  const args = ['--function-context', base, tree, '--', ...fitting];
  const wide = await readPatch(args, { ...options, ...LIMITS, settings }).catch((error) => {
    // A review can do without the context.
    if (error instanceof GitError) return [];
    throw error;
  });
  return sections.map((section) => {
    const twin = wide.find(
      ({ path, formerPath }) => path === section.path && formerPath === section.formerPath,
    );
    return twin && !section.form ? { ...section, text: capContext(section.text, twin.text) } : section;
  });
}

/** Takes each hunk of `wide` that is not much larger than the hunks of `narrow` which lie in it, and else takes those. */
function capContext(narrow: string, wide: string): string {
  const [header = [], ...rest] = hunksOf(narrow);
  const chosen = hunksOf(wide)
    .slice(1)
    .flatMap((hunk) => {
      const beyond = rest.findIndex(([heading]) => Number(heading?.oldLine) > Number(hunk.at(-1)?.oldLine));
      const inside = rest.splice(0, beyond < 0 ? rest.length : beyond);
      const rows = inside.flat();
      const isSmall =
        hunk.length - rows.length <= MOST_ADDED.lines * inside.length &&
        bytesOf(hunk) - bytesOf(rows) <= MOST_ADDED.bytes * inside.length;
      return isSmall && changesOf(hunk) === changesOf(rows) ? hunk : rows;
    });
  return `${[...header, ...chosen, ...rest.flat()].map(spellRow).join('\n')}\n`;
}

/** The file's header comes first, as if it were a hunk. */
function hunksOf(text: string): Row[][] {
  const hunks: Row[][] = [[]];
  for (const row of readRows(text.replace(/\n$/, ''))) {
    if (row.kind === 'heading') hunks.push([]);
    hunks.at(-1)?.push(row);
  }
  return hunks;
}

const bytesOf = (rows: Row[]) => Buffer.byteLength(rows.map(spellRow).join('\n'));
/** Widening must never lose or alter a changed line. */
const changesOf = (rows: Row[]) => rows.filter(isChanged).map(spellRow).join('\n');
