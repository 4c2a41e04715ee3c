// What a model writes in a form that we asked for.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { searchGlob } from '../../base/glob.ts';
import { envelopeSchema, readEnvelope } from '../../workflows/delegate/check/claims.ts';
import { recallHandoff } from '../../workflows/delegate/work/brief.ts';
import { readHandoff } from '../../workflows/delegate/work/worker.ts';
import { readReply, replySchema } from '../../workflows/repair/reply.ts';
import { claimsOfLegs } from '../../workflows/review/findings/claims.ts';
import { groupClaims } from '../../workflows/review/findings/group.ts';
import { echoesAll } from '../../workflows/review/legs/run.ts';
import { legReplySchema, reviewSchema } from '../../workflows/review/result.ts';
import { findRequests, MAX_PER_ROUND, parseQuery } from '../../wrapper/search/request.ts';
import { envelope } from '../support/envelope.js';
import { reviewReply } from '../support/reviewer.js';
import { enterWorld, fuzz, OPTIONS } from './fuzz.js';
import { line, mutatedBytes, mutatedJson, mutatedText, spliced } from './mutate.js';

test("the reader of an analyzer's reply refuses any text, or gives a valid reply", OPTIONS, () => {
  const proposal = {
    classification: 'oauth-env',
    reason: 'r',
    pattern_list: 'OAUTH_ENV_PATTERNS',
    substring: 'two words',
    vendor_exit_code: null,
  };
  const replies = line([
    { outcome: 'propose', reason: 'r', proposal },
    { outcome: 'escalate', reason: 'r', proposal: null },
  ]);
  const wrapped = fc
    .tuple(
      fc.constantFrom('', 'So: ', '```json\r\n', '{"'),
      fc.array(replies, { minLength: 1, maxLength: 2 }),
    )
    .map((parts) => parts.flat().join(''));

  return fuzz('reply', [mutatedBytes(wrapped)], (bytes) => {
    const reply = readReply(bytes.toString());
    expect(
      'refused' in reply
        ? /^(the reply|the outcome) /.test(reply.refused)
        : replySchema.safeParse(reply).success,
    ).toBe(true);
    return !reply.refused;
  });
});

test('the envelope reader refuses any bytes, or gives exactly what they say', OPTIONS, () => {
  const sample = envelope(
    { 'a.txt': 'created' },
    { tests_run: [{ command: 'x', passed: true, output_excerpt: '' }], risks: ['r'] },
  );

  return fuzz('envelope', [mutatedBytes(line([sample]))], (bytes) => {
    const read = readEnvelope(bytes);
    if ('invalid' in read) return false;
    const text = bytes.toString().replaceAll('\r\n', '\n');
    expect(envelopeSchema.parse(read)).toEqual(
      JSON.parse(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1)),
    );
    return true;
  });
});

test("a reviewer's reply is refused, or keeps every objection that it makes", OPTIONS, () => {
  const world = enterWorld();
  world.write('app.js', 'const half = total / count;\n');
  const change = { root: world.project, kind: 'diff', sections: [{ path: 'lib.js', text: '' }] };
  const asked = [{ address: 'A1', text: 'count' }];
  const prompt = '\nreview_id: r\nfamily: google\ncontent_digest: d\nA1| count\nEcho these addresses: A1';
  const minor = { severity: 'Minor', file: 'b/lib.js', line: null };
  const replies = [
    {},
    { findings: [{}, minor, { line: 2 }] },
    { verdict: 'DO NOT MERGE', findings: [minor] },
    { verdict: 'DO NOT MERGE' },
  ];
  const values = fc.oneof(...replies.map((options) => mutatedJson(reviewReply(prompt, options))));

  return fuzz('reviewer', [values], async (value) => {
    const { data } = legReplySchema.safeParse(value);
    if (!data) return false;
    const { verdict, echo } = data;
    if (echoesAll(asked, echo)) expect(echo.map(({ text }) => text).join()).toContain('count');
    const legs = ['agy', 'claude'].map((name) => ({
      name,
      family: 'google',
      verdicts: [verdict],
      unproven: [],
    }));
    const findings = groupClaims(await claimsOfLegs(legs, change, 'tree'));

    expect(reviewSchema.shape.findings.safeParse(JSON.parse(JSON.stringify(findings))).error).toBeUndefined();
    expect(findings.some(({ blocking }) => blocking)).toBe(
      verdict.verdict === 'DO NOT MERGE' ||
        verdict.findings.some(({ severity }) => /^(Critical|must-fix)$/.test(severity)),
    );
    expect(findings.flatMap(({ reports }) => reports.map(({ summary }) => summary))).toEqual(
      expect.arrayContaining(verdict.findings.map(({ summary }) => summary)),
    );
    return true;
  });
});

test('a search request is a line that the model wrote, and gives a usable query', OPTIONS, () => {
  const texts = mutatedText(
    spliced([
      '@@search retry',
      '@@files',
      '@@in src/**/*.{ts,js}',
      '@@skip 20',
      '- ',
      '1.',
      '`',
      '**',
      '"a b"',
      'I will look.',
    ]),
  );

  return fuzz('search request', [texts], (text) => {
    const requests = findRequests([text]);
    expect(findRequests([{ nested: [text] }])).toEqual(requests);
    expect(new Set(requests).size).toBe(Math.min(requests.length, MAX_PER_ROUND + 1));
    for (const request of requests) {
      expect(request).toMatch(/^@@(search|files)\b.*$/i);
      expect(text).toContain(request);
      const query = parseQuery(request);
      expect(request).toContain(query.text);
      expect(query.skip).toBeGreaterThanOrEqual(0);
      // Whatever a glob names, it also names what lies inside.
      const names = searchGlob(query.within);
      if (names('src/a.ts')) expect(names('src/a.ts/b')).toBe(true);
    }
    return requests.length > 0;
  });
});

test("a worker's handoff is bounded, holds no key, and stays quoted", OPTIONS, () => {
  const key = `ghp_${'a1B2c3'.repeat(6)}`;
  const texts = mutatedText(
    spliced(['Done: the parser.', '## Task', '> ', '\r', '\u2028', '\x1b[2J', '🌍'.repeat(999)]),
  );

  return fuzz('handoff', [texts, texts], (before, after) => {
    const answer = `${before} ${key} ${after}`;
    const handoff = readHandoff({ verdict: { token: 'ok' }, answer, digest: { writes: [] } });
    expect(handoff.length).toBeLessThanOrEqual(4000);
    expect(handoff).not.toContain(key.slice(0, 10));
    const [, , ...quoted] = recallHandoff(handoff)
      .trimEnd()
      .split(/[\n\r\u2028\u2029]/);
    expect(quoted.filter((row) => !/^>(?:\t|\P{C})*$/u.test(row))).toEqual([]);
    return handoff.includes('Done');
  });
});
