import { NeverSend } from '../../../base/config/never-send.ts';
import type { Config } from '../../../base/config/schema.ts';
import { isInNewFile, readProse, readRows, type Section } from '../../../base/git/patch.ts';
import { join, posix, standardPath } from '../../../base/os/path.ts';
import { visible } from '../../../base/quote.ts';
import { clip } from '../../../base/text.ts';
import type { Change } from '../change/change.ts';
import { maskRepeats, maskSection } from '../keys/mask.ts';
import { isSecretFile } from '../keys/screen.ts';

/** What a reviewer may see of one file, with its secrets masked. */
export interface Code {
  /** Its part of the change. A removed line has the number of the place where it stood. */
  rows: { line: number; text: string; signs: string; isNew: boolean }[];
  /** Its lines in the reviewed tree. */
  lines: string[];
  /** No reviewer may read the file itself, as with a secret file. */
  isWithheld: boolean;
}

const MAX_LINE_CHARS = 400;
/** A shorter quotation counts only if it is a whole line, since a fragment is found in any file. */
const LEAST_QUOTE_CHARS = 12;

/** Makes a function that reads each file once. `sections` are the masked ones that the reviewers were sent. */
export function codeReader(change: Change, sections: Section[], config: Config) {
  const neverSend = new NeverSend(config);
  const root = change.repository?.root ?? change.root;
  const files = new Map<string, Promise<Code>>();
  let known: string[] | undefined;
  /** A whole file is masked as a change to it would be, and also loses the passwords that only the change names. */
  function maskFile(path: string, text: string): string {
    known ??= [...change.widened, ...(change.withheld ?? [])].flatMap(
      (section) => maskSection(section, change.kind === 'plan').values,
    );
    const { section, values } = maskSection({ path, text }, true);
    return maskRepeats(maskRepeats([section], values), known)[0]?.text ?? '';
  }
  async function read(path: string): Promise<Code> {
    const section = sections.find((section) => section.path === path);
    // The whole file of a notebook holds its outputs, which a review leaves out.
    const isWithheld =
      /\.ipynb$/i.test(path) ||
      isSecretFile(section ?? { path }) ||
      Boolean(neverSend.entryCovering(join(root, path))) ||
      change.leftOut.some((file) => file.path === path) ||
      change.sections.some((file) => file.path === path && isSecretFile(file));
    const text = isWithheld ? undefined : await change.readFromTree?.(path).catch(() => undefined);
    const all = section ? (change.kind === 'plan' ? readProse : readRows)(section.text) : [];
    // A file that was sent as a summary has no numbered lines, and is shown as that summary again.
    const numbered = all.filter(({ line }) => line !== null);
    const rows = numbered.length > 0 ? numbered : all;
    return {
      rows: rows.flatMap((row) =>
        row.kind === 'heading' || row.text.trim() === ''
          ? []
          : { line: row.line ?? 0, text: row.text, signs: row.signs, isNew: isInNewFile(row) },
      ),
      lines: text && !text.includes('\0') ? maskFile(path, text).split(/\r?\n/) : [],
      isWithheld,
    };
  }
  return (given: string): Promise<Code> => {
    const name = standardPath(given);
    const path = posix.normalize(
      name.startsWith(`${change.root}/`) ? name.slice(change.root.length + 1) : name,
    );
    const code = files.get(path) ?? read(path);
    files.set(path, code);
    return code;
  };
}

/** The lines around a place, each behind its number and its sign. They come from the change if the file is part of it. */
export function excerpt({ rows, lines }: Code, line: number | null, reach: number): string[] {
  const all =
    rows.length > 0 ? rows : lines.map((text, at) => ({ line: at + 1, text, signs: ' ', isNew: true }));
  const found = all.findIndex((row) => row.line >= (line ?? 0));
  const middle = found < 0 ? all.length - 1 : found;
  return all
    .slice(Math.max(0, middle - reach), middle + reach + 1)
    .map((row) => `${(row.isNew && row.line) || ''}|${row.signs || ' '}${clip(row.text, MAX_LINE_CHARS)}`);
}

/** Whether the file holds this text, whatever its spacing. Removed lines count only in a file of which nothing is left. */
export function holdsQuote({ rows, lines }: Code, quotation: string): boolean {
  const squeeze = (text: string) => visible(text.replace(/\s+/g, ''));
  const kept = rows.filter(({ isNew }) => isNew);
  const changed = kept.length + lines.length > 0 ? kept : rows;
  const texts = [lines, changed.map(({ text }) => text)].map((text) => text.map(squeeze));
  // A model may copy the marks that stood before each line.
  const bare = quotation.replace(/^(?:> ?)?(?:\d*\|)?[+-]?|…$/gm, '');
  return [quotation, bare]
    .map(squeeze)
    .some(
      (wanted) =>
        /[\p{L}\p{N}]/u.test(wanted) &&
        texts.some((text) => (wanted.length < LEAST_QUOTE_CHARS ? text : text.join('')).includes(wanted)),
    );
}
