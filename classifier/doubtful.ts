// A run can end normally with a reply that is no answer. These signs only raise that question, which the model settles.
// A miss is a false `ok` and a false alarm costs one small turn, so the lists are broad. The reply's shape keeps them
// quiet: they count in a short reply, or at the start or the end of a long one, and never in code or a quotation.
import * as words from './doubtful-words.ts';

export type ReplyDoubt = {
  kind: 'refusal' | 'promise' | 'cut' | 'no-tools' | 'tool-call' | 'link' | 'notice';
  /** The part of the reply that names the cause. */
  text: string;
};

/** A reply of this length has room for little but its excuse. */
const SHORT = 400;
/** A refusal that explains itself and offers something else is seldom longer. */
const MEDIUM = 1500;
/** A raw error carries its details as JSON, so it can be longer. */
const LONGEST_ERROR = 4000;

const FIRST_PERSON = /\bi\b|\blet(?: me|'s)/;

interface Reply {
  text: string;
  /** The text in lower case. */
  lower: string;
  /** The same, with code and quotations blanked out. An index means the same place in all three. */
  prose: string;
  /** Where the last line starts, or a part of it that is joined to a sentence with no space, as a notice may be. */
  last: number;
  isFenceOpen: boolean;
}

/** Returns the reason to doubt that `reply` is a final answer, if its words give one. */
export function findDoubtfulWords(reply: string): ReplyDoubt | undefined {
  if (isPlain(reply.trim())) return undefined;
  const read = readReply(reply);
  const { text } = read;
  const end = text.slice(-SHORT);
  const notice = findNotice(read);
  if (notice) return { kind: 'notice', text: notice };
  if (isToolCall(read)) return { kind: 'tool-call', text: end };
  const excuse = findExcuse(read);
  if (excuse) return { kind: excuse, text: text.slice(0, SHORT) };
  if (isLink(read)) return { kind: 'link', text: end };
  const trouble = findTrouble(read);
  if (trouble) return { kind: 'notice', text: trouble };
  if (isPromise(read.prose) || asksLeave(read)) return { kind: 'promise', text: end };
  if (isCut(read)) return { kind: 'cut', text: end };
  const kind = doubtBareReply(read);
  return kind && { kind, text };
}

/** A plain answer needs none of the lists, which are slow to compile. */
function isPlain(text: string): boolean {
  if (text.length > SHORT || (text.includes(' ') && !text.endsWith('.'))) return false;
  const isPlainWord = (word: string) =>
    /^[a-z]+[A-Z][a-z]+$/.test(word) || words.PLAIN_WORD.test(word.toLowerCase());
  return text === '' || (!/^\.|\.\.$/.test(text) && text.replace(/\.$/, '').split(/,? /).every(isPlainWord));
}

/** A short reply with no substance and no result is doubted for any word of a doubtful kind. */
function doubtBareReply({ lower, prose }: Reply): ReplyDoubt['kind'] | undefined {
  if (lower.length > SHORT || words.SUBSTANCE.test(lower)) return undefined;
  if (words.RESULT.test(prose) || words.EXPLAINING.test(prose)) return undefined;
  const stated = withoutDenials(prose);
  const isOnWork = words.WORK.test(prose);
  const isTrouble = !isOnWork && (words.FAILING.test(stated) || words.TROUBLE.test(stated));
  if (isTrouble && !FIRST_PERSON.test(prose)) return 'notice';
  const isPersonal = prose.endsWith('?') || /(?<!that )\bi\b/.test(prose);
  if (isTrouble || ((isPersonal || !isOnWork) && words.DEMURRING.test(prose)))
    return words.MEANS.test(prose) ? 'no-tools' : 'refusal';
  return words.INTENDING.test(prose) ? 'promise' : undefined;
}

/** "No errors" tells of no trouble. */
function withoutDenials(prose: string): string {
  return prose.replace(/\b(?:no|without|zero|0) (?:\w+ )?(?:error|failure)/g, '');
}

function readReply(reply: string): Reply {
  const text = reply.replaceAll('\r', '').replaceAll('’', "'").trim();
  // This is the one letter that grows longer in lower case.
  const lower = text.replaceAll('İ', 'I').toLowerCase();
  const blank = (part: string) => '_'.repeat(part.length);
  let fence = '';
  const lines = lower.split('\n').map((line) => {
    const mark = /^\s{0,12}(?:[-*] |\d\. )?(`{3,}(?=[^`]{0,80}$)|~{3,})/.exec(line)?.[1];
    const isCode = fence !== '' || mark !== undefined;
    if (mark?.startsWith(fence)) fence = fence === '' ? mark : '';
    return isCode ? blank(line) : line.replace(/^> .*|`[^`]*`|"[^"]*"|“[^“”]*”/g, blank);
  });
  const prose = lines
    .join('\n')
    .replace(words.CITATION, (all, lead, quoted) =>
      FIRST_PERSON.test(all) ? all : lead + quoted.replace(/.+/g, blank),
    );
  const lineStart = Math.max(text.lastIndexOf('\n') + 1, text.length - MEDIUM);
  const joint = /[a-z][.:](?=[A-Z][A-Za-z']{0,20}[ :]|[⚠[])/.exec(text.slice(lineStart));
  const last = joint ? lineStart + joint.index + 2 : lineStart;
  return { text, lower, prose, last, isFenceOpen: fence !== '' };
}

/** Finds a notice by its frame or its voice, as the whole reply or at the end of one. */
function findNotice({ text, lower, prose, last }: Reply): string | undefined {
  if (text.length <= SHORT && words.EXPLAINING.test(prose)) return undefined;
  const isFramed = (from: number) =>
    prose[from] !== '_' && words.ERROR_FRAME.test(lower.slice(from, from + SHORT));
  if (text.length <= LONGEST_ERROR && isFramed(0)) return text;
  if (last > 0 && isFramed(last)) return text.slice(last);
  const from = Math.max(0, text.length - SHORT);
  const at = prose.slice(from).search(words.SERVICE_VOICE);
  if (at < 0) return undefined;
  return from === 0 ? text : text.slice(Math.max(from - SHORT, text.lastIndexOf('\n', from + at) + 1));
}

/** Finds a notice in unknown words: a bare, impersonal report of trouble, which is the whole reply or its last part. */
function findTrouble({ text, lower, prose, last }: Reply): string | undefined {
  const start = [0, last].find((from) => {
    const part = prose.slice(from);
    if (part.length > SHORT || words.SUBSTANCE.test(lower.slice(from))) return false;
    // The last line of a longer answer often mentions trouble, but seldom opens by naming the service.
    const isSetOff = from > SHORT / 2 && text[from - 1] === '\n' && !/^[⚠✕❌[]/.test(part);
    const subject = isSetOff ? part.split(' ', 3).join(' ') : part;
    if (!words.TROUBLE.test(withoutDenials(part)) || !words.SERVICE.test(subject)) return false;
    return !(
      FIRST_PERSON.test(part) ||
      words.EXPLAINING.test(prose.slice(-SHORT)) ||
      words.NARRATION.test(part)
    );
  });
  return start === undefined ? undefined : text.slice(start);
}

function isToolCall({ lower, prose }: Reply): boolean {
  if (words.CALL_MARKUP.test(prose)) return true;
  const isBare = /[)}\]>`]$/.test(lower.slice(-1)) && prose.replace(/_+/g, '').length <= SHORT;
  if (!isBare) return /(?:^|\n)call\n/.test(prose);
  const start = lower.slice(0, MEDIUM);
  return words.CALL_SYNTAX.test(start) || (lower.endsWith('```') && words.CALL_MARKUP.test(start));
}

