import { isFullPhrase, pairOf, phraseOf, stemOf, type Term, type Terms, wordsOf } from './terms.ts';

/** What one text holds of the question. */
export interface Counts {
  terms: Term[];
  /** How often it holds each of `terms`. */
  uses: number[];
  /** The terms in the names that it defines. */
  defined: Term[];
}

/** What one identifier holds of the question. */
interface Meaning {
  stems: Term[];
  /** Its stems, the pairs among them, and its whole name. */
  terms: Term[];
  /** Its number among the question's identifiers, or 0. */
  number: number;
  /** Whether the next identifier is a name that is being defined. */
  defines: boolean;
}

const NONE: Counts = { terms: [], uses: [], defined: [] };
const NOTHING: Meaning = { stems: [], terms: [], number: 0, defines: false };
const DEFINING = new Set('function def class func fn fun interface struct enum trait type module'.split(' '));
/** A method that no keyword announces, as in Go, Java or TypeScript, or a name that is set at the top level. */
const DEFINITION =
  /(?<=^(?:func \([^)\n]{1,60}\) |(?![ \t]*(?:if|for|switch|while|match|return)\b)[\w \t<>[\]*]{0,60}))\w+\(.{0,200}\{$|(?<=^(?:export )?(?:const |var )?)\w+ = /my;
const IS_IN_NAME = new Uint8Array(1 << 16).fill(1, 48, 58).fill(1, 65, 91).fill(1, 95, 96).fill(1, 97, 123);
const SLOT_BITS = 15;
/** With this many stems or fewer, it is quicker to find the lines that hold one than to go through every line. */
const FEW_STEMS = 30;
/** A stem of this many letters also finds a longer word, so `auth` finds `authenticate`. */
const PREFIX_LETTERS = 4;

function interpreterOf(
  { stems, pairs, names, numbers }: Terms,
  holdsStem: RegExp,
): (name: string) => Meaning {
  const seen = new Map<string, Term | null>();
  function termOf(word: string): Term | undefined {
    let term = seen.get(word);
    if (term !== undefined) return term ?? undefined;
    if (!holdsStem.test(word)) return undefined;
    term = stems.get(stemOf(word));
    for (let end = Math.min(word.length, 40); !term && end >= PREFIX_LETTERS; end--)
      term = stems.get(word.slice(0, end));
    seen.set(word, term ?? null);
    return term;
  }
  return (name) => {
    const number = numbers.get(name) ?? 0;
    const defines = DEFINING.has(name);
    if (!number && !defines && !holdsStem.test(name)) return NOTHING;
    const found = wordsOf(name).flatMap((word) => termOf(word) ?? []);
    const paired = found.slice(1).map((term, index) => pairs.get(pairOf(found[index] ?? term, term)));
    const terms = [...found, ...paired, names.get(name)].filter((term) => term !== undefined);
    return { stems: found, terms, number, defines };
  };
}

function looksDefined(text: string, start: number, end: number): boolean {
  if (text.charAt(start - 1) === '.' || !(text.startsWith('(', end) || text.startsWith(' =', end)))
    return false;
  DEFINITION.lastIndex = start;
  return DEFINITION.test(text);
}

/** Makes a function that counts these terms in a text. It makes one pass, however many terms there are. */
export function counterOf(terms: Terms): (text: string) => Counts {
  const { all, stems, pairs, phrases, foreign } = terms;
  const holdsStem = new RegExp([...stems.keys(), ...foreign.keys()].join('|') || '[]', 'i');
  const toLineEnd = new RegExp(`(?:${holdsStem.source})[^\n]*`, 'gi');
  const interpret = interpreterOf(terms, holdsStem);
  // Recent identifiers are known by their hash, so that few are cut out of the text and split. A Map is slower.
  const hashes = new Int32Array(1 << SLOT_BITS);
  const meanings = new Array<Meaning>(1 << SLOT_BITS).fill(NOTHING);
  const longestFirst = [...foreign.keys()].sort((one, other) => other.length - one.length);
  const foreignWords = new RegExp(longestFirst.join('|'), 'gi');
  const uses = new Uint32Array(all.length);
  const isDefined = new Uint8Array(all.length);
  let held: Term[] = [];
  let codes = new Uint16Array(0);
  let bytes = Buffer.alloc(0);

  function add(term: Term | undefined, defines = false): void {
    if (!term) return;
    const before = uses[term.index] ?? 0;
    if (before === 0) held.push(term);
    uses[term.index] = before + 1;
    if (defines) isDefined[term.index] = 1;
  }

  function scan(text: string, codes: Uint16Array, from: number, to: number): void {
    let previous = NOTHING;
    let previousEnd = 0;
    let phrase = 0;
    for (let end = from; end < to; end++) {
      let code = codes[end] as number;
      if (IS_IN_NAME[code] === 0) continue;
      const start = end;
      let hash = 0;
      do {
        hash = Math.imul(hash ^ code, 0x9e3779b1);
        code = codes[++end] as number;
      } while (IS_IN_NAME[code] === 1);
      const slot = hash >>> (32 - SLOT_BITS);
      if (hashes[slot] !== hash) {
        hashes[slot] = hash;
        meanings[slot] = interpret(text.slice(start, end));
      }
      const meaning = meanings[slot] as Meaning;
      if (meaning === NOTHING) {
        previous = NOTHING;
        phrase = 0;
        continue;
      }
      phrase = phraseOf(phrase, meaning.number);
      if (isFullPhrase(phrase)) add(phrases.get(phrase));
      if (meaning.terms.length > 0) {
        const isNext = start === previousEnd + 1;
        const defines = (previous.defines && isNext && text[end] !== '.') || looksDefined(text, start, end);
        for (const term of meaning.terms) add(term, defines);
        const before = isNext && previous.stems.at(-1);
        if (before && meaning.stems[0]) add(pairs.get(pairOf(before, meaning.stems[0])));
      }
      previous = meaning;
      previousEnd = end;
    }
  }

  return (text) => {
    if (!holdsStem.test(text)) return NONE;
    held = [];
    // An array is read faster than a string. The zero after the text ends its last identifier.
    if (codes.length <= text.length) {
      codes = new Uint16Array(2 * text.length + 1);
      bytes = Buffer.from(codes.buffer);
    }
    codes[bytes.write(text, 'utf16le') / 2] = 0;
    if (stems.size > FEW_STEMS) scan(text, codes, 0, text.length);
    else
      while (toLineEnd.test(text))
        scan(text, codes, text.lastIndexOf('\n', toLineEnd.lastIndex - 1) + 1, toLineEnd.lastIndex);
    if (foreign.size > 0)
      for (const word of text.match(foreignWords) ?? []) add(foreign.get(word.toLowerCase()));
    const counts: Counts = {
      terms: held.slice(),
      uses: held.map(({ index }) => uses[index] as number),
      defined: [],
    };
    for (const term of held) {
      if (isDefined[term.index]) counts.defined.push(term);
      uses[term.index] = isDefined[term.index] = 0;
    }
    return counts;
  };
}
