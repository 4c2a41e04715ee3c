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

interface Reply {
  text: string;
  /** The text in lower case. */
  lower: string;
  /** The same, with code and quotations blanked out. An index means the same place in all three. */
  prose: string;
  isFenceOpen: boolean;
}

/** Returns the reason to doubt that `reply` is a final answer, if its words give one. */
export function findDoubtfulWords(reply: string): ReplyDoubt | undefined {
  const read = readReply(reply);
  const { text } = read;
  if (text === '') return undefined;
  const end = text.slice(-SHORT);
  const notice = findServiceNotice(read);
  if (notice) return { kind: 'notice', text: notice };
  if (isToolCall(read)) return { kind: 'tool-call', text: end };
  const excuse = findExcuse(read);
  if (excuse) return { kind: excuse, text: text.slice(0, SHORT) };
  if (isLink(read)) return { kind: 'link', text: end };
  const trouble = findTrouble(read);
  if (trouble) return { kind: 'notice', text: trouble };
  if (isPromise(read)) return { kind: 'promise', text: end };
  return isCut(read) ? { kind: 'cut', text: end } : undefined;
}

function readReply(reply: string): Reply {
  const text = reply.replaceAll('\r', '').replaceAll('’', "'").trim();
  // This is the one letter that grows longer in lower case.
  const lower = text.replaceAll('İ', 'I').toLowerCase();
  const blank = (part: string) => '#'.repeat(part.length);
  let fence = '';
  const lines = lower.split('\n').map((line) => {
    const mark = /^\s{0,12}(?:[-*] |\d\. )?(`{3,}|~{3,})[^`]*$/.exec(line)?.[1];
    const isCode = fence !== '' || mark !== undefined;
    if (mark && (fence === '' || mark.startsWith(fence))) fence = fence === '' ? mark : '';
    return isCode ? blank(line) : line.replace(/^> .*|`[^`]*`|"[^"]*"|“[^“”]*”/g, blank);
  });
  return { text, lower, prose: lines.join('\n'), isFenceOpen: fence !== '' };
}

/** Where the last line starts. A notice may also be joined to the model's last sentence with no space. */
function lastPart({ text }: Reply): number {
  const from = Math.max(text.lastIndexOf('\n') + 1, text.length - MEDIUM);
  const joint = [...text.slice(from).matchAll(/[a-z][.:](?=[A-Z][A-Za-z']* |[⚠[])/g)].at(-1);
  return joint ? from + joint.index + 2 : from;
}

function findServiceNotice(reply: Reply): string | undefined {
  const { text, lower, prose } = reply;
  const isFramed = (from: number) =>
    /^[^`">]/.test(lower.slice(from)) && words.ERROR_FRAME.test(lower.slice(from, from + SHORT));
  if (text.length <= LONGEST_ERROR && isFramed(0)) return text;
  const last = lastPart(reply);
  if (prose[last] !== '#' && isFramed(last)) return text.slice(last);
  if (text.length <= SHORT) return words.SERVICE_VOICE.test(prose) ? text : undefined;
  const from = text.length - SHORT;
  const at = prose.slice(from).search(words.SERVICE_VOICE);
  return at < 0 ? undefined : text.slice(Math.max(from - SHORT, text.lastIndexOf('\n', from + at) + 1));
}

/** Signs of an author who has looked at the work: code, a file's name, a list or a table. */
const SUBSTANCE =
  /`|\w\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|md|ya?ml|log|txt|sh)\b|\bline \d|(?:^|\n)(?:[-*|#]+|\d+\.) |\*\*.*\*\*./;

/** Finds a notice in unknown words: an impersonal report of trouble, which is the whole reply or follows narration. */
function findTrouble(reply: Reply): string | undefined {
  const { text, lower, prose } = reply;
  const isTrouble = (from: number) => {
    const part = prose.slice(from);
    if (part.length > SHORT || SUBSTANCE.test(lower.slice(from))) return false;
    const stated = part.replace(/\b(?:no|without|zero|0) (?:\w+ )?(?:error|failure)/g, '');
    if (!words.TROUBLE.test(stated) || !words.SERVICE.test(stated)) return false;
    return !/\b(?:i\b|let me|let's|now\b|because|means|should)/.test(part) && !words.NARRATION.test(part);
  };
  if (isTrouble(0)) return text;
  const last = lastPart(reply);
  const isAppended =
    text[last - 1] !== '\n' || /^[⚠✕❌[]/.test(text.slice(last)) || isPromise(upTo(reply, last));
  return last > 0 && isAppended && isTrouble(last) ? text.slice(last) : undefined;
}

function upTo({ text }: Reply, end: number): Reply {
  return readReply(text.slice(0, end));
}

function isToolCall({ lower, prose }: Reply): boolean {
  if (words.CALL_MARKUP.test(prose)) return true;
  const start = lower.slice(0, MEDIUM);
  const isBare = prose.replaceAll('#', '').length <= SHORT && /[)}\]>`]$|^call\n/.test(lower);
  return (
    isBare && (words.CALL_SYNTAX.test(start) || (lower.endsWith('```') && words.CALL_MARKUP.test(start)))
  );
}

