import { expect, test } from 'vitest';
import { renderReview } from '../../../bin/render/review.ts';
import { APP, createReviewWorld, QUOTA, TWO_LEGS } from './review-world.js';

const BLOCKER = { findings: [{ line: 7 }] };
const OTHER = { line: 25, summary: 'The cache grows forever.' };
const questions = (world) => world.calls().filter(({ prompt }) => prompt.includes('Give a second opinion.'));

test('a disputed blocker still blocks, shows its reason in every report, and is paid for once', async () => {
  const opinion = { answer: 'disputed', reason: 'No caller passes an empty list.' };
  const world = createReviewWorld({ google: BLOCKER, claude: { opinion } });

  const { stdout } = await world.run(['review', ...TWO_LEGS, '--json']);

  const review = JSON.parse(stdout);
  const evidence = { family: 'claude', file: 'app.js', quote: 'export const value6 = compute(6);' };
  const findings = [{ blocking: true, second_opinion: 'disputed', second_opinion_evidence: evidence }];
  expect(review).toMatchObject({ verdict: 'blocked', findings, legs: [{ calls: 1 }, { calls: 2 }] });
  for (const format of ['text', 'markdown', 'sarif'])
    expect(renderReview(review, format).join(' ').replace(/\s+/g, ' ')).toMatch(
      /disputed by claude: `?No caller/,
    );
  expect(await world.review(...TWO_LEGS)).toMatchObject({ findings });
  expect(world.calls()).toHaveLength(3);
});

test.each([
  [
    'several blockers on each side',
    { google: { findings: [{}, { line: 12 }] }, claude: { findings: [OTHER] } },
    2,
    Array(3).fill('confirmed'),
  ],
  ['a clean review', {}, 0, []],
  ['a minor finding', { google: { findings: [{ severity: 'Minor' }] } }, 0, [null]],
  ['a blocker of both families', { google: BLOCKER, claude: BLOCKER }, 0, [null]],
  [
    'an invented quotation',
    { google: BLOCKER, claude: { opinion: { quote: 'if (!list.length) return;' } } },
    1,
    [null],
  ],
  [
    'a quotation from another file',
    { google: BLOCKER, claude: { opinion: { file: 'README.md' } } },
    1,
    [null],
  ],
  ['an uncertain answer', { google: BLOCKER, claude: { opinion: { answer: 'uncertain' } } }, 1, [null]],
  ['a failed call', { google: BLOCKER, claude: [{}, QUOTA] }, 1, [null]],
])('second opinions after %s', async (_, legs, calls, opinions) => {
  const world = createReviewWorld(legs);

  const review = await world.review(...TWO_LEGS);

  expect(review.findings.map(({ second_opinion }) => second_opinion)).toEqual(opinions);
  expect(questions(world)).toHaveLength(calls);
  expect(review.verdict).toBe(review.findings.some(({ blocking }) => blocking) ? 'blocked' : 'pass');
  expect(review.legs.map(({ status }) => status)).toEqual(['counted', 'counted']);
});

test('a finding that names a secret file does not get that file sent', async () => {
  const world = createReviewWorld({ google: { findings: [{ file: 'wp-config.php' }] } });
  world.write('wp-config.php', 'classified();\n');
  world.git('add', 'wp-config.php');
  world.git('commit', '-m', 'Configure');

  expect(await world.review(...TWO_LEGS)).toMatchObject({ findings: [{ second_opinion: null }] });
  expect(questions(world)[0].prompt).not.toContain('classified');
});

test('a change of several parts gets one call across them, whose finding blocks', async () => {
  const world = createReviewWorld();
  for (const name of ['app.js', 'other.js']) world.write(name, APP.repeat(65));
  const findings = [
    {
      file: 'other.js',
      line: 2,
      severity: 'must-fix',
      summary: 'They clash.',
      trigger: 'Always.',
      context_known: true,
    },
  ];
  world.script({
    turns: [
      { when: 'look across its parts', findings },
      { when: 'Under review: part', findings: [] },
    ],
  });
  const legs = ['--legs', 'agy,agy:gemini-stand-in-low'];

  expect(await world.review(...legs, '--dry-run')).toMatchObject({ parts: 2, calls: 5 });
  expect(await world.review(...legs)).toMatchObject({ verdict: 'blocked', findings: [{ file: 'other.js' }] });
  expect(await world.review(...legs.with(1, 'agy:gemini-stand-in-low,agy'), '--dry-run')).toMatchObject({
    calls: 0,
  });
  expect(world.calls()).toHaveLength(5);
});
