import type { Channel } from './channels.ts';
import type { Decision } from './verdict.ts';

const FOLD_MARKER = /^[ \t]*<truncated \d+ (?:bytes|lines)>[ \t]*\r?$/m;

/** agy puts this line where it has dropped part of a text. */
export function isFolded(answer: string): boolean {
  return FOLD_MARKER.test(answer);
}

/** agy appends this to any fatal error, so it names no cause: it only says that a reply is not whole. */
export function findCutNotice(channels: Channel[]): Decision | undefined {
  for (const { name, text } of channels) {
    const notice = /response may be (?:truncated|incomplete)/i.exec(text);
    if (notice) return { cause: 'cut', basis: 'pattern', quote: { channel: name, text: notice[0] } };
  }
  return undefined;
}
