import type { Cause } from '../causes.ts';
import { errorChannels } from '../channels.ts';
import type { Evidence } from '../evidence.ts';

/** The classes that can be learned, each with its list, its wording, and what the analyzer is told of it. */
export const LEARNABLE = {
  'server-capacity': {
    list: 'SERVER_CAPACITY_PATTERNS',
    cause: 'overload',
    means: 'Overload, throttling or a network fault: the same call may work in a minute.',
    example: 'model is overloaded',
  },
  'cli-subscription-cap': {
    list: 'CLI_SUB_CAP_PATTERNS',
    cause: 'quota',
    means: "The account's quota or credits are spent: a retry will not help for hours.",
    example: 'individual quota reached',
  },
  'oauth-env': {
    list: 'OAUTH_ENV_PATTERNS',
    cause: 'account',
    means: 'Sign-in, API key, eligibility, region or suspension.',
    example: 'authentication expired',
  },
  'token-limit': {
    list: 'TOKEN_LIMIT_PATTERNS',
    cause: 'context',
    means: 'The prompt or its context is too large.',
    example: 'input token count exceeds',
  },
  'config-conflict': {
    list: 'CONFIG_CONFLICT_PATTERNS',
    cause: 'settings',
    means: 'Set-up, version, model or permissions: a person must change something.',
    example: 'invalid model selection',
  },
  'vendor-error': {
    list: 'VENDOR_ERROR_PATTERNS',
    cause: 'vendor-fault',
    means: 'A filter, an interruption or a fault of the vendor that a retry should not hide.',
    example: 'blocked by content safety filters',
  },
} as const satisfies Record<string, { list: string; cause: Cause; means: string; example: string }>;

type LearnableClass = keyof typeof LEARNABLE;
export const LEARNABLE_CLASSES = Object.keys(LEARNABLE) as LearnableClass[];

export function isLearnable(name: string): name is LearnableClass {
  return Object.hasOwn(LEARNABLE, name);
}

/** triad-dispatch keeps a second sign-in list for agy, which is our one sign-in list. */
export const ownListName = (list: string): string =>
  list === 'AGY_AUTH_BANNER_PATTERNS' ? LEARNABLE['oauth-env'].list : list;

export const MIN_SUBSTRING_CHARS = 12;

/** A longer reply that holds a learned phrase is an answer that speaks of it. */
export const MAX_DOUBTED_CHARS = 600;

/** The reply that a rule can be learned from: a short, unconfirmed one that ended the run. Otherwise the error is the lesson. */
export function doubtedReply({ answer }: Evidence): string | undefined {
  const reply = answer.notice ?? answer.unknown_words;
  return answer.ends_with_reply && reply && reply.length <= MAX_DOUBTED_CHARS ? reply : undefined;
}

/** Why a rule lapsed, in our own words, which the leader may read. */
export const LAPSES = {
  'good-run': 'a run that went well printed its phrase too',
  'never-passed': 'it calls a failure passing, but call after call failed on every retry',
  'did-not-last': 'it calls a failure lasting, but more than once the next call succeeded at once',
  'other-class': 'its phrase kept appearing in failures that are known to have another classification',
  confirmed: 'the model kept confirming the replies that it questioned',
};
export type Lapse = keyof typeof LAPSES;

/** Exit codes 0 to 3 have many causes, and those from 126 come from a shell or a signal. */
export function isUsableExitCode(code: number): boolean {
  return Number.isInteger(code) && code > 3 && code < 126;
}

/** Builds the part of a run-log that tells the analyzer all it needs, so that it reads no other file. */
export function briefing(evidence: Evidence) {
  const reply = doubtedReply(evidence);
  return {
    error_text: reply ? [reply] : [...new Set(errorChannels(evidence).map(({ text }) => text))],
    classes: Object.entries(LEARNABLE).map(([classification, { list, means, example }]) => ({
      classification,
      pattern_list: list,
      means,
      example,
    })),
  };
}
