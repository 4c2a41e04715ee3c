import { describe, expect, test } from 'vitest';
import { findDoubtfulWords } from '../../classifier/doubtful.ts';
import replies from './doubtful.yaml';

const LONG = 'The parser reads each line once, and keeps the last header that it saw. '.repeat(8).trim();

/** A byte-order mark and CRLF change nothing, so each reply is tried in both forms. */
function kindsOf(template) {
  const reply = template.replace('@LONG@', LONG);
  return [reply, `\uFEFF${reply.replaceAll('\n', '\r\n')}\r\n`].map((text) => findDoubtfulWords(text)?.kind);
}

describe.each(Object.entries(replies.doubts))('the doubt is %s', (kind, cases) => {
  test.each(cases)('%j', (reply) => expect(kindsOf(reply)).toEqual([kind, kind]));
});

test.each(replies.answers)('an answer raises no doubt: %j', (reply) => {
  expect(kindsOf(reply)).toEqual([undefined, undefined]);
});

test('a notice at the end of a long reply is given without that reply', () => {
  const notice = "You've hit your usage limit. Try again in 2 hours.";

  expect(findDoubtfulWords(`${LONG}\n\n${notice}`)).toEqual({ kind: 'notice', text: notice });
});
