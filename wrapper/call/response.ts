// Reads what a model says to the question about its reply. A remark that is taken for an answer would replace that reply.

const BARE =
  /^(?:(?:ok(?:ay)?|yes|yep|no|sure|right|indeed|confirmed|understood|acknowledged|done|final|correct|complete|i confirm|(?:it|that|this) (?:is|was|s|does|stands)(?: it| not)?)(?: |$))+$/i;

const ABOUT_REPLY =
  /\b(?:(?:my (?:previous|last|earlier|prior|first|original)|the above|that) (?:answer|response|message)|(?:previous|last|earlier|prior|original|above|that|this|my|the) reply|(?:answer|response) (?:above|stands|is (?:final|complete|correct))|(?:is|was) (?:my (?:\w+ )?(?:answer|response)|(?:the )?final(?: answer| response)?)$|request (?:has been|was|is) (?:carried out|fulfilled)|i (?:can )?confirm (?:it|this)|nothing (?:more |else |further )?to add)\b/i;
const RETRACTS =
  /\b(?:sorry|apolog\w+|wrong|incorrect|incomplete|mistake\w*|premature|cut off|correction|instead|here (?:is|s)|only (?:a|an|\w+ed))\b/i;
const LONGEST_REMARK = 300;

export const wordsOf = (text: string): string => text.replace(/[^\p{L}\p{N}]+/gu, ' ').trim();

/** Matches the confirming line however it is marked up. In the middle of a sentence it is only being spoken of. */
export function lineOf(code: string): RegExp {
  const line = `[\`*@]{0,5}(?:final[:\`* \\t]{1,5})?${code}\\b[\`*.]*`;
  return new RegExp(`^[ \\t]{0,9}${line}|${line}(?=[^\\p{L}\\p{N}\\n]{0,9}$)`, 'gimu');
}

/** Whether these words are only a "yes", a "no" or the like. */
export const isBare = (words: string): boolean => BARE.test(words);

/** Whether these words only stand by the earlier reply. Beside the line, so do any that are far shorter than it. */
export function isRemark(words: string, confirmedReply = ''): boolean {
  if (words.length > LONGEST_REMARK || RETRACTS.test(words)) return false;
  return ABOUT_REPLY.test(words) || confirmedReply.length > Math.max(LONGEST_REMARK, 3 * words.length);
}
