import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { result, say, stream } from '../../support/streams.js';
import { createWorld } from '../../support/world.js';
import { analyzer, ESCALATION, FAILURE, learningWorld, propose } from './learning.js';

const GOOD = { steps: [{ say: 'It is in retries.ts.' }] };
const CAPACITY = propose('allotment drained', 'server-capacity', 'SERVER_CAPACITY_PATTERNS');
const lapses = ({ json }) => json.warnings.filter(({ code }) => code === 'rule-lapsed');

test('a wrong wall lapses with one warning, shows so, and its failure can be learned anew', async () => {
  const world = learningWorld(createWorld());
  const runLog = await world.fail();
  await world.apply(runLog, ESCALATION);
  const { rule_id } = (await world.apply(runLog, propose(), '--json')).json;
  const calls = [];
  for (const turn of [FAILURE, GOOD, FAILURE, GOOD, FAILURE]) calls.push(await world.call(turn));
  expect(calls.map((call) => lapses(call).length)).toEqual([0, 0, 0, 1, 0]);
  expect(lapses(calls[3])[0].message).toContain(rule_id);
  expect(calls[3].stdout + calls[3].stderr).not.toContain('allotment');
  expect((await world.run(['rules', 'list'])).stdout).toContain(`${rule_id}  cli-subscription-cap  (lapsed)`);
  expect((await world.run(['rules', 'export', '--json'])).json.rules).toEqual([]);

  const { next_action, run_log } = calls[4].json;
  expect(next_action).toBe('repair');
  expect((await world.apply(run_log, propose(), '--json')).json.reason).toContain('contradicted');
  expect((await world.apply(run_log, CAPACITY, '--json')).json.outcome).toBe('applied');
});

test('a retry that succeeds is one hit, after --auto-repair too', async () => {
  const world = learningWorld();
  const own = [FAILURE, GOOD].map((turn) => ({ ...turn, when: 'my-question' }));
  world.script({ turns: [...own, analyzer(CAPACITY)] });
  expect((await world.run(['--prompt', 'my-question', '--auto-repair'])).code).toBe(0);
  expect(await world.rules()).toMatchObject([{ hits: 1 }]);

  world.script({ turns: [FAILURE, FAILURE, GOOD].map((turn) => ({ ...turn, when: 'another' })) });
  const { json } = await world.run(['--prompt', 'another', '--json']);
  expect(json).toMatchObject({ classification: 'ok', attempts: 3, rule_id: null });
  expect(await world.rules()).toMatchObject([{ hits: 2 }]);
  expect((await world.run(['stats', '--json'])).json.rule_hits).toBe(2);
});

test("a good run's stderr ends a rule or bars it, and is not stored as text", async () => {
  const world = learningWorld();
  const noisy = (turn, line) => ({ ...turn, stderr: `${line}\n` });
  await world.call(noisy(GOOD, 'zebra cache rebuilt'));
  const memos = join(world.state, 'records/memos');
  expect(
    readdirSync(memos)
      .map((name) => readFileSync(join(memos, name), 'utf8'))
      .join(),
  ).not.toContain('zebra');

  const runLog = await world.fail(noisy(FAILURE, 'zebra cache rebuilt\nwalrus index chosen'));
  expect((await world.apply(runLog, propose('zebra cache rebuilt'), '--json')).json.reason).toContain(
    'go well',
  );
  expect((await world.apply(runLog, propose('walrus index chosen'))).code).toBe(0);
  const good = await world.call(noisy(GOOD, 'Walrus index chosen.'));
  expect([good.code, lapses(good).length]).toEqual([0, 1]);
  expect(await world.rules()).toMatchObject([{ lapsed: { why: 'good-run' } }]);
});

test("a phrase from one of the user's failures of another class is refused", async () => {
  const world = learningWorld();
  await world.call({ error: 'Authentication expired. Visit the help desk.' });
  const runLog = await world.fail({ error: `${FAILURE.error}. Visit the help desk.` });
  const { json } = await world.apply(runLog, propose('Visit the help desk'), '--json');
  expect(json.reason).toContain('known oauth-env failure');
});

