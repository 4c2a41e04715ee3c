import { stripVTControlCharacters } from 'node:util';
import { UsageError } from '../../../base/errors.ts';
import type { Repository } from '../../../base/git/repository.ts';
import {
  type ChangedFile,
  type Comparing,
  comparing,
  isHuge,
  listChanged,
  pathsOf,
  readPatch,
} from './changed-files.ts';

/** One file's share of a change. */
export interface Section {
  path: string;
  /** Its name before a rename. */
  formerPath?: string;
  text: string;
}

/** A file starts at a `diff` line, or at a `---`/`+++` pair with no `diff` line above it. A patch may mix both. */
const FILE_START =
  /(?<=\n)(?=diff -)|(?<=\n)(?=--- [^\n]*\n\+\+\+ [^\n]*\n@@)(?<!(?:^|\n)diff -[^\n]*\n(?:[a-z][^\n]*\n){0,8})/;

/** The diff of every file that is not huge. */
export async function diffAllFiles(
  repository: Repository,
  scratch: string,
  base: string,
  tree: string,
): Promise<Section[]> {
  const options = comparing(repository, scratch);
  const files: ChangedFile[] = [];
  for (const file of await listChanged(base, tree, options))
    if (!(await isHuge(file, options))) files.push(file);
  return diffFiles(files, options);
}

export async function diffFiles(
  files: ChangedFile[],
  options: Comparing,
  maxParts?: number,
): Promise<Section[]> {
  if (files.length === 0) return [];
  const { order, patch } = await readPatch(files, options, maxParts);
  return splitPatch(patch, /(?<=\n)(?=diff --git )/).map((text, index) => ({
    ...pathsOf(order[index] ?? {}),
    text,
  }));
}

/** A diff that a caller made, by Git or by `diff -u`. */
export function parseDiff(given: string, name: string): Section[] {
  // Colour would hide the names of its files, and with them a secret.
  const patch = given.startsWith('\x1b[') ? stripVTControlCharacters(given) : given;
  if (patch.trim() !== '' && !/^(diff |@@ |--- |\+|\d+(,\d+)?[acd]\d)/m.test(patch))
    throw new UsageError(
      `--diff ${name} is not a diff`,
      'Give the output of `git diff` or `diff -u`. To review a text, use --plan.',
    );
  return splitPatch(patch, FILE_START).map((text) => {
    const header = text.split('\n@@', 1)[0] ?? '';
    const before = cleanName(/^(?:--- |rename from )(.*)$/m.exec(header)?.[1]);
    const after = cleanName(/^(?:\+\+\+ |rename to )(.*)$/m.exec(header)?.[1]);
    const path = after ?? before ?? cleanName(/^diff --git .* ("?b\/.*)$/m.exec(header)?.[1]) ?? name;
    return { path, formerPath: before, text };
  });
}

function cleanName(field: string | undefined): string | undefined {
  const name = field
    ?.split('\t')[0]
    ?.replace(/^"(.*)"$/, (_, quoted) => unquote(quoted))
    .replace(/^[ab]\//, '');
  return name === '/dev/null' ? undefined : name;
}

/** Git writes an odd name as a C string, with the bytes of UTF-8 in octal. */
function unquote(name: string): string {
  return name.replace(/((?:\\[0-7]{3})+)|\\(.)/g, (_, octal: string | undefined, char: string) => {
    const bytes = octal?.match(/\d+/g)?.map((digits) => Number.parseInt(digits, 8));
    return bytes ? Buffer.from(bytes).toString() : ('\x07\b\t\n\v\f\r'['abtnvfr'.indexOf(char)] ?? char);
  });
}

/** A file that changed its type comes as two patches under one heading. */
function splitPatch(patch: string, start: RegExp): string[] {
  const sections: string[] = [];
  for (const text of patch.split(start).filter((piece) => piece.trim() !== '')) {
    const heading = text.slice(0, text.indexOf('\n') + 1);
    const continues = heading.startsWith('diff --git ') && sections.at(-1)?.startsWith(heading);
    sections.push(continues ? sections.pop() + text : text);
  }
  return sections;
}
