import type { ReadAudit } from '../call/read-audit.ts';
import type { Call } from '../vendors/vendor.ts';
import { asksForSearches, HOW_TO_SEARCH, MAX_ROUNDS, SEARCH_WORDS, searchedFolders } from './request.ts';

/** Something that a model may ask of us, by ending its turn with a line `@@WORD`. The answer is its next message. */
export interface Service {
  words: string[];
  /** What the prompt says about it. */
  howTo: string;
  /** In how many turns of a call it may be asked. */
  turns: number;
  /** Whether it has a time limit of its own, so that the call's clock stands still meanwhile. */
  stopsClock?: boolean;
  answer(asking: Asking): Promise<string>;
}

export interface Asking {
  /** The turn's lines that start with one of the service's words. */
  lines: string[];
  /** The turn's structured output, if it was valid. */
  value?: unknown;
  turnsLeft: number;
  audit: ReadAudit;
  /** When the answer is due, by `steadyNow`. */
  until: number;
  signal?: AbortSignal;
}

/** The words that make a line of this call's replies a request, and so no answer. */
export const requestWords = (call: Pick<Call, 'vendor' | 'profile' | 'services'>): string[] => [
  ...(asksForSearches(call) ? SEARCH_WORDS : []),
  ...(call.services ?? []).flatMap(({ words }) => words),
];

export function servicesOf(call: Call): Service[] {
  const isOffered = searchedFolders(call).length > 0;
  const search: Service = {
    words: SEARCH_WORDS,
    howTo: isOffered ? HOW_TO_SEARCH : '',
    turns: isOffered ? MAX_ROUNDS : 0,
    answer: async (asking) => (await import('./searches.ts')).answerSearches(call, asking),
  };
  return [search, ...(call.services ?? [])];
}
