import { steadyNow } from '../../base/time.ts';
import { readerOf, weigher } from './files.ts';
import { type Counts, counterOf, gistOf, termsOf } from './terms.ts';

export interface RankedFile {
  path: string;
  weight: number;
  /** Zero when nothing in the file's path or content matches. */
  score: number;
}

/** How much is read. A file that is not reached is ranked by its path. */
interface Budget {
  files: number;
  chars: number;
  deadline: number;
}

const PATH_WEIGHT = 0.8;
const NAME_WEIGHT = 0.6;
/** A file that the question names outright comes before any that only shares its words. */
const NAMED_SCORE = 100;
/** BM25's two constants: how soon more mentions stop counting, and how much a long file is discounted. */
const SATURATION = 2;
const LENGTH_DISCOUNT = 0.5;

const bestFirst = (one: RankedFile, other: RankedFile) =>
  other.score - one.score || other.weight - one.weight;

/** All the files, with the best match for the question first. */
export function rankFiles(cwd: string, paths: string[], question: string, budget: Budget): RankedFile[] {
  const weightOf = weigher();
  const files = paths.map((path) => ({ path, weight: weightOf(path), score: 0 }));
  const gist = gistOf(question);
  const terms = termsOf(gist);
  if (terms.length > 0) {
    const count = counterOf(terms);
    scorePaths(files, count);
    scoreContents(files, count, readerOf(cwd), budget);
  }
  if (gist.includes('.')) scoreNamed(files, gist);
  return files.sort(bestFirst);
}

function scorePaths(files: RankedFile[], count: (text: string) => Counts): void {
  const matches = files.flatMap((file) => {
    const counts = count(file.path);
    return counts.size > 0 ? { file, counts } : [];
  });
  const rarity = rarityIn(matches, files.length);
  for (const { file, counts } of matches) {
    const inName = count(file.path.slice(file.path.lastIndexOf('/') + 1));
    for (const feature of counts.keys())
      file.score += file.weight * rarity(feature) * (PATH_WEIGHT + (inName.has(feature) ? NAME_WEIGHT : 0));
  }
}

function scoreContents(
  files: RankedFile[],
  count: (text: string) => Counts,
  read: (path: string) => string,
  budget: Budget,
): void {
  const likeliest = [...files].sort((one, other) => other.weight - one.weight || other.score - one.score);
  const texts = [];
  let chars = 0;
  for (const file of likeliest.slice(0, budget.files)) {
    if (chars > budget.chars || steadyNow() > budget.deadline) break;
    const text = read(file.path);
    chars += text.length;
    texts.push({ file, length: text.length, counts: count(text) });
  }
  const rarity = rarityIn(texts, texts.length);
  for (const { file, length, counts } of texts) {
    const half = SATURATION * (1 - LENGTH_DISCOUNT + (LENGTH_DISCOUNT * length * texts.length) / chars);
    for (const [feature, times] of counts)
      file.score += (file.weight * rarity(feature) * times * (SATURATION + 1)) / (times + half);
  }
}

function scoreNamed(files: RankedFile[], gist: string): void {
  const mentions = (gist.match(/[\w@./-]+/g) ?? []).map((word) => word.replace(/^\.?\/|\.+$/g, ''));
  for (const mention of [...new Set(mentions)].filter((word) => /\w\.[a-z]/i.test(word)).slice(0, 20)) {
    const ending = `/${mention}`;
    const named = files.filter(({ path }) => path === mention || path.endsWith(ending));
    for (const file of named) file.score += NAMED_SCORE / named.length;
  }
}

/** A feature that few of the texts hold says more than one that many hold. */
function rarityIn(texts: { counts: Counts }[], total: number): (feature: number) => number {
  const holders: Counts = new Map();
  for (const { counts } of texts)
    for (const feature of counts.keys()) holders.set(feature, (holders.get(feature) ?? 0) + 1);
  return (feature) => Math.log((total + 1) / ((holders.get(feature) ?? 0) + 0.5));
}