test('a doubtful reply is learned only as a reason to ask, which lapses if the model keeps confirming', async () => {
  const world = learningWorld();
  const REPLY = 'Hamsters of ann@example.com nap in their wheel.';
  const reply = { steps: [{ say: REPLY }] };
  const ask = async (prompt, ...turns) => {
    const [first, response] = turns;
    world.script({
      turns: [
        { ...response, when: '@@final' },
        { ...first, when: prompt },
      ],
    });
    return (await world.run(['--prompt', prompt, '--json'])).json;
  };
  expect(await ask('first-question', reply, reply)).toMatchObject({ classification: 'ok', attempts: 1 });

  const stdout = stream(
    say(REPLY),
    result({ response: REPLY, usage: { input_tokens: 5, output_tokens: 0 } }),
  );
  const { run_log } = await ask('second-question', { raw: { stdout } }, reply);
  const learn = (phrase) => propose(phrase, 'server-capacity', 'SERVER_CAPACITY_PATTERNS');
  expect((await world.apply(run_log, learn('hamsters of ann@example.com'))).code).toBe(3);
  world.script({ turns: [analyzer(learn('nap in their wheel'))] });
  expect((await world.run(['repair', run_log, '--analyzer', 'agy', '--json'])).json.outcome).toBe('applied');
  expect(world.stored()).not.toMatch(/hamsters/i);

  expect(await ask('third-question', reply, reply)).toMatchObject({
    classification: 'vendor-error',
    attempts: 2,
  });
  expect((await world.call({ error: REPLY })).json.classification).toBe('unknown');
  const attempts = [];
  for (const prompt of ['fourth-question', 'fifth-question', 'sixth-question', 'seventh-question']) {
    const confirmed = await ask(prompt, reply, { confirms: true });
    expect(confirmed.classification).toBe('ok');
    attempts.push(confirmed.attempts);
  }
  expect(attempts).toEqual([2, 2, 2, 1]);
  expect(await world.rules()).toMatchObject([{ asks: true, hits: 4, lapsed: { why: 'confirmed' } }]);
});

test('a reply in unknown words that was doubted for its failed reads can be learned too', async () => {
  const world = learningWorld();
  const reply = { say: 'Alas, the cupboard stays shut.' };
  const ask = async (when, ...steps) => {
    world.script({
      turns: [
        { steps: [reply], when: '@@final' },
        { steps, when },
      ],
    });
    return (await world.run(['--prompt', when, '--json'])).json;
  };
  const failed = await ask('first-question', { read: 'missing.txt' }, reply);
  expect(JSON.stringify(failed)).not.toContain('cupboard');
  world.script({
    turns: [analyzer(propose('cupboard stays shut', 'config-conflict', 'CONFIG_CONFLICT_PATTERNS'))],
  });
  const { json } = await world.run(['repair', failed.run_log, '--analyzer', 'agy', '--json']);
  expect(json.outcome).toBe('applied');
  expect(await ask('second-question', reply)).toMatchObject({ answer: null, attempts: 2 });
});

test('an unknown error can be learned although the model wrote something like a notice on the way', async () => {
  const world = learningWorld();
  const response = 'API Error: 529 Overloaded.';
  const read = {
    step_index: 5,
    step_type: 'tool',
    state: 'DONE',
    tool_name: 'view_file',
    tool_info: { output: 'a' },
  };
  const step = `${JSON.stringify({ event: 'step_update', step_update: read })}\n`;
  const stdout = stream(say(response), step, result({ response, status: 'ERROR', error: FAILURE.error }));
  const runLog = (await world.call({ raw: { stdout } })).json.run_log;
  expect((await world.apply(runLog, propose(), '--json')).json.outcome).toBe('applied');
});

test('an error about a subscription is learned, and its advice does not blame the credentials', async () => {
  const world = learningWorld();
  const runLog = await world.fail({ error: 'Automated access is not permitted under your subscription.' });
  const proposal = propose('automated access is not permitted', 'oauth-env', 'OAUTH_ENV_PATTERNS');
  const { json } = await world.apply(runLog, proposal, '--json');
  expect(json.outcome).toBe('applied');
  expect(json.advice).not.toContain('gcloud');
});
