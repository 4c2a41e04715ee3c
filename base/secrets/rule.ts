export interface Secret {
  /** What kind of secret it is, in words that may be shown. */
  kind: string;
  start: number;
  end: number;
  /** Whether its own shape shows it to be a key, whatever name or place it has. */
  hasKeyShape?: boolean;
}

/**
 * A pattern must take linear time: each repeat is bounded, or cannot pass the start of the next match.
 * V8 compiles a pattern when it first runs, so a rule costs nothing until a text holds one of its clues.
 */
export interface Rule {
  kind: string;
  /** Lower-case strings, one of which is in any text that matches. */
  clues: string[];
  /** Has the flags `d` and `g`. The secret is the last group that matched, or else the whole match. */
  pattern: RegExp;
  hasKeyShape?: boolean;
  accepts?: (value: string, match: RegExpExecArray) => boolean;
}

export function* applyRule({ kind, pattern, accepts, hasKeyShape }: Rule, text: string): Generator<Secret> {
  for (const match of text.matchAll(pattern)) {
    const [start, end] = match.indices?.findLast(Boolean) ?? [0, 0];
    if (accepts?.(text.slice(start, end), match) ?? true) yield { kind, start, end, hasKeyShape };
  }
}
