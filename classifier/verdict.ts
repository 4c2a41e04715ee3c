import { CAUSES, type Cause } from './causes.ts';
import type { Channel } from './channels.ts';
import { type NextAction, TOKENS, type Token } from './tokens.ts';

/** What decided a run. */
export interface Finding {
  cause: Cause;
  basis: 'wrapper' | 'stream' | 'pattern' | 'code' | 'rule' | 'default';
  /** The vendor's text that matched. It is for people and the analyzer, never for the leader. */
  quote?: { channel: Channel['name']; text: string };
  detail?: string;
  ruleId?: string;
}

export interface Verdict extends Finding {
  token: Token;
  nextAction: NextAction;
  reason: string;
  advice: string;
  retryAfterSeconds: number | null;
}

export function makeVerdict(finding: Finding, vendor: string, retryAfterSeconds: number | null): Verdict {
  const { token, reason, advice } = CAUSES[finding.cause];
  const fill = (wording: string) => wording.replaceAll('{vendor}', vendor);
  const reset = retryAfterSeconds ? ` The limit resets in ${formatDuration(retryAfterSeconds)}.` : '';
  return {
    ...finding,
    token,
    nextAction: TOKENS[token].nextAction,
    reason: fill(reason) + (finding.detail ? `: ${finding.detail}` : ''),
    advice: fill(advice) + reset,
    retryAfterSeconds,
  };
}

export function formatDuration(seconds: number): string {
  if (seconds < 60) return `${Math.round(seconds)} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}
