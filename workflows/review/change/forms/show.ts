import { readAsText } from '../../../../base/git/bytes.ts';
import { isBinary, type Section } from '../../../../base/git/patch.ts';
import { isPlainFile, isSubmodule } from '../../../../base/git/tree.ts';
import { isSecretFile } from '../../keys/screen.ts';
import type { LeftOut } from '../../unseen.ts';
import { type ChangedFile, type Comparison, diffTexts, readContents, type Texts } from '../compare.ts';
import { summariseLockfile } from './lockfile.ts';
import { isMedia } from './media.ts';
import { withoutOutputs } from './notebook.ts';
import { maskSettings, syntaxOf } from './settings.ts';

export type Form = 'lockfile' | 'notebook' | 'secret' | 'generated' | 'minified';

/** What reviewers get of a file. `why` is set if that is not enough for it to count as seen. */
export interface Shown {
  section?: Section;
  why?: LeftOut['why'];
}

/** A generated or minified file is sent if its diff is no larger than this. */
const SMALL_BYTES = 40_000;
const LONG_LINE = /^.{2000,}$/gm;
const POINTER = /^[ +]version https:\/\/git-lfs\.github\.com\/spec\/|^\+\/annex\/objects\//m;

/** A section that we write ourselves, under a line that says what it is. */
export function note({ path, formerPath }: ChangedFile, form: string, lines: string[] = []): Section {
  const name = (given: string) => (/[\r\n]/.test(given) ? JSON.stringify(given) : given);
  const header = `diff --git a/${name(formerPath ?? path)} b/${name(path)}`;
  const text = `${[header, `(${form})`, ...lines].join('\n')}\n`;
  return { path, formerPath, form, text, hasNoValues: lines.length === 0 };
}

const labelled = (section: Section, form: string): Section => ({
  ...section,
  form,
  text: section.text.replace('\n', () => `\n(${form})\n`),
});

/** Why Git's own diff of a file does not show what is in it, if it does not. */
export function whyHidden(file: ChangedFile, section: Section): LeftOut['why'] | undefined {
  if (isBinary(section)) return 'binary';
  if (isSubmodule(file.after) && file.after?.id !== file.before?.id) return 'submodule';
  return file.bytes < 1000 && POINTER.test(section.text) ? 'filtered' : undefined;
}

/** Those of these files whose names and first bytes say that they are media. */
export async function findMedia(files: ChangedFile[], comparison: Comparison): Promise<Set<ChangedFile>> {
  const named = files.filter((file) => isMedia(file));
  const contentOf = await readContents(named, comparison);
  return new Set(named.filter((file) => isMedia(file, contentOf(file.after))));
}

/** Makes the form of each of these files. `plain` has Git's own diff of those that are small enough to be read so. */
export async function showInForms(
  forms: Map<ChangedFile, Form>,
  plain: Section[],
  comparison: Comparison,
): Promise<Map<ChangedFile, Shown>> {
  const contentOf = await readContents([...forms.keys()], comparison);
  const shown = new Map<ChangedFile, Shown>();
  const rewritten = new Map<ChangedFile, Texts>();
  for (const [file, form] of forms) {
    const [before, after] = [file.before, file.after].map((side) => {
      const bytes = contentOf(side);
      return side ? bytes && readAsText(bytes)?.text : '';
    });
    shown.set(file, { why: form === 'notebook' ? 'huge' : form });
    if (before === undefined || after === undefined || !isPlainFile(file.after)) continue;
    if (form !== 'secret' && POINTER.test(`+${after.slice(0, 50)}`)) {
      shown.set(file, { why: 'filtered' });
      continue;
    }
    const lines = form === 'lockfile' ? summariseLockfile(before, after) : [];
    if (lines.length > 0)
      shown.set(file, {
        section: note(file, 'a lockfile, as what changed for each package, without checksums', lines),
      });
    else if (form === 'secret') {
      // A file that loses its secret name is an ordinary one from then on, and no reviewer has seen its values.
      const syntax = isSecretFile({ path: file.path }) ? syntaxOf(file.path) : undefined;
      const diff = plain.find(({ path }) => path === file.path);
      if (!syntax || !diff || isBinary(diff) || diff.formerPath !== file.formerPath) continue;
      const { text, opaque } = maskSettings(diff.text, syntax, before, after);
      const section = labelled(
        { ...diff, text, hasNoValues: true },
        'a secret file, with every value masked',
      );
      shown.set(file, { section, why: opaque ? 'secret' : undefined });
    } else {
      const rewrite = form === 'notebook' ? withoutOutputs : breakLongLines;
      rewritten.set(file, [rewrite(before), rewrite(after)]);
    }
  }
  const limitOf = (file: ChangedFile) => (forms.get(file) === 'notebook' ? 5 << 20 : SMALL_BYTES);
  for (const [file, section] of await diffTexts(rewritten, comparison)) {
    if (Buffer.byteLength(section.text) > limitOf(file)) continue;
    const form =
      forms.get(file) === 'notebook'
        ? 'a notebook, as its cells without their outputs'
        : 'a file that a program wrote; any very long line is broken up';
    shown.set(file, { section: labelled(section, form) });
  }
  return shown;
}

/** A small edit to a file of one line then gives a small diff. */
const breakLongLines = (text: string) =>
  text.replace(LONG_LINE, (line) => line.replace(/[;}](?=[^;}])/g, '$&\n'));

/** A file that is deleted, or only moved, brings no content, so saying that much shows all of its change. */
export function showWithoutContent(file: ChangedFile): Section | undefined {
  if (!file.after) return note(file, 'this file is deleted, and its content is not shown');
  const isSame = file.before?.id === file.after.id;
  // A secret file that loses its name would be sent from then on.
  if (!isSame || (isSecretFile(file) && !isSecretFile({ path: file.path }))) return undefined;
  return note(file, `this file keeps its content, and has the mode ${file.after.mode}`);
}
