import { CAUSES, type Cause } from './causes.ts';
import type { Channel } from './channels.ts';
import type { Escalation } from './learning/rulebook.ts';
import { type NextAction, TOKENS, type Token } from './tokens.ts';

/** What decided a run. */
export interface Decision {
  cause: Cause;
  basis: 'wrapper' | 'stream' | 'pattern' | 'code' | 'rule' | 'default';
  /** The vendor's text that matched. It is for people and the analyzer, never for the leader. */
  quote?: { channel: Channel['name']; text: string };
  detail?: string;
  ruleId?: string;
  /** No built-in pattern or code is certain of the cause, so a learned rule may overrule this decision. */
  open?: boolean;
  /** An analyzer has already failed to explain this. */
  escalation?: Escalation;
  /** The vendor ran inside a sandbox of ours. */
  isSandboxed?: boolean;
  /** How the vendor signed in, if we chose that. */
  route?: string;
}

export interface Verdict extends Decision {
  token: Token;
  nextAction: NextAction;
  reason: string;
  advice: string;
  retryAfterSeconds: number | null;
}

const ESCALATED =
  'This failure was analysed and could not be explained, so do not have it analysed again. `agy-dispatch show` prints the details. An agent must report this to its user.';

/** The failures that a sandbox of ours around the vendor could bring about. */
const OF_SANDBOX: Cause[] = [
  'host-sandbox',
  'certificate',
  'network',
  'settings',
  'sign-in',
  'api-key',
  'account',
  'agent',
  'tool-fault',
  'idle',
  'no-answer',
  'unrecognised',
];

const blameSandbox = (vendor: string) =>
  ` agy-dispatch ran ${vendor} inside a sandbox, which may have caused this. If ${vendor} works in a terminal, set \`vendors.${vendor}.confine: false\` in the config file, or AGY_DISPATCH_${vendor.toUpperCase()}_CONFINE=0, to run it without one (an agent must leave this to its user).`;

const OF_SIGN_IN: Cause[] = ['sign-in', 'api-key', 'eligibility', 'account'];

/** On these routes nobody signs in at a terminal, so a refused sign-in has other words. */
const REFUSED_ROUTE: Partial<Record<string, { reason: string; advice: string }>> = {
  'api-key': {
    reason: "{vendor}'s API key was refused",
    advice:
      'Set a valid key with access to the Gemini API in GEMINI_API_KEY, in the environment that starts agy-dispatch (an agent must leave this to its user).',
  },
  cloud: {
    reason: "{vendor}'s Google Cloud credentials were refused",
    advice:
      "Run `gcloud auth application-default login`, and check the account's access to the project (an agent must leave this to its user).",
  },
  gateway: {
    reason: "the gateway refused {vendor}'s credentials",
    advice:
      "Check AGY_LLM_GATEWAY_API_KEY, or ask the gateway's administrator (an agent must leave this to its user).",
  },
};

export function makeVerdict(
  decision: Decision,
  vendor: string,
  retryAfterSeconds: number | null,
  flags?: string[],
): Verdict {
  // A learned rule knows only the class, which covers a plan or a region as well as credentials.
  const isOfSignIn = OF_SIGN_IN.includes(decision.cause) && decision.basis !== 'rule';
  const ofRoute = isOfSignIn ? REFUSED_ROUTE[decision.route ?? ''] : undefined;
  const { token, reason, advice } = { ...CAUSES[decision.cause], ...ofRoute };
  const fill = (wording: string) => wording.replaceAll('{vendor}', vendor);
  const reset = retryAfterSeconds ? ` The limit resets in ${formatDuration(retryAfterSeconds)}.` : '';
  const doubt = decision.isSandboxed && OF_SANDBOX.includes(decision.cause) ? blameSandbox(vendor) : '';
  return {
    ...decision,
    token,
    nextAction: decision.escalation ? 'ask-user' : TOKENS[token].nextAction,
    reason: fill(reason) + (decision.detail ? `: ${decision.detail}` : ''),
    advice: (decision.escalation ? ESCALATED : fill(keepUsable(advice, flags))) + reset + doubt,
    retryAfterSeconds,
  };
}

/** Drops each sentence that names a flag which the command lacks. A whole command in backticks works anywhere. */
function keepUsable(advice: string, flags: string[] | undefined): string {
  const isUsable = (sentence: string) =>
    (sentence.replace(/`.*?`/g, '').match(/--[a-z-]+/g) ?? []).every((flag) => flags?.includes(flag) ?? true);
  return advice
    .split(/(?<=\.) /)
    .filter(isUsable)
    .join(' ');
}

export function formatDuration(seconds: number): string {
  if (seconds < 60) return `${Math.round(seconds)} s`;
  const minutes = Math.round(seconds / 60);
  return [minutes >= 60 && `${Math.floor(minutes / 60)} h`, minutes % 60 > 0 && `${minutes % 60} min`]
    .filter(Boolean)
    .join(' ');
}
