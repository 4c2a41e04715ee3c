import { describe, expect, test } from 'vitest';
import { foldStream, judgeStream } from '../../support/judge.js';
import { failure, read, result, say, stream } from '../../support/streams.js';
import { createWorld } from '../../support/world.js';
import catalogue from './notices.yaml';

const QUOTA = 'Individual quota reached. Resets in 2h.';
const ANY_OBJECT = { json: {}, check: (value) => ({ value }) };

const lines = (...events) => events.map((event) => `${JSON.stringify(event)}\n`).join('');
const answered = (response) => stream(say(response), result({ response }));
const RUNS = {
  agy: answered,
  claude: (text) => lines({ type: 'result', subtype: 'success', is_error: false, result: text }),
  codex: (text) =>
    lines(
      { type: 'item.completed', item: { id: 'a', type: 'agent_message', text } },
      { type: 'turn.completed' },
    ),
};
const verdicts = (text, schema) =>
  Promise.all(
    Object.entries(RUNS).map(([vendor, run]) => judgeStream({ vendor, stdout: run(text), schema })),
  );

describe.each(Object.entries(catalogue.notices))('a notice of %s', (cause, notices) => {
  test.each(notices)('is no answer, with or without a schema: %j', async (text) => {
    const all = [...(await verdicts(text)), ...(await verdicts(text, ANY_OBJECT))];
    for (const verdict of all) expect(verdict).toMatchObject({ token: all[0].token, basis: 'stream' });
    expect(all[0].cause).toBe(cause);
  });
});

test.each(catalogue.answers)('an answer stays ok: %j', async (text) => {
  expect((await verdicts(text)).map(({ token }) => token)).toEqual(['ok', 'ok', 'ok']);
});

test.each(catalogue.lookalikes)(
  'an unconfirmed answer that reads like a notice is not ok: %j',
  async (text) => {
    expect((await verdicts(text)).map(({ token }) => token)).not.toContain('ok');
  },
);

test.each([
  [
    'follows narration and a read',
    'quota',
    stream(say('Looking.'), read('/a'), say(QUOTA), result({ response: `Looking.${QUOTA}` })),
  ],
  ['is only in the result', 'quota', stream(say('Looking.'), result({ response: QUOTA }))],
  [
    'stands beside an earlier structured answer',
    'quota',
    stream(say(QUOTA), result({ response: QUOTA, structured_output: {} })),
  ],
  ['comes with a failure', 'quota', stream(say(QUOTA), failure('zork', { response: QUOTA }))],
  [
    'leaves the cause to the failure',
    'sign-in',
    stream(say('API Error: zork'), failure('not logged in', { response: 'API Error: zork' })),
  ],
  ['is agy’s own line on a denial', 'denied', answered('jetski: no output produced — it was auto-denied.')],
  ['takes no cause from noise on stderr', 'notice', answered('API Error: zork'), 'not logged in\n'],
  [
    'was followed by an answer',
    'complete',
    stream(say(QUOTA), say('Done.'), result({ response: `${QUOTA}Done.` })),
  ],
])('a notice that %s gives %s', async (_title, cause, stdout, stderr) => {
  expect((await judgeStream({ stdout, stderr })).cause).toBe(cause);
});

test('a key in a notice does not reach the evidence', () => {
  const key = `AIza${'Xy3_'.repeat(8)}abc`;
  const { notice } = foldStream({ stdout: answered(`API Error: 400 bad key ${key}`) }).evidence.answer;
  expect(notice).toContain('bad key');
  expect(notice).not.toContain(key);
});

test('a quota notice ends its own call, but raises no wall, since a model could have written it', async () => {
  const raw = { stdout: answered(QUOTA), stderr: '', exit: 0 };
  const world = createWorld({ turns: [{ when: 'Spend', raw }] });
  const ask = async (prompt) => (await world.run(['ask', '--json', '--prompt', prompt])).json;

  const report = await ask('Spend');
  expect(report).toMatchObject({
    classification: 'cli-subscription-cap',
    retry_after_seconds: 7200,
    answer: null,
  });
  expect(JSON.stringify(report)).not.toContain('Individual');
  expect((await world.run(['classify', report.run_log, '--json'])).json.classification).toBe(
    report.classification,
  );
  expect((await ask('Hello')).classification).toBe('ok');
});
