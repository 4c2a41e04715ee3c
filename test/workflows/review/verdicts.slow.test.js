import { expect, test } from 'vitest';
import { APP, createReviewWorld, QUOTA, TWO_LEGS } from './review-world.js';

test.each([
  ['approves', {}, 'pass', 0, 'counted', 1],
  ['has a minor finding', { findings: [{ severity: 'Minor' }] }, 'pass', 0, 'counted', 1],
  ['has a blocker', { findings: [{}] }, 'blocked', 1, 'counted', 1],
  ['calls a blocker safe', { findings: [{}], verdict: 'SAFE TO MERGE' }, 'blocked', 1, 'counted', 1],
  ['says not to merge', { verdict: 'DO NOT MERGE' }, 'blocked', 1, 'counted', 1],
  ['saw a cut packet', { saw: 0.98 }, 'inconclusive', 2, 'void', 2],
  ["gives another review's id", { binding: { review_id: 'review-old' } }, 'inconclusive', 2, 'void', 2],
  [
    "gives another packet's digest",
    { binding: { content_digest: 'f'.repeat(64) } },
    'inconclusive',
    2,
    'void',
    2,
  ],
  ["gives another family's verdict", { binding: { family: 'codex' } }, 'inconclusive', 2, 'void', 2],
  ['is void only once', [{ saw: 0 }, {}], 'pass', 0, 'counted', 2],
  ['is behind a quota wall', QUOTA, 'inconclusive', 2, 'failed', 1],
  [
    'edits nothing, but the tree changes',
    { steps: [{ child: 'appeared.pid' }] },
    'inconclusive',
    2,
    'counted',
    1,
  ],
])('beside an approving leg, one that %s', async (_, claude, verdict, code, status, calls) => {
  expect(await createReviewWorld({ claude }).review(...TWO_LEGS)).toMatchObject({
    verdict,
    exit_code: code,
    legs: [
      { family: 'google', status: 'counted' },
      { family: 'claude', status, calls },
    ],
  });
});

test.each([
  ['pass', 0, {}],
  ['blocked', 1, { findings: [{}] }],
  ['inconclusive', 2, QUOTA],
])('the command prints %s and exits %i', async (verdict, code, claude) => {
  const run = await createReviewWorld({ claude }).run(['review', ...TWO_LEGS, '--json']);

  expect([run.json.verdict, run.code]).toEqual([verdict, code]);
});

test("one leg's failure loses no other's findings, and a rerun pays only for it", async () => {
  const world = createReviewWorld({
    google: { findings: [{}] },
    claude: { error: 'authentication required' },
  });
  expect(await world.review(...TWO_LEGS)).toMatchObject({
    verdict: 'blocked',
    legs: [{}, { classification: 'oauth-env' }],
  });

  world.scriptLegs({});
  expect((await world.review(...TWO_LEGS, '--dry-run')).calls).toBe(1);
  expect(await world.review(...TWO_LEGS)).toMatchObject({
    verdict: 'blocked',
    legs: [{ reused: true }, { status: 'counted' }],
    findings: [{ second_opinion: 'confirmed' }],
  });
  expect(world.calls()).toHaveLength(4);
});

test('--min-legs lets one family pass, which the report says plainly', async () => {
  const world = createReviewWorld({ claude: QUOTA });

  expect(await world.review(...TWO_LEGS, '--min-legs', '1')).toMatchObject({
    verdict: 'pass',
    single_family: true,
    reason: expect.stringContaining('single family'),
  });
  for (const flags of [
    ['--min-legs', '0'],
    ['--min-legs', '2'],
    ['--legs', 'agy,agy'],
    ['--legs', 'bard'],
  ]) {
    expect((await world.review(...flags)).exit_code).toBe(3);
  }
  expect((await world.review('--legs', 'agy,codex')).exit_code).toBe(4);
});

test('findings are grouped by place, and a place that does not exist is marked', async () => {
  const google = {
    findings: [{ line: 10, severity: 'Minor' }, { line: 31 }, { file: 'ghost.js' }],
  };
  const world = createReviewWorld({
    google,
    claude: { findings: [{ file: './app.js', line: 11, severity: 'Critical' }] },
  });

  expect((await world.review(...TWO_LEGS)).findings).toMatchObject([
    { file: 'app.js', severity: 'Critical', families: ['claude', 'google'], place_exists: true },
    { line: 31, place_exists: false },
    { file: 'ghost.js', place_exists: false },
  ]);
});

test('a further round gets the findings and decisions, and tells new from gone and still there', async () => {
  const world = createReviewWorld({
    google: {
      findings: [
        { line: 1, summary: 'Fixed since.' },
        { line: 10, summary: 'The cache is never emptied.' },
      ],
    },
  });
  expect((await world.review('--continue')).exit_code).toBe(3);
  await world.review();
  world.write('app.js', `${APP}// A fix.\n`);
  world.scriptLegs({
    google: {
      findings: [
        { line: 20, summary: 'The cache is still never emptied.' },
        { line: 28, summary: 'A typo.' },
      ],
    },
  });

  const review = await world.review(
    '--continue',
    '--decided',
    world.write('../decided.md', 'Tabs are settled.'),
  );

  expect(review).toMatchObject({
    round: 2,
    findings: [{ round_status: 'still-there' }, { round_status: 'new' }],
    gone: [{ summary: 'Fixed since.' }],
  });
  expect(world.calls()[1].prompt).toMatch(/Tabs are settled[\s\S]*Fixed since/);
});

test('a waiver overrules one blocker, on the record, and holds for a rerun', async () => {
  const world = createReviewWorld({ google: { findings: [{ line: 1 }, { line: 20 }] } });
  const [first, second] = (await world.review()).findings;
  const waive = (id, reason = 'It cannot be empty.') => world.waive(id, reason);

  expect([(await waive('f-00000000')).exit_code, (await waive(first.id, ' ')).exit_code]).toEqual([3, 3]);
  expect((await waive(first.id)).verdict).toBe('blocked');
  expect((await waive(second.id)).verdict).toBe('pass');
  expect((await world.review('check')).exit_code).toBe(0);
  expect(await world.review()).toMatchObject({
    verdict: 'pass',
    findings: [{ waived: { reason: 'It cannot be empty.' } }, {}],
  });
});

test('a waived veto does not waive the next one, on another packet', async () => {
  const world = createReviewWorld({ google: { verdict: 'DO NOT MERGE' } });
  await world.waive((await world.review()).findings[0].id, 'It gave no reason.');
  world.write('more.js', 'more();\n');

  expect((await world.review('--continue')).verdict).toBe('blocked');
});

test('a 1 MB change is reviewed whole', async () => {
  const world = createReviewWorld();
  const lines = Array.from({ length: 20_000 }, (_, line) => `const unique_${line} = ${'0'.repeat(30)};`);
  world.write('big.js', `${lines.join('\n')}\n`);

  const { verdict, parts } = await world.review();

  const ofParts = world.calls().filter(({ prompt }) => prompt.includes('## Under review: part'));
  const sent = ofParts.flatMap(({ prompt }) => prompt.match(/const unique_.*/g) ?? []);
  expect([verdict, world.calls().length]).toEqual(['pass', parts + 1]);
  expect(sent.sort()).toEqual(lines.sort());
});
