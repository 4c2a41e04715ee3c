import type { RepositoryFile } from '../../../base/config/repository-file.ts';
import type { Section } from '../../../base/git/patch.ts';
import { isBinary } from '../../../base/git/patch.ts';
import { isPlainFile } from '../../../base/git/tree.ts';
import { gitGlobs } from '../../../base/glob.ts';
import { sha256 } from '../../../base/text.ts';
import { isSecretFile } from '../keys/screen.ts';
import type { ReviewRequest } from '../options.ts';
import type { LeftOut, Unseen } from '../unseen.ts';
import type { ChangedFile, Comparison } from './compare.ts';
import { isHuge, readSections } from './compare.ts';
import { defaultReasons } from './defaults.ts';
import { isMedia } from './forms/media.ts';
import { isNotebook } from './forms/notebook.ts';
import { type Form, findMedia, showInForms, showWithoutContent, whyHidden } from './forms/show.ts';

interface Scoped {
  sections: Section[];
  withheld: Section[];
  unsearched?: ChangedFile[];
  leftOut: LeftOut[];
  unseen: Unseen[];
  contents?: Map<string, string>;
}

/** A file is sent in a form, or left out for a reason. With neither, it is sent as Git's diff. */
interface Treatment {
  form?: Form;
  why?: Why;
  /** The base or the caller left it out, so a pass does not wait for it. */
  isExempt?: boolean;
}

export type Scoping = Pick<ReviewRequest, 'exclude' | 'include' | 'maxParts'>;
type Why = LeftOut['why'];
type Named = Pick<Section, 'path' | 'formerPath'>;

/** The diffs of files that are not sent as they are get read too, smallest first, up to these sizes. */
const WITHHELD_FILE_BYTES = 2 << 20;
const WITHHELD_BYTES = 8 << 20;

const namesOf = ({ path, formerPath }: Named) => (formerPath ? [path, formerPath] : [path]);

/** Decides in which form each file of a Git change is reviewed, and only then reads it. */
export async function scopeTrees(
  comparison: Comparison,
  request: Scoping,
  settings: RepositoryFile,
): Promise<Scoped> {
  const { base, files, options } = comparison;
  const defaults = await defaultReasons(files.flatMap(namesOf), base, options);
  const isConfigured = gitGlobs(settings.review?.exclude);
  const isIncluded = gitGlobs(request.include);
  const isExcluded = gitGlobs(request.exclude);

  async function treatmentOf(file: ChangedFile): Promise<Treatment> {
    // A renamed file needs a reason under both of its names, or a rename could hide code.
    const names = namesOf(file);
    const isPlain = isPlainFile(file.after ?? file.before);
    const reasons = names.map((name) => (isPlain ? defaults.get(name) : undefined));
    const isAskedFor = !file.isUnread && names.some(isIncluded);
    if (!isAskedFor && names.every((name, index) => isConfigured(name) || reasons[index] === 'marked'))
      return { why: reasons[0] === 'marked' ? 'generated' : 'configured', isExempt: true };
    if (names.every(isExcluded) && !isMedia(file)) return { why: 'excluded', isExempt: true };
    if (isSecretFile(file)) return { form: 'secret' };
    if (isAskedFor) return {};
    if (isPlain && names.every(isNotebook)) return { form: 'notebook' };
    const reason = reasons.every(Boolean) ? reasons.at(-1) : undefined;
    if (reason === 'filtered') return { why: reason };
    if (reason) return { form: reason === 'marked' ? 'generated' : reason };
    return (await isHuge(file, comparison)) ? { why: 'huge' } : {};
  }
  const treatments = new Map<ChangedFile, Treatment>();
  for (const file of files) treatments.set(file, await treatmentOf(file));

  const kept = new Set([...treatments].flatMap(([file, { why, form }]) => (why || form ? [] : [file])));
  const plain = await readSections([...kept], comparison, request.maxParts);
  const others = files.filter((file) => !kept.has(file));
  const small = new Set(worthReading(others));
  const withheld = await readSections([...small], comparison);
  const forms = new Map([...treatments].flatMap(([file, { form }]) => (form ? [[file, form] as const] : [])));
  const shown = await showInForms(forms, withheld, comparison);
  const unasked = [...kept].filter((file) => !isIncluded(file.path));
  const filtered = await newlyFiltered(unasked, comparison);
  const byPath = new Map(plain.map((section) => [section.path, section]));

  const sections = [...plain];
  const out = new Map<ChangedFile, Why>();
  for (const [file, treatment] of treatments) {
    const own = byPath.get(file.path);
    const hidden = filtered.has(file.path) ? 'filtered' : own && whyHidden(file, own);
    const { section, why } = shown.get(file) ?? { why: treatment.why ?? hidden };
    const named = why && !own && !treatment.isExempt && !isMedia(file) ? showWithoutContent(file) : undefined;
    const formed = named ?? section;
    if (formed) sections.push(formed);
    if (why && !named) out.set(file, why);
  }
  const open = [...out.keys()].filter((file) => file.after && !treatments.get(file)?.isExempt);
  const media = await findMedia(open, comparison);
  return {
    sections: sections.sort((a, b) => Buffer.compare(Buffer.from(a.path), Buffer.from(b.path))),
    withheld,
    unsearched: others.filter((file) => file.after && !small.has(file) && out.get(file) !== 'excluded'),
    leftOut: [...out].map(([{ path }, why]) => ({ path, why })),
    unseen: open.flatMap((file) => {
      const why = out.get(file);
      return why && !media.has(file) ? [{ path: file.path, why, content: contentOf(file) }] : [];
    }),
    contents: new Map(files.map((file) => [file.path, contentOf(file)])),
  };
}

const contentOf = ({ after }: ChangedFile) => (after ? `${after.mode} ${after.id}` : 'deleted');

/** A filter that the change itself turns on hides nothing that Git stores. But that may be only a pointer. */
async function newlyFiltered(files: ChangedFile[], { files: all, tree, options }: Comparison) {
  const paths = files.filter((file) => isPlainFile(file.after)).map(({ path }) => path);
  const reasons = all.some(({ path }) => path.endsWith('.gitattributes'))
    ? await defaultReasons(paths, tree, options)
    : [];
  return new Set([...reasons].flatMap(([path, why]) => (why === 'filtered' ? [path] : [])));
}

function worthReading(files: ChangedFile[]): ChangedFile[] {
  let total = 0;
  return files
    .filter(({ after, bytes }) => after && bytes <= WITHHELD_FILE_BYTES)
    .sort((a, b) => a.bytes - b.bytes)
    .filter(({ bytes }) => {
      total += bytes;
      return total <= WITHHELD_BYTES;
    });
}

/** A caller chose the files of a diff, so only --exclude leaves any out. */
export function scopeDiff(all: Section[], { exclude }: Scoping): Scoped {
  const isExcluded = gitGlobs(exclude);
  const isPicture = (section: Section) => isBinary(section) && isMedia(section);
  const isOut = (section: Section) => namesOf(section).every(isExcluded) && !isPicture(section);
  const withheld = all.filter(isOut);
  const sections = all.filter((section) => !isOut(section));
  const binary = sections.filter((section) => isBinary(section) && !isSecretFile(section));
  return {
    sections,
    withheld,
    leftOut: [
      ...withheld.map(({ path }) => ({ path, why: 'excluded' as const })),
      ...binary.map(({ path }) => ({ path, why: 'binary' as const })),
    ],
    unseen: binary
      .filter((section) => !isPicture(section) && !section.text.includes('\ndeleted file mode '))
      .map(({ path, text }) => ({ path, why: 'binary', content: sha256(text) })),
  };
}
