import { toPath } from '../../../base/git/git.ts';
import type { Section } from '../../../base/git/patch.ts';
import { withNewIndex } from '../../../base/git/scratch.ts';
import { editTree, isSubmodule, listTree, sizesOf } from '../../../base/git/tree.ts';
import type { Change } from '../change/change.ts';
import type { Receipt } from '../receipts.ts';
import { entryOf, restoreVersions, type Version } from './versions.ts';

export interface Reviewed {
  change: Change;
  /** What may be sent of the whole change, and the versions of those files. */
  sections: Section[];
  versions?: Version[];
  /** Masks more sections as the whole change was masked, and drops those that may not be sent. */
  screenMore(sections: Section[]): Promise<Section[]>;
}

const foldersAbove = (path: string) => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
const note = (path: string, text: string): Section => ({ path, text: `(${text})\n` });

/**
 * The diff from the tree of an earlier round to this one. Object ids decide what has changed, so no decoding or masking
 * can hide an edit. A file that cannot be compared with its earlier version comes with its whole diff from the base.
 */
export async function sinceRound(previous: Receipt, reviewed: Reviewed): Promise<Section[]> {
  const { change, sections, versions = [] } = reviewed;
  const earlier = new Map(previous.versions?.map((version) => [version.path, version]));
  const unchanged = new Set<string>();
  const edited: Version[] = [];
  for (const { path, from, before, after } of versions) {
    const old = earlier.get(path);
    // If the base has another version of the file now, the last round saw another change.
    if (!old || old.before !== before || old.from !== from) continue;
    if (old.after === after) unchanged.add(path);
    else if (after) edited.push(old);
  }
  const sent = new Set(sections.map(({ path }) => path));
  const changed = new Set(change.comparison?.files.flatMap(({ path, formerPath }) => [path, formerPath]));
  const dropped = previous.review.files.filter((path) => !sent.has(path));
  const undone = dropped.flatMap((path) => (changed.has(path) ? [] : (earlier.get(path) ?? [])));
  const diffs = await diffsFrom([...edited, ...undone], reviewed);

  const since = [
    ...sections
      .filter(({ path }) => !unchanged.has(path))
      .flatMap(
        (section) =>
          diffs.get(section.path) ?? [
            note(section.path, `${section.path} is compared with the base, so this is its whole change`),
            section,
          ],
      ),
    ...dropped.flatMap((path) => [
      note(path, `${path} was under review in the last round, and is not any more`),
      ...(diffs.get(path) ?? []),
    ]),
  ];
  return since.length > 0 || sections.length === 0
    ? since
    : [note('', 'No file under review has changed since the last round')];
}

/** The diff of each file from this version of it to the reviewed tree, where that version can still be read. */
async function diffsFrom(versions: Version[], { change, screenMore }: Reviewed) {
  const diffs = new Map<string, Section[]>();
  const { comparison, scopedSince } = change;
  // A secret is sometimes known only from another line or file of its round, so a masked version is never shown again.
  const wanted = versions.flatMap(({ path, after, masked }) =>
    after && !masked ? entryOf(path, after) : [],
  );
  // A submodule's files have no place in the outer tree.
  if (!comparison || comparison.isRewritten || !scopedSince || wanted.length === 0) return diffs;

  restoreVersions(change, wanted);
  const { tree, options } = comparison;
  const sizeOf = await sizesOf(wanted, options);
  // A tree has no place for a file inside a submodule.
  const folders = [...new Set(versions.flatMap(({ path }) => foldersAbove(path)))];
  const submodules = folders.length > 0 ? (await listTree(tree, options, folders)).filter(isSubmodule) : [];
  const entries = wanted.filter(
    (entry) =>
      Number.isFinite(sizeOf(entry)) && !submodules.some(({ name }) => entry.name.startsWith(`${name}/`)),
  );
  // A file that was too large to be stored keeps Git from writing a tree, and the whole diffs serve then too.
  const from = await editTree(tree, entries, withNewIndex(options, options.cwd)).catch(() => tree);
  if (from === tree) return diffs;
  const paths = new Set(entries.map(({ name }) => toPath(name)));
  for (const section of await screenMore(await scopedSince(from)))
    if (paths.has(section.path)) diffs.set(section.path, [...(diffs.get(section.path) ?? []), section]);
  return diffs;
}
