import { KEY_FOLDER } from '../../../base/boundary/credentials.ts';
import type { Section } from '../../../base/git/patch.ts';
import { isChanged, readRows } from '../../../base/git/patch.ts';
import { hasSecretName, isPipeline } from '../../../base/secrets/file-names.ts';
import { rememberValues } from '../../../base/secrets/workspace.ts';
import { sha256 } from '../../../base/text.ts';
import type { Unseen } from '../unseen.ts';
import { HEADLESS } from './armour.ts';
import { type AddedKey, maskRepeats, maskSection } from './mask.ts';

interface Screenable {
  kind: 'change' | 'plan';
  sections: Section[];
  /** These are searched for keys, and never sent. */
  withheld?: Section[];
  /** What identifies the content of each file. Without it, the file's diff does. */
  contents?: Map<string, string>;
  readFromTree?(path: string): Promise<string | undefined>;
}

interface Screened {
  /** The files that must not be sent. */
  unseen: Unseen[];
  /** What may be sent, with its secrets masked. */
  sections: Section[];
  /** The keys that the change adds, also in files that are left out. */
  keys: AddedKey[];
}

/** Decides what reviewers see of a change. A file that holds a key among code is masked, so its code is still reviewed. */
export async function screen(change: Screenable, isNeverSent = (_path: string) => false): Promise<Screened> {
  const screened: Screened = { sections: [], unseen: [], keys: [] };
  const found: string[][] = [];
  const withheld = new Set(change.withheld);
  const all = [...withheld, ...change.sections];
  // A secret file of another commit is not on the disk, so its values are known only from here.
  for (const { path, text } of all.filter((section) => isSecretFile(section) && !isMasked(section))) {
    const rows = readRows(text).filter(isChanged);
    rememberValues(path, rows.map((row) => row.text).join('\n'));
  }
  for (const original of all) {
    const { path, formerPath = path } = original;
    const isSecret = isSecretFile(original) && !isMasked(original);
    const { section, keys, values } = maskSection(original, change.kind === 'plan');
    found.push(values);
    if (!withheld.has(original)) {
      const content = change.contents?.get(path) ?? sha256(original.text);
      if (isSecret || [path, formerPath].some(isNeverSent))
        screened.unseen.push({ path: section.path, why: 'secret', content });
      else screened.sections.push({ ...section, form: original.form });
    }
    // Encoded lines with no heading in view may belong to a certificate, which the whole file shows.
    const whole = keys.some(({ kind }) => kind === HEADLESS)
      ? await change.readFromTree?.(original.path)
      : undefined;
    // A file that is sent in a form is searched twice.
    const known = screened.keys.filter(({ file }) => keys.length > 0 && file === section.path);
    for (const key of keys.filter(({ value }) => !known.some((other) => other.value === value)))
      if (key.kind !== HEADLESS || (whole?.includes('PRIVATE KEY') ?? true))
        screened.keys.push({ ...key, blocks: key.blocks || (isSecret && !isPipeline(path)) });
  }
  return { ...screened, sections: maskRepeats(screened.sections, found.flat()) };
}

/** Only a section that we wrote without the file's values may be sent of a secret file. */
const isMasked = ({ hasNoValues }: Section) => hasNoValues === true;

export const isSecretFile = ({ path, formerPath = path }: Omit<Section, 'text'>): boolean =>
  [path, formerPath].some((name) => hasSecretName(name) || KEY_FOLDER.test(`/${name}`));