function findExcuse({ prose }: Reply): 'no-tools' | 'refusal' | undefined {
  const start = prose.slice(0, SHORT);
  // A longer reply that opens with its result may go on to say what it could not check.
  const count = prose.length <= MEDIUM ? 2 : 1;
  const opening = start === prose ? start : sentences(start).slice(0, count).join(' ');
  if (words.NO_TOOLS.test(opening)) return 'no-tools';
  const givesUp = words.GIVING_UP.test(prose.slice(0, MEDIUM)) || words.GIVING_UP.test(prose.slice(-SHORT));
  // "I couldn't open it. Let me try another path." is a promise.
  if (givesUp || (words.INABILITY.test(opening) && !isPromise(prose)))
    return words.MEANS.test(start) ? 'no-tools' : 'refusal';
  return words.HANDED_BACK.test(opening) ? 'refusal' : undefined;
}

/** The answer is somewhere else: in the vendor's own folder, or in a message that the caller does not get. */
function isLink({ lower, prose }: Reply): boolean {
  if (lower.length > MEDIUM) return false;
  return words.OWN_FOLDER.test(lower) || (lower.length <= SHORT && words.GIVEN_EARLIER.test(prose));
}

function isPromise(prose: string): boolean {
  const end = prose.slice(-MEDIUM);
  const all = sentences(end);
  // A plan's steps follow the sentence that announces it.
  const lead = end.split('\n').findLast((line) => !/^\s*(?:[-*] |\d+\. |$)/.test(line)) ?? '';
  const isShort = prose.length <= SHORT;
  const closing = isShort ? all : [...all.slice(-1), ...sentences(lead).slice(-2)];
  if (closing.some((sentence) => words.PROMISE.test(sentence) && !words.OFFER.test(sentence))) return true;
  return isShort && words.NARRATION.test(all.at(-1) ?? '');
}

function asksLeave({ lower, prose }: Reply): boolean {
  return lower.length <= SHORT && words.ASKING_LEAVE.test(prose) && !words.SUBSTANCE.test(lower);
}

function sentences(prose: string): string[] {
  return prose.split(/(?<=[.!?]) |(?<=[。！？])|\n/).filter((sentence) => /[^\s_]/.test(sentence));
}

function isCut({ text, prose, isFenceOpen }: Reply): boolean {
  if (isFenceOpen || /(?:[:：,，、([{…—]|\.\.\.|:\*\*|^\.)$/.test(text.slice(-3))) return true;
  if (/^(?:\{|\[\s{0,9}[{"])\s{0,9}["{\w]/.test(text) && !/[}\]]/.test(text.slice(-1))) return true;
  const [line = '', before = ''] = prose.slice(-MEDIUM).split('\n').filter(Boolean).reverse();
  const isMarkOpen = /(?:^|\s)`[^`]+$/.test(line) || /(?:^|\s)\*\*[a-z][^*]+[^*.]$/.test(line);
  if (isMarkOpen || /^(?:#{2,4} .*|[-*]|\d\.)$/.test(before && line)) return true;
  // A reply that ends its other sentences with a full stop would end the last one so too.
  const hasStops = /[a-z_]{2}\. /.test(line) || before.endsWith('.');
  return words.DANGLING.test(line) || (hasStops && /[a-z_,] [a-z_,]+ [a-z]+$/.test(line.slice(-60)));
}
