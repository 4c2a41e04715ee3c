import type { Token } from '../tokens.ts';

interface Wording {
  token: Token;
  reason: string;
  advice: string;
}

/** In `reason` and `advice`, `{vendor}` stands for the vendor's command. */
export const cause = (token: Token, reason: string, advice: string): Wording => ({ token, reason, advice });
