import type { RepositoryFile } from '../../../base/config/repository-file.ts';
import type { Section } from '../../../base/git/patch.ts';
import { isBinary } from '../../../base/git/patch.ts';
import { isPlainFile } from '../../../base/git/tree.ts';
import { gitGlobs } from '../../../base/glob.ts';
import { isSecretFile } from '../keys/screen.ts';
import type { ReviewRequest } from '../options.ts';
import type { Estimate } from '../result.ts';
import type { ChangedFile, Comparison } from './compare.ts';
import { isHuge, readSections } from './compare.ts';
import { configuredFilters, defaultReasons } from './defaults.ts';

interface Scoped {
  sections: Section[];
  withheld: Section[];
  leftOut: Estimate['left_out'];
}

export type Scoping = Pick<ReviewRequest, 'exclude' | 'include' | 'maxParts'>;
type Why = Estimate['left_out'][number]['why'];
type Named = Pick<Section, 'path' | 'formerPath'>;

/** Files that are left out are still searched for keys, smallest first, up to these sizes. */
const SEARCHED_FILE_BYTES = 2 << 20;
const SEARCHED_BYTES = 8 << 20;

const namesOf = ({ path, formerPath }: Named) => (formerPath ? [path, formerPath] : [path]);

/** Decides which files of a Git change are reviewed, and only then reads them. */
export async function scopeTrees(
  comparison: Comparison,
  request: Scoping,
  settings: RepositoryFile,
): Promise<Scoped> {
  const { base, files, options } = comparison;
  const filters = await configuredFilters(options);
  const defaults = await defaultReasons(files.flatMap(namesOf), base, filters, options);
  const isConfigured = gitGlobs(settings.review?.exclude);
  const isIncluded = gitGlobs(request.include);
  const isExcluded = gitGlobs(request.exclude);

  async function reasonFor(file: ChangedFile): Promise<Why | undefined> {
    // A smaller secret file is kept for now, so that `screen` searches it for keys before it leaves it out.
    if (isSecretFile(file)) return (await isHuge(file, comparison)) ? 'secret' : undefined;
    // A renamed file needs a reason under both of its names, or a rename could hide code.
    const names = namesOf(file);
    const reasons = names.map(
      (name) =>
        (isPlainFile(file.after ?? file.before) ? defaults.get(name) : undefined) ??
        (isConfigured(name) ? 'configured' : undefined),
    );
    const isAskedFor = !file.isUnread && names.some(isIncluded);
    if (!isAskedFor && reasons.every(Boolean)) return reasons[0];
    if (!isAskedFor && (await isHuge(file, comparison))) return 'huge';
    return names.every(isExcluded) ? 'excluded' : undefined;
  }
  const out = new Map<ChangedFile, Why>();
  for (const file of files) {
    const why = await reasonFor(file);
    if (why) out.set(file, why);
  }

  const kept = files.filter((file) => !out.has(file));
  const sections = await readSections(kept, comparison, request.maxParts);
  const withheld = await readSections(worthSearching([...out.keys()]), comparison);
  const binary = new Set(withheld.filter(isBinary).map(({ path }) => path));
  const leftOut = [...out].map(([{ path }, why]) => ({
    path,
    why: why === 'excluded' && binary.has(path) ? ('binary' as const) : why,
  }));
  const unasked = kept.filter((file) => !isIncluded(file.path) && !isSecretFile(file));
  return {
    sections,
    withheld,
    leftOut: [...leftOut, ...(await newlyFiltered(unasked, filters, comparison))],
  };
}

/** A filter that the change itself turns on hides nothing that Git stores. But that may be only a pointer, so the file is named. */
async function newlyFiltered(
  files: ChangedFile[],
  filters: Set<string>,
  { tree, options }: Comparison,
): Promise<Estimate['left_out']> {
  if (filters.size === 0) return [];
  const paths = files.filter((file) => isPlainFile(file.after)).map(({ path }) => path);
  const reasons = await defaultReasons(paths, tree, filters, options);
  return [...reasons].flatMap(([path, why]) => (why === 'filtered' ? [{ path, why }] : []));
}

function worthSearching(files: ChangedFile[]): ChangedFile[] {
  let total = 0;
  return files
    .filter(({ after, bytes }) => after && bytes <= SEARCHED_FILE_BYTES)
    .sort((a, b) => a.bytes - b.bytes)
    .filter(({ bytes }) => {
      total += bytes;
      return total <= SEARCHED_BYTES;
    });
}

/** A caller chose the files of a diff, so only --exclude leaves any out. */
export function scopeDiff(all: Section[], { exclude }: Scoping): Scoped {
  const isExcluded = gitGlobs(exclude);
  const isOut = (section: Section) =>
    namesOf(section).every(isExcluded) && !isSecretFile(section) && !isBinary(section);
  const withheld = all.filter(isOut);
  return {
    sections: all.filter((section) => !isOut(section)),
    withheld,
    leftOut: withheld.map(({ path }) => ({ path, why: 'excluded' })),
  };
}
