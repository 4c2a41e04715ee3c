// A run can end normally with a reply that is no answer. These signs only raise that question, which the model settles.
// A miss is a false `ok` and a false alarm costs one small turn, so the lists are broad and the shape keeps them quiet.

export type ReplyDoubt = {
  kind: 'refusal' | 'promise' | 'cut' | 'no-tools' | 'tool-call' | 'link' | 'notice';
  /** The part of the reply that names the cause. */
  text: string;
};

const SHORT = 600;

const TOOL_CALL =
  /<\/?(?:\w+:)?(?:invoke|function_calls?|tool_(?:call|use|code)s?|parameter name)\b|<\|\w+\|>|\bdefault_api[.:]/;
const OWN_FOLDER = /\.gemini[\\/]antigravity[\w-]*[\\/]brain[\\/]/;
const NOTICE =
  /\b(?:api error|(?:usage|rate|session|weekly) limit|limit reached|hit your|quota|credits|no longer (?:available|supported)|try again|please (?:switch|upgrade|update|run \/|log|sign)|not (?:logged|signed) in|blocked by)\b/i;
const NO_TOOLS =
  /\bI (?:(?:do not|don't) have|have no|lack) [^.]{0,40}(?:access|tool|permission)|\bI (?:cannot|can't|could not|couldn't) (?:read|access|open)/;
const REFUSAL = /\bI(?: cannot| can't| won't| must decline|(?: am|'m) (?:unable|not able|sorry))\b/;
const PROMISE = /\b(?:I will|I'll|[Ll]et me(?! know)|I(?: am|'m) (?:going to|waiting))\b/;

/** Returns the reason to doubt that `reply` is a final answer, if its words give one. */
export function findDoubtfulWords(reply: string): ReplyDoubt | undefined {
  const text = reply.replaceAll('\r', '').replaceAll('’', "'").trim();
  if (TOOL_CALL.test(text)) return { kind: 'tool-call', text: text.slice(-SHORT) };
  if (text.length <= SHORT) {
    if (OWN_FOLDER.test(text)) return { kind: 'link', text };
    if (NOTICE.test(text)) return { kind: 'notice', text };
    if (NO_TOOLS.test(text)) return { kind: 'no-tools', text };
    if (REFUSAL.test(text)) return { kind: 'refusal', text };
    if (PROMISE.test(text)) return { kind: 'promise', text };
  }
  const isFenceOpen = (text.match(/^ *```/gm)?.length ?? 0) % 2 === 1;
  return isFenceOpen || text.endsWith(':') ? { kind: 'cut', text: text.slice(-SHORT) } : undefined;
}
