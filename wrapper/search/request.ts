import { isTooDeep, parseObject, unfence } from '../../base/json.ts';
import type { Call } from '../vendors/vendor.ts';

export const MARKER = '@@';
export const MAX_ROUNDS = 10;
export const MAX_PER_ROUND = 5;

export const HOW_TO_SEARCH = `To search, end your turn with up to ${MAX_PER_ROUND} requests, each on a line of its own; the hits come as the next message. \`@@search TEXT\` finds literal text in files, in any case. \`@@files NAME\` finds paths by a part or a glob. Add \` @@in FOLDER_OR_GLOB\` to narrow either. If you must call finish, put the lines in any string field; the rest is then discarded. You have ${MAX_ROUNDS} such turns. Your final answer must hold no such line.\n`;

export const SEARCH_WORDS = ['search', 'files'];

export const HOW_TO_ASK_GIT = `You cannot run Git. If the request needs it, end your turn with up to ${MAX_PER_ROUND} lines such as \`@@git status\`, \`@@git diff HEAD -- PATH\`, \`@@git log -p -n 3 -- PATH\` or \`@@git blame -L 10,30 PATH\`, each on a line of its own or in a string field; the output comes as the next message. Only those four commands work, with paths from the workspace root. Your final answer must hold no such line.\n`;

export const GIT_WORD = 'git';

function patternsFor(words: string[]) {
  const marked = `${MARKER}(?:${words.join('|')})`;
  return {
    /** A model may make a line into an item of a list, into code or into bold text. */
    request: new RegExp(`^[ \\t]*(?:(?:[-*•]|\\d{1,2}[.)]) )?(\`|\\*\\*|)(${marked}\\b.*)`, 'gim'),
    /** It may also end its turn with a sentence and a request on one line. */
    afterSentence: new RegExp(`(?<=[a-z][.:!]) ?(?=\`?${marked}(?: |\`?$))`, 'i'),
  };
}

export interface Query {
  kind: 'search' | 'files';
  text: string;
  /** A folder, a file or a glob. Empty for everywhere. */
  within: string;
  skip: number;
}

export const MAX_REQUEST_CHARS = 500;

/** Whether the call's agent has no search of its own, so that a line with the marker is a request and no answer. */
export const asksForSearches = ({ vendor, profile }: Pick<Call, 'vendor' | 'profile'>): boolean =>
  vendor.needsFileMap && profile !== 'permissive';

/** The words that make a line of this call's replies a request, and so no answer. */
export const requestWords = (call: Pick<Call, 'vendor' | 'profile' | 'services'>): string[] => [
  ...(asksForSearches(call) ? SEARCH_WORDS : []),
  ...(call.services ?? []).flatMap(({ words }) => words),
];

/** The folders that we search for this call. There are none if it is offered no search. */
export function searchedFolders(call: Call): string[] {
  if (!asksForSearches(call) || call.purpose === 'analysis') return [];
  return [...(call.withoutSearch ? [] : [call.cwd]), ...(call.readFolders ?? [])];
}

/** The distinct request lines in a turn's texts and structured output. One more than a round takes is kept. */
export function findRequests(parts: unknown[], words = [...SEARCH_WORDS, GIT_WORD]): string[] {
  const patterns = patternsFor(words);
  const lines = new Set<string>();
  for (const text of parts.filter((part) => !isTooDeep(part)).flatMap(markedStrings)) {
    for (const [, mark = '', line = ''] of breakLastLine(text, patterns).matchAll(patterns.request)) {
      // Code that a sentence goes on from is a mention of the marker.
      if (!line.trimEnd().endsWith(mark)) continue;
      lines.add(line.trimEnd().slice(0, -mark.length || undefined));
      if (lines.size > MAX_PER_ROUND) return [...lines];
    }
  }
  return [...lines];
}

function breakLastLine(text: string, { request, afterSentence }: ReturnType<typeof patternsFor>): string {
  const start = text.trimEnd().lastIndexOf('\n') + 1;
  const last = text.slice(start).trim();
  // A line that ends as a sentence does is prose, and one that starts with the marker is a request already.
  if (/[.?!]$/.test(last) || last.search(request) === 0) return text;
  return text.slice(0, start) + last.replace(afterSentence, '\n');
}

function markedStrings(value: unknown): string[] {
  if (typeof value === 'object' && value !== null) return Object.values(value).flatMap(markedStrings);
  if (typeof value !== 'string' || !value.includes(MARKER)) return [];
  // A model that is given a schema may write its object as text.
  const object = parseObject(unfence(value));
  return object && !isTooDeep(object) ? markedStrings(object) : [value];
}

export function parseQuery(line: string): Query {
  const [head = '', ...options] = line.split(/\s(?=@@(?:in|skip)\s)/);
  const option = (name: string) =>
    unquote(options.findLast((text) => text.startsWith(name))?.slice(name.length) ?? '');
  return {
    kind: /^@@files/i.test(head) ? 'files' : 'search',
    text: unquote(head.replace(/^@@\w+:?/, '')),
    within: option('@@in'),
    skip: Math.max(0, Number.parseInt(option('@@skip'), 10) || 0),
  };
}

/** Dropping quotes loses no hit: whatever holds the quoted text also holds the bare one. */
const unquote = (text: string) => text.trim().replace(/^(["'`])(.+)\1$/, '$2');
