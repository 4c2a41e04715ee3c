import { steadyNow } from '../../base/time.ts';
import { type Counts, counterOf } from './count.ts';
import { COPIED, readerOf, weigher } from './files.ts';
import { findNamed } from './named.ts';
import { gistOf, type Term, termsOf } from './terms.ts';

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

/** What a term adds by where it stands. Any number of uses in a file's content add less than 1. */
const IN_PATH = 0.5;
const IN_NAME = 0.25;
const IN_DEFINITION = 0.5;
const AS_DEFINITION = 1;
/** BM25's discount for a long file. */
const LENGTH_DISCOUNT = 0.6;
/** "Which tests cover this?" asks for what would otherwise rank below source code. */
const ASKS_FOR_SUPPORT =
  /\b(?:which|what|where|find|list|show)(?: \w+){0,3} (?:tests?|tested|docs|documented|documentation|examples?)\b/i;

const bestFirst = (one: RankedFile, other: RankedFile) =>
  other.score - one.score || other.weight - one.weight;

/** All the files, with the best match for the question first. */
export function rankFiles(cwd: string, paths: string[], question: string, budget: Budget): RankedFile[] {
  const gist = gistOf(question);
  const terms = termsOf(gist);
  const weightOf = weigher();
  const files = paths.map((path) => ({ path, weight: weightOf(path), score: 0 }));
  if (terms.all.length > 0) {
    const count = counterOf(terms);
    scorePaths(files, count);
    scoreContents(files, count, readerOf(cwd), budget);
  }
  if (ASKS_FOR_SUPPORT.test(gist.title))
    for (const file of files) if (file.weight > COPIED) file.score /= file.weight;
  addNamed(files, findNamed(gist, paths));
  return files.sort(bestFirst);
}

function addNamed(files: RankedFile[], named: Map<string, number>): void {
  if (named.size === 0) return;
  const best = files.reduce((most, { score }) => Math.max(most, score), 1);
  for (const file of files) file.score += best * (named.get(file.path) ?? 0);
}

function scorePaths(files: RankedFile[], count: (text: string) => Counts): void {
  const matches = files.flatMap((file) => {
    const { terms } = count(file.path);
    return terms.length > 0 ? { file, terms } : [];
  });
  const worthOf = worthIn(matches, files.length);
  for (const { file, terms } of matches) {
    const inName = count(file.path.slice(file.path.lastIndexOf('/') + 1)).terms;
    for (const term of terms)
      file.score += file.weight * worthOf(term) * (IN_PATH + (inName.includes(term) ? IN_NAME : 0));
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
    const { terms, uses, defined } = count(text);
    texts.push({ file, length: text.length, terms, uses, defined });
  }
  const worthOf = worthIn(texts, texts.length);
  for (const { file, length, terms, uses, defined } of texts) {
    const half = 1 - LENGTH_DISCOUNT + (LENGTH_DISCOUNT * length * texts.length) / chars;
    terms.forEach((term, index) => {
      file.score += (file.weight * worthOf(term)) / (1 + half / (uses[index] ?? 0));
    });
    for (const term of defined)
      file.score += file.weight * worthOf(term) * (term.isName ? AS_DEFINITION : IN_DEFINITION);
  }
}

/** A term that few of the texts hold says more than one that many hold. */
function worthIn(texts: { terms: Term[] }[], total: number): (term: Term) => number {
  const holders = new Map<Term, number>();
  for (const { terms } of texts) for (const term of terms) holders.set(term, (holders.get(term) ?? 0) + 1);
  for (const [term, count] of holders) holders.set(term, term.weight * Math.log((total + 1) / (count + 0.5)));
  return (term) => holders.get(term) ?? 0;
}
