/** A long prompt says what it wants at its start or at its end. */
const END_CHARS = 4000;
const FILLER = new Set(
  'a an and are as at be been but by can could do does don for from has have how if in into is it its me my no not of on or our please should so than that the their then there these this to us use was we were what when where which who why will with would you your fix fixes fixed bug issue code logic file files'.split(
    ' ',
  ),
);
/** What an issue's form adds below the title: comments, stock headings, and rows of versions. */
const FORM =
  /<!--.*?-->|^(?:##|\*\*)[#\w ]{0,30}(?:descri|reproduce|expected|actual|environment|additional)[\w *:]{0,20}$|^[-* ]*[\w.-]+[ :=]+v?\d+\.\d\S*$/gims;

/** The part of a question that is ranked by. */
export interface Gist {
  /** The first line. One that ends in a colon only leads up to the next, so the title takes that too. */
  title: string;
  body: string;
}

export function gistOf(question: string): Gist {
  const isLong = question.length > 2 * END_CHARS;
  const text = (isLong ? `${question.slice(0, END_CHARS)}\n${question.slice(-END_CHARS)}` : question).trim();
  const title = /^.*:\s*\n.*|^.*/.exec(text)?.[0] ?? '';
  return { title, body: text.slice(title.length).replace(FORM, '') };
}

/** `parseHTTPHeaders` gives `parse`, `http` and `headers`. */
export const wordsOf = (name: string): string[] =>
  (name.match(/[A-Z]{2,}s?(?![a-z])\d*|[A-Z]?[a-z]+\d*/g) ?? []).map((word) => word.toLowerCase());

const isTelling = (word: string) => word.length > 1 && word.length < 40 && !FILLER.has(word);

/** `retry` and `retries` both give `retr`. */
export function stemOf(word: string): string {
  const stem = word.replace(/(?:ations?|ions?|ing|ie[sd]|e[sd]|ly|[ey]|(?<!s)s)$/, '');
  if (stem.length < 4) return word.length > 3 ? word.replace(/(?<!s)s$/, '') : word;
  return stem.length > 4 ? stem.replace(/([bgmnpt])\1$/, '$1') : stem;
}

/**
 * What a question holds, and a file may hold too: the stem of a word, two neighbouring stems, an identifier as it is
 * written, or three identifiers in a row, which is how a quoted message or line of code is found.
 */
export interface Term {
  /** Its place among the question's terms. */
  index: number;
  weight: number;
  /** Whether it is a whole identifier. */
  isName: boolean;
}

export interface Terms {
  all: Term[];
  stems: Map<string, Term>;
  /** By `pairOf`. */
  pairs: Map<number, Term>;
  names: Map<string, Term>;
  /** By `phraseOf`. */
  phrases: Map<number, Term>;
  /** The question's identifiers, filler too, numbered from 1. */
  numbers: Map<string, number>;
  /** Words in other alphabets, in lower case. They may have no spaces around them. */
  foreign: Map<string, Term>;
}

const TITLE_WEIGHT = 3;
/** A plain word is counted by its stem already, so its exact spelling adds less than that of `retry_delay`. */
const PLAIN_NAME_WEIGHT = 0.5;
const MAX_NUMBER = 1023;

export const pairOf = (first: Term, second: Term): number => (first.index << 15) | second.index;
/** Holds the numbers of the last three identifiers, in ten bits each. One without a number ends the phrase. */
export const phraseOf = (phrase: number, number: number): number =>
  number && ((phrase & 0xfffff) << 10) | number;
export const isFullPhrase = (phrase: number): boolean => phrase > 0xfffff;

export function termsOf({ title, body }: Gist): Terms {
  const terms: Terms = {
    all: [],
    stems: new Map(),
    pairs: new Map(),
    names: new Map(),
    phrases: new Map(),
    numbers: new Map(),
    foreign: new Map(),
  };
  const { all, stems, pairs, names, phrases, numbers, foreign } = terms;
  const times: number[] = [];
  function note<Key>(kind: Map<Key, Term>, key: Key, weight: number): Term {
    const term = kind.get(key) ?? { index: all.length, weight, isName: Object.is(kind, names) };
    kind.set(key, term);
    all[term.index] = term;
    times[term.index] = (times[term.index] ?? 0) + 1;
    return term;
  }
  for (const [row, line] of [title, ...body.split('\n')].entries()) {
    const weight = row === 0 ? TITLE_WEIGHT : 1;
    let phrase = 0;
    let previous: Term | undefined;
    for (const name of line.match(/\w+/g) ?? []) {
      if (!numbers.has(name) && numbers.size < MAX_NUMBER) numbers.set(name, numbers.size + 1);
      phrase = phraseOf(phrase, numbers.get(name) ?? 0);
      if (isFullPhrase(phrase)) note(phrases, phrase, weight);
      const words = wordsOf(name);
      if (words.length > 1) note(names, name, weight);
      else if (words.some(isTelling)) note(names, name, weight * PLAIN_NAME_WEIGHT);
      for (const word of words.filter(isTelling)) {
        const term = note(stems, stemOf(word), weight);
        if (previous) note(pairs, pairOf(previous, term), weight);
        previous = term;
      }
    }
    for (const word of line.match(/[^\0-\xbf\u2000-\u303f\uff00-\uffef]{2,40}/g) ?? [])
      note(foreign, word.toLowerCase(), weight);
  }
  for (const term of all) term.weight *= 1 + Math.log(times[term.index] ?? 1) / 2;
  return terms;
}
