import { expect, test } from 'vitest';
import { echoesAll } from '../../../workflows/review/legs/run.ts';
import { fakeHost } from '../../support/fake-hosts.js';
import { createReviewWorld, QUOTA, TWO_LEGS } from './review-world.js';

test('the family follows the model, whichever vendor serves it', async () => {
  const world = createReviewWorld();
  for (const host of ['claude', 'codex']) fakeHost(world, host);
  const families = {
    agy: 'google',
    'agy:claude-stand-in': 'claude',
    'agy:gpt-stand-in': 'codex',
    'claude:nickname': 'claude',
    codex: 'codex',
    'codex:gemini-stand-in-low': 'google',
  };

  const { legs } = await world.review('--dry-run', '--legs', Object.keys(families).join());

  expect(Object.fromEntries(legs.map(({ name, family }) => [name, family]))).toEqual(families);
});

test('two models of one maker pass as a single family', async () => {
  const review = await createReviewWorld().review('--legs', 'agy,agy:gemini-stand-in-low');

  expect(review).toMatchObject({ verdict: 'pass', single_family: true });
  expect(review.reason).toContain('not a cross-family review');
});

test('an objection of an unfinished leg blocks, and a rerun pays only for its missing part', async () => {
  const world = createReviewWorld({ claude: [{ findings: [{}] }, { error: 'authentication required' }] });
  world.write(
    'big.js',
    Array.from({ length: 3000 }, (_, n) => `const n${n} = ${'0'.repeat(40)};\n`).join(''),
  );
  const first = await world.review(...TWO_LEGS, '--min-legs', '1');
  expect(first.verdict).toBe('blocked');

  world.scriptLegs({});

  expect(await world.review(...TWO_LEGS)).toMatchObject({
    verdict: 'blocked',
    legs: [{ calls: 0 }, { calls: first.parts - 1 }],
  });
});

test('--min-legs 1 gives no pass when no leg counted', async () => {
  const world = createReviewWorld({ google: { saw: 0.5 }, claude: QUOTA });

  expect(await world.review(...TWO_LEGS, '--min-legs', '1')).toMatchObject({
    exit_code: 2,
    legs: [{ status: 'void' }, { classification: 'cli-subscription-cap' }],
  });
});

test.each([
  ['with its address', '+  run(1);', ['A7| run(1);'], true],
  ['with its address, when it starts like one', 'A1| a cell', ['A7| A1| a cell'], true],
  ['with another value', '+run(1);', ['+run(2);'], false],
  ['among guesses', '+run(1);', ['+run(1);', '+run(2);'], false],
])('a line echoed %s', (_, text, answers, proven) => {
  const at = (text) => ({ address: 'A7', text });

  expect(echoesAll([at(text)], answers.map(at))).toBe(proven);
});
