import { stripVTControlCharacters } from 'node:util';
import { UsageError } from '../errors.ts';

/** One file's share of a patch. */
export interface Section {
  path: string;
  /** Its path before a rename. */
  formerPath?: string;
  text: string;
  /** What the text shows, if it is not Git's own diff of the file. */
  form?: string;
  /** None of the file's values is in the text, so it may be sent even of a secret file. */
  hasNoValues?: boolean;
}

/** One line of a section. */
export interface Row {
  /** A `header` names the file, a `heading` starts a hunk, and a `note` is `\ No newline at end of file`. */
  kind: 'header' | 'heading' | 'note' | 'added' | 'removed' | 'kept';
  /** The marks in front of `text`. A merge's diff has one for each parent. */
  signs: string;
  text: string;
  /** Where `text` starts in the section. */
  offset: number;
  /** How far the new file and the old one have got at this row. Both are null until a heading has said. */
  line: number | null;
  oldLine: number | null;
}

const GIT_FILE_START = /(?<=\n)(?=diff --git )/;
/** A file starts at a `diff` line, or at a `---`/`+++` pair with no `diff` line above it. A patch may mix both. */
const ANY_FILE_START =
  /(?<=\n)(?=diff -)|(?<=\n)(?=--- [^\n]*\n\+\+\+ [^\n]*\n@@)(?<!(?:^|\n)diff -[^\n]*\n(?:[a-z][^\n]*\n){0,8})/;
/** A unified or combined heading, or that of a plain `diff`. */
const HEADING = /^(?:@(@+) [-\d, ]+\+(\d+)(?:,\d+)? @@+|\d+(?:,\d+)?[acd](\d+)(?:,\d+)?\r?$)/;

/** Splits a patch that a caller made, with Git or with `diff`. A section that names no file is called `name`. */
export function parseDiff(given: string, name: string): Section[] {
  // Colour would hide the names of its files, and with them a secret.
  const patch = given.startsWith('\x1b[') ? stripVTControlCharacters(given) : given;
  if (patch.trim() !== '' && !/^(diff |@@ |--- |\+|\d+(,\d+)?[acd]\d)/m.test(patch))
    throw new UsageError(
      `--diff ${name} is not a diff`,
      'Give the output of `git diff` or `diff -u`. To review a text, use --plan.',
    );
  return splitPatch(patch, ANY_FILE_START).map((text) => {
    const header = text.split('\n@@', 1)[0] ?? '';
    const before = cleanName(/^(?:--- |rename from )(.*)$/m.exec(header)?.[1]);
    const after = cleanName(/^(?:\+\+\+ |rename to )(.*)$/m.exec(header)?.[1]);
    const path = after ?? before ?? cleanName(/^diff --git .* ("?b\/.*)$/m.exec(header)?.[1]) ?? name;
    return { path, formerPath: before, text };
  });
}

/** The text of each file in a patch. A file that changed its type comes as two patches under one first line. */
export function splitPatch(patch: string, start = GIT_FILE_START): string[] {
  const sections: string[] = [];
  for (const text of patch.split(start).filter((piece) => piece.trim() !== '')) {
    const first = text.slice(0, text.indexOf('\n') + 1);
    const continues = first.startsWith('diff --git ') && sections.at(-1)?.startsWith(first);
    sections.push(continues ? sections.pop() + text : text);
  }
  return sections;
}

/** Reads a section's text. It gives exactly one row for each line, so no text is skipped. */
export function readRows(section: string): Row[] {
  let line: number | null = null;
  let oldLine: number | null = null;
  let width = 1;
  let end = 0;
  return section.split('\n').map((whole): Row => {
    const offset = end;
    end += whole.length + 1;
    const asWhole = (kind: Row['kind']) => ({ kind, signs: '', text: whole, offset, line, oldLine });
    const heading = HEADING.exec(whole);
    if (heading) {
      line = Number(heading[2] ?? heading[3]);
      oldLine = Number(/\d+/.exec(whole)?.[0]);
      width = heading[1]?.length ?? 1;
      return asWhole('heading');
    }
    if (whole.startsWith('diff ') || (line === null && /^(?:\+\+\+|---) /.test(whole))) {
      [line, oldLine, width] = [null, null, 1];
      return asWhole('header');
    }
    if (whole.startsWith('\\ ')) return asWhole('note');

    const signs = /^[-+<> ]*/.exec(whole.slice(0, width))?.[0] ?? '';
    const kind = /[-<]/.test(signs) ? 'removed' : /[+>]/.test(signs) ? 'added' : 'kept';
    const row = { ...asWhole(kind), signs, text: whole.slice(signs.length), offset: offset + signs.length };
    if (line !== null && kind !== 'removed') line++;
    if (oldLine !== null && kind !== 'added') oldLine++;
    return row;
  });
}

/** Reads a text that is no diff, such as a plan, as rows that are all new. */
export function readProse(prose: string): Row[] {
  let end = 0;
  return prose.split('\n').map((text, index) => {
    const offset = end;
    end += text.length + 1;
    return { kind: 'added', signs: '', text, offset, line: index + 1, oldLine: null };
  });
}

export const isChanged = ({ kind }: Row): boolean => kind === 'added' || kind === 'removed';
export const isInNewFile = ({ kind }: Row): boolean => kind === 'added' || kind === 'kept';

/** The row as it stood in its section. */
export const spellRow = ({ signs, text }: Row): string => signs + text;

export function isBinary({ text }: Section): boolean {
  return /\n(?:Binary files [^\n]* differ|GIT binary patch)\n/.test(text);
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
