import { expect, test } from 'vitest';
import { APP, createReviewWorld, QUOTA, TWO_LEGS } from './review-world.js';

test('a finding is gone only once the family that reported it has looked again', async () => {
  const world = createReviewWorld({ claude: { findings: [{}] } });
  await world.review(...TWO_LEGS);
  world.write('app.js', `${APP}// A fix.\n`);
  world.scriptLegs({ claude: { saw: 0 } });
  expect(await world.review(...TWO_LEGS, '--continue')).toMatchObject({ verdict: 'inconclusive', gone: [] });

  world.scriptLegs({});

  expect(await world.review(...TWO_LEGS, '--continue')).toMatchObject({
    verdict: 'pass',
    round: 2,
    legs: [{ reused: true }, { reused: false }],
    gone: [{ round_status: 'gone' }],
  });
});

test('a long reason for a waiver does not hide its finding from the next round', async () => {
  const world = createReviewWorld({ google: { findings: [{}] } });
  await world.waive((await world.review()).findings[0].id, 'The caller checks. '.repeat(30));

  await world.review('--continue');

  expect(world.calls()[1].prompt).toContain(
    'It divides by zero. (overruled by the owner: The caller checks.',
  );
});

test('a waiver does not stand in for a leg that did not count', async () => {
  const world = createReviewWorld({ google: { findings: [{}] }, claude: QUOTA });

  const { verdict } = await world.waive((await world.review(...TWO_LEGS)).findings[0].id);

  expect(verdict).toBe('inconclusive');
});

test('a finding cannot be waived before any review, or after a later one', async () => {
  const world = createReviewWorld({ google: { findings: [{}] } });
  expect((await world.waive('f-00000000')).exit_code).toBe(3);
  const [{ id }] = (await world.review()).findings;
  world.write('app.js', `${APP}// A fix.\n`);
  world.scriptLegs({ google: { findings: [{ line: 20 }] } });
  await world.review();

  expect((await world.waive(id)).exit_code).toBe(3);
});

test.each([
  [['It races.'], ['It overflows.', 'It races.'], ['new', 'still-there'], []],
  [['It leaks.', 'It races.'], ['It races.'], ['still-there'], ['It leaks.']],
])('at one place, %j and then %j are paired one to one', async (before, after, statuses, gone) => {
  const script = (summaries) => ({ google: { findings: summaries.map((summary) => ({ summary })) } });
  const world = createReviewWorld(script(before));
  await world.review();
  world.write('app.js', `${APP}// A fix.\n`);
  world.scriptLegs(script(after));

  const round = await world.review('--continue');

  expect(round.findings.map(({ round_status }) => round_status)).toEqual(statuses);
  expect(round.gone.map(({ summary }) => summary)).toEqual(gone);
});

test('among hundreds of findings, each keeps its id when it moves, and so does one that is reworded elsewhere', async () => {
  const code = Array.from({ length: 300 }, (_, at) => `const value${at} = ${at};\n`).join('');
  const many = (shift) =>
    Array.from({ length: 300 }, (_, at) => ({ line: at + 1 + shift, summary: 'Unused.' }));
  const lock = { line: 1, summary: 'The lock is never released after an error.' };
  const world = createReviewWorld({ google: { findings: [...many(0), lock] } });
  world.write('app.js', code);
  const first = await world.review();
  world.write('app.js', `${'// Moved.\n'.repeat(20)}${code}`);
  const reworded = { line: 310, summary: 'After an error, the lock is not released.' };
  world.scriptLegs({ google: { findings: [...many(20), reworded] } });

  const second = await world.review('--continue');

  expect(first.findings).toHaveLength(301);
  expect(second.findings.map(({ id }) => id)).toEqual(first.findings.map(({ id }) => id));
});

test('a finding that a leg repeated is listed once in the next round', async () => {
  const world = createReviewWorld({ google: { findings: [{}, {}] } });
  expect((await world.review()).findings).toMatchObject([{ reports: [{}, {}] }]);

  await world.review('--continue');

  expect(world.calls()[1].prompt.match(/It divides by zero/g)).toHaveLength(1);
});