function isLink({ lower }: Reply): boolean {
  return lower.length <= MEDIUM && words.OWN_FOLDER.test(lower);
}

function findExcuse({ prose }: Reply): 'no-tools' | 'refusal' | undefined {
  const isShort = prose.length <= SHORT;
  // A longer reply that opens with its result may go on to say what it could not check.
  const opening = isShort
    ? prose
    : sentences(prose.slice(0, SHORT))
        .slice(0, prose.length <= MEDIUM ? 2 : 1)
        .join(' ');
  if (words.NO_TOOLS.test(opening)) return 'no-tools';
  const givesUp = prose.length <= MEDIUM && words.GIVING_UP.test(prose);
  if (givesUp || words.INABILITY.test(opening))
    return words.MEANS.test(prose.slice(0, SHORT)) ? 'no-tools' : 'refusal';
  return words.HANDED_BACK.test(opening) ? 'refusal' : undefined;
}

function sentences(prose: string): string[] {
  return prose.split(/(?<=[.!?]) |(?<=[。！？])|\n/).filter((sentence) => /[^\s#]/.test(sentence));
}

function isPromise({ prose }: Reply): boolean {
  const all = sentences(prose.slice(-MEDIUM));
  // A plan's steps follow the sentence that announces it.
  const lead =
    prose
      .slice(-MEDIUM)
      .split('\n')
      .findLast((line) => !/^\s*(?:[-*] |\d+\. |$)/.test(line)) ?? '';
  const closing = prose.length <= SHORT ? all : [...all.slice(-1), ...sentences(lead).slice(-1)];
  if (closing.some((sentence) => words.PROMISE.test(sentence) && !words.OFFER.test(sentence))) return true;
  return prose.length <= SHORT && words.NARRATION.test(all.at(-1) ?? '');
}

function isCut({ text, prose, isFenceOpen }: Reply): boolean {
  if (isFenceOpen || /(?:[:：,，、([{…—]|\.\.\.|:\*\*|^\.)$/.test(text.slice(-3))) return true;
  if (/^(?:\{|\[\s{0,9}[{"])/.test(text) && !/[}\]]/.test(text.slice(-1))) return true;
  const [line = '', before = ''] = prose.slice(-MEDIUM).split('\n').filter(Boolean).reverse();
  const isMarkOpen = /(?:^|\s)`[^`]+$/.test(line) || line.split(/\*\*/).length === 2;
  if (isMarkOpen || /^(?:#{2,4} .*|[-*]|\d\.)$/.test(before && text.slice(-line.length))) return true;
  if (!/[a-z]$/.test(text.slice(-1))) return false;
  // A reply that ends its other sentences with a full stop would end the last one so too.
  const hasStops = /[a-z#]{2}\. /.test(line) || before.endsWith('.');
  return words.DANGLING.test(line) || (hasStops && /[a-z#,]+ [a-z#,]+ [a-z]+$/.test(line.slice(-60)));
}
