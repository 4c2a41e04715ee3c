import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { analyzer, ESCALATION, FAILURE, learningWorld, propose, WORDS } from './learning.js';

const [good, vague] = [analyzer(propose()), analyzer(propose('error'))];

async function repair(turns) {
  const world = learningWorld();
  const runLog = await world.fail();
  world.script({ turns });
  const result = await world.run(['repair', runLog, '--analyzer', 'agy', '--json']);
  return { world, runLog, result, analyses: world.calls().slice(1) };
}

test.for([
  ['a good proposal', [good], 'applied', 0],
  ['a good second try', [vague, good], 'applied', 0],
  ['two bad proposals', [vague, vague], 'refused', 3],
  ['an escalation', [analyzer(ESCALATION)], 'escalated', 1],
  ['a failing analyzer', [{ error: `${WORDS} fell over` }], 'failed', 1],
])('repair ends after %s', async ([, turns, outcome, code]) => {
  const { world, runLog, result, analyses } = await repair(turns);
  expect(result.json).toMatchObject({ outcome, next_action: 'ask-user' });
  expect([result.code, analyses.length, existsSync(runLog)]).toEqual([
    code,
    turns.length,
    outcome !== 'applied',
  ]);
  expect(result.stdout + result.stderr).not.toContain(WORDS);
  expect((await world.run(['stats', '--json'])).json).toMatchObject({
    calls: 1,
    analyzer_calls: turns.length,
  });
});

test('the second try is told why the first was refused', async () => {
  const { result, analyses } = await repair([vague, vague]);
  expect(analyses.map(({ prompt }) => prompt.includes(result.json.reason))).toEqual([false, true]);
});

test("the analyzer's folder holds only the run-log, and is removed", async () => {
  const world = learningWorld();
  const runLog = await world.fail();
  world.script({ turns: [{ ...good, steps: [{ hang: true }] }] });
  const { child, done } = world.start(['repair', runLog, '--analyzer', 'agy']);
  await expect.poll(() => world.calls().length, { timeout: 60_000 }).toBe(2);
  const { cwd } = world.calls()[1];
  expect(readdirSync(cwd)).toEqual(['run-log.json']);
  child.kill('SIGTERM');
  await done;
  expect([existsSync(cwd), existsSync(runLog), world.stored()]).toEqual([false, true, null]);
});

const capacity = analyzer(propose('allotment drained', 'server-capacity', 'SERVER_CAPACITY_PATTERNS'));

test.for([
  [
    'returns the learned token',
    [good],
    { classification: 'cli-subscription-cap', exit_code: 65, run_log: null },
  ],
  [
    'retries a capacity failure',
    [capacity, { steps: [{ say: 'Hi.' }] }],
    { classification: 'ok', attempts: 2 },
  ],
  ['retries only once', [capacity, FAILURE], { classification: 'server-capacity', attempts: 2 }],
  ['passes on an escalation', [analyzer(ESCALATION)], { classification: 'unknown', next_action: 'ask-user' }],
  ['outlives its analyzer', [{ error: 'fell over' }], { classification: 'unknown', exit_code: 1 }],
])('--auto-repair %s', async ([, turns, expected]) => {
  const world = learningWorld();
  // The stand-in counts turns among those that match a prompt, so the two callers' turns are kept apart.
  const [analysis, ...retries] = turns;
  const own = [FAILURE, ...retries].map((turn) => ({ ...turn, when: 'my-question' }));
  world.script({ turns: [...own, { ...analysis, when: 'run-log' }] });
  const result = await world.run(['--prompt', 'my-question', '--auto-repair', '--json']);
  expect(result.json).toMatchObject({ exit_code: result.code, ...expected });
  expect(world.calls()).toHaveLength(turns.length + 1);
  expect([result.json.run_log ?? []].flat().filter((path) => !existsSync(path))).toEqual([]);
  expect(result.stdout + result.stderr).not.toContain(WORDS);
});

test('--auto-repair does not name a run-log that another apply removed meanwhile', async () => {
  const world = learningWorld();
  world.script({
    turns: [
      { ...FAILURE, when: 'my-question' },
      { ...good, steps: [{ awaitFile: join(world.root, 'applied') }] },
    ],
  });
  const { done } = world.start(['--prompt', 'my-question', '--auto-repair', '--json']);
  await expect.poll(() => world.calls().length, { timeout: 60_000 }).toBe(2);
  const runs = join(world.state, '_logs/antigravity/runs');
  await world.apply(
    join(
      runs,
      readdirSync(runs).find((name) => name.endsWith('.json')),
    ),
    propose(),
  );
  world.write('../applied', '');
  expect((await done).json).toMatchObject({ classification: 'cli-subscription-cap', run_log: null });
});
