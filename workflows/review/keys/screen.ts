import { KEY_FOLDER } from '../../../base/boundary/credentials.ts';
import type { Section } from '../../../base/git/patch.ts';
import { isBinary, isChanged, readRows } from '../../../base/git/patch.ts';
import { hasSecretName } from '../../../base/secrets/file-names.ts';
import { rememberValues } from '../../../base/secrets/workspace.ts';
import type { Estimate } from '../result.ts';
import { HEADLESS } from './armour.ts';
import { type AddedKey, maskRepeats, maskSection } from './mask.ts';

interface Screenable {
  kind: 'change' | 'plan';
  sections: Section[];
  /** These are searched for keys, and never sent. */
  withheld?: Section[];
  readFromTree?(path: string): Promise<string | undefined>;
}

interface Screened extends Pick<Estimate, 'left_out'> {
  /** What may be sent, with its secrets masked. */
  sections: Section[];
  /** The keys that the change adds, also in files that are left out. */
  keys: AddedKey[];
}

/** Decides what reviewers see of a change. A file that holds a key among code is masked, so its code is still reviewed. */
export async function screen(change: Screenable, isNeverSent = (_path: string) => false): Promise<Screened> {
  const screened: Screened = { sections: [], left_out: [], keys: [] };
  const found: string[][] = [];
  const withheld = new Set(change.withheld);
  const all = [...change.sections, ...withheld];
  // A secret file of another commit is not on the disk, so its values are known only from here.
  for (const { path, text } of all.filter(isSecretFile)) {
    const rows = readRows(text).filter(isChanged);
    rememberValues(path, rows.map((row) => row.text).join('\n'));
  }
  for (const original of all) {
    const { path, formerPath = path } = original;
    const isSecret = isSecretFile(original);
    const { section, keys, values } = maskSection(original, change.kind === 'plan');
    found.push(values);
    if (!withheld.has(original)) {
      const why =
        isSecret || [path, formerPath].some(isNeverSent)
          ? 'secret'
          : isBinary(original)
            ? 'binary'
            : undefined;
      if (why) screened.left_out.push({ path: section.path, why });
      if (why !== 'secret') screened.sections.push(section);
    }
    // Encoded lines with no heading in view may belong to a certificate, which the whole file shows.
    const whole = keys.some(({ kind }) => kind === HEADLESS)
      ? await change.readFromTree?.(original.path)
      : undefined;
    for (const key of keys)
      if (key.kind !== HEADLESS || (whole?.includes('PRIVATE KEY') ?? true))
        screened.keys.push({ ...key, blocks: key.blocks || isSecret });
  }
  return { ...screened, sections: maskRepeats(screened.sections, found.flat()) };
}

export const isSecretFile = ({ path, formerPath = path }: Omit<Section, 'text'>): boolean =>
  [path, formerPath].some((name) => hasSecretName(name) || KEY_FOLDER.test(`/${name}`));
