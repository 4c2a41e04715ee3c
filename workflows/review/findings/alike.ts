/** A claim stands near the start of its comment, so the rest of a long one is not read. */
const READ_CHARACTERS = 2000;
/** Two comments need this likeness, and more when they are short, since a few words match by chance. */
const LEAST_LIKENESS = 0.33;
const SHORT_WORDS = 8;
const LEAST_SHORT_LIKENESS = 0.55;

/** Text in backticks, or a name written as a.b, a_b, aB or a(). */
const CODE = /`[^`]+`|\b(?=\w*(?:\w\.[a-zA-Z]\w|_|[a-z][A-Z]|\w\())[\w.]+/g;
/** Ways to say "not", among them the start of "unused". */
const NEGATION = /\b(?:no|never|without|missing|lack(?:s|ing)?|cannot|\w+n['’]t)\b|\bun(?=\w{2,}ed\b)/g;
/** English articles, pronouns, auxiliaries, prepositions and conjunctions, and hedges. */
const GRAMMAR = new Set(
  `a an the this that these those it its they their them there which who what when where while s
  is are was be been being has have had do does can could may might will would should must
  of in on at to for from by with as into via through and or but if so than then because since also
  possible possibly potential potentially`.split(/\s+/),
);

const stem = (word: string) => word.replace(/(?<=...)(?:ing|ion|ed|ly|es|e|(?<!s)s)$/, '').slice(0, 6);

function wordsOf(text: string): string[] {
  const plain = text
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .toLowerCase()
    .replace(NEGATION, 'not ');
  const words = plain.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  return [...new Set(words.filter((word) => !GRAMMAR.has(word)).map(stem))];
}

/** The words of a comment in order, and those of them that name code. */
type Reading = Record<'words' | 'names', string[]>;

/** A comment may be compared with many others, so each is read only once. */
const readings = new Map<string, Reading>();
const MOST_READINGS = 10_000;

function read(comment: string): Reading {
  const known = readings.get(comment);
  if (known) return known;
  const text = comment.slice(0, READ_CHARACTERS);
  const reading = { words: wordsOf(text), names: wordsOf(text.match(CODE)?.join(' ') ?? '') };
  if (readings.size >= MOST_READINGS) readings.clear();
  readings.set(comment, reading);
  return reading;
}

const common = (a: string[], b: string[]) => a.filter((word) => b.includes(word));
const without = (a: string[], b: string[]) => a.filter((word) => !b.includes(word));
const cosine = (a: string[], b: string[]) => common(a, b).length / (Math.sqrt(a.length * b.length) || 1);

/** Whether one sentence was filled in two ways: "No check on user" and "No check on order". */
function shareTemplate(a: string[], b: string[]): boolean {
  const frame = (words: string[], other: string[]) =>
    words
      .map((word) => (other.includes(word) ? word : '*'))
      .join(' ')
      .replace(/\*( \*)+/g, '*');
  const first = frame(a, b);
  return first.split('*').length === 2 && first === frame(b, a);
}

/** Whether each names code that the other does not mention. */
const nameOtherCode = (a: Reading, b: Reading) =>
  without(a.names, b.words).length > 0 && without(b.names, a.words).length > 0;

/** The likeness of what is said about the code, with its names left out. */
function proseLikeness(a: Reading, b: Reading): number {
  const names = [...a.names, ...b.names];
  return cosine(without(a.words, names), without(b.words, names));
}

/** Whether two comments on nearby lines make the same claim. In doubt they do not. */
export function saySame(a: string, b: string): boolean {
  if (a === b) return true;
  const first = read(a);
  const second = read(b);
  const score = cosine(first.words, second.words);
  if (score < LEAST_LIKENESS || shareTemplate(first.words, second.words)) return false;
  const prose = proseLikeness(first, second);
  if (Math.min(first.words.length, second.words.length) > SHORT_WORDS) return prose > 0;
  if (first.words.includes('not') !== second.words.includes('not')) return false;
  return Math.min(score, prose) >= LEAST_SHORT_LIKENESS && !nameOtherCode(first, second);
}
