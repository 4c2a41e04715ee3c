import { appendFileSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { reviewerTurn } from '../../support/reviewer.js';
import { APP, createReviewWorld, QUOTA, TWO_LEGS } from './review-world.js';

const UNDEFINED = { line: 2, summary: 'db may be undefined' };
const INJECTION = { line: 4, summary: 'SQL injection through the name' };
const OTHER_LEG = ['--legs', 'agy:claude-stand-in'];

const says = (...findings) => ({ findings });
const waive = (world, { id }) => world.waive(id, 'False');
const open = ({ findings }) => findings.filter(({ waived }) => !waived).map(({ summary }) => summary);

test('waiving a false finding leaves the real one beside it', async () => {
  const world = createReviewWorld({ google: says(UNDEFINED), claude: says(INJECTION) });
  const { findings } = await world.review(...TWO_LEGS);

  const after = await waive(world, findings[0]);

  expect(after.verdict).toBe('blocked');
  expect(open(after)).toEqual([findings[1].summary]);
  expect((await world.review('check')).verdict).toBe('blocked');
});

test('each claim keeps its id and its waiver when its line moves and another leg joins it', async () => {
  const world = createReviewWorld({ google: says(UNDEFINED), claude: says(INJECTION) });
  const ids = Object.fromEntries(
    (await world.review(...TWO_LEGS)).findings.map(({ line, id }) => [line, id]),
  );
  await waive(world, { id: ids[2] });
  world.write('app.js', '// A heading.\n'.repeat(10) + APP);
  const moved = { ...UNDEFINED, line: 12 };
  world.scriptLegs({ google: says(moved), claude: says(moved, { ...INJECTION, line: 14 }) });

  const second = await world.review(...TWO_LEGS, '--continue');

  expect(world.calls().at(-1).prompt).toMatch(/SQL injection/);
  expect(second.findings.toSorted((a, b) => a.line - b.line)).toMatchObject([
    { id: ids[2], waived: { reason: 'False' }, families: expect.arrayContaining(['google', 'claude']) },
    { id: ids[4], waived: null, round_status: 'still-there' },
  ]);
});

test.each([
  ['other words', { summary: 'db may be undefined, and is then written to' }],
  ['a graver severity', { severity: 'Critical' }],
  ['another place', { line: 25 }],
])('a waiver does not answer %s', async (_, difference) => {
  const world = createReviewWorld({ google: says(UNDEFINED) });
  await waive(world, (await world.review()).findings[0]);
  world.write('app.js', `${APP}// More.\n`);
  world.scriptLegs({ google: says({ ...UNDEFINED, ...difference }) });

  expect((await world.review('--continue')).verdict).toBe('blocked');
});

test('a waiver does not pass to the same words two lines down', async () => {
  const twin = { ...UNDEFINED, line: 4 };
  const world = createReviewWorld({ google: says(UNDEFINED, twin) });
  await waive(world, (await world.review()).findings[0]);
  world.write('app.js', `${APP}// More.\n`);
  world.scriptLegs({ google: says(twin) });

  expect((await world.review('--continue')).verdict).toBe('blocked');
});

test.each([[OTHER_LEG], [['--focus', 'names']], [['--continue']]])(
  'a blocker stands through a rerun with %j, until it is waived',
  async (flags) => {
    const world = createReviewWorld({ google: says(INJECTION) });
    const [blocker] = (await world.review()).findings;
    world.scriptLegs({});

    expect(await world.review(...flags)).toMatchObject({
      verdict: 'blocked',
      findings: [{ id: blocker.id, carried: true }],
    });
    expect((await world.review('check')).verdict).toBe('blocked');
    expect((await waive(world, blocker)).verdict).toBe('pass');
    expect((await world.review('check')).verdict).toBe('pass');
  },
);

test('an edit elsewhere and another leg do not clear a blocker, but a fix does', async () => {
  const world = createReviewWorld({ google: says(INJECTION) });
  await world.review();
  world.write('README.md', 'Touched.\n');
  expect((await world.review(...OTHER_LEG)).verdict).toBe('blocked');

  world.write('app.js', APP.replace('compute(3)', 'safely(3)'));
  expect((await world.review(...OTHER_LEG)).verdict).toBe('pass');
  expect((await world.review('check')).verdict).toBe('pass');
});

test('a blocker from a proven part blocks, although its leg failed on another part', async () => {
  const world = createReviewWorld();
  world.write(
    'big.js',
    Array.from({ length: 6000 }, (_, line) => `export const item${line} = ${line};\n`).join(''),
  );
  world.script({
    turns: [
      { when: '\nfamily: claude', ...reviewerTurn(world) },
      { when: 'part 1 of', ...reviewerTurn(world, says({ ...INJECTION, severity: 'Critical' })) },
      { when: '\nfamily: google', error: 'Authentication expired. Please log back in.' },
    ],
  });

  expect(await world.review(...TWO_LEGS, '--min-legs', '1')).toMatchObject({
    verdict: 'blocked',
    legs: [{ status: 'failed' }, { status: 'counted' }],
    findings: [{ severity: 'Critical', blocking: true }],
  });
});

test("a void leg's findings are shown as unproven, and do not block", async () => {
  const world = createReviewWorld({ google: { ...says(INJECTION), saw: 0.2 } });

  expect(await world.review(...TWO_LEGS, '--min-legs', '1')).toMatchObject({
    verdict: 'pass',
    reason: expect.stringContaining('1 unproven finding'),
    findings: [{ summary: INJECTION.summary, unproven: true, blocking: false }],
  });
});

test.each([
  ['pass', {}],
  ['blocked', says(INJECTION)],
])('after a pass and a review that hits the quota, check says %s', async (verdict, claude) => {
  const world = createReviewWorld();
  await world.review();
  world.scriptLegs({ google: QUOTA, claude });
  await world.review(...TWO_LEGS, '--focus', 'names');

  expect((await world.review('check')).verdict).toBe(verdict);
});

test('a further round sends a counted leg only what is new, and a new leg everything', async () => {
  const world = createReviewWorld();
  const lines = Array.from(
    { length: 2000 },
    (_, line) => `export const item${line} = compute(${line});\n`,
  ).join('');
  world.write('big.js', lines);
  const first = await world.review();
  world.write('big.js', lines.replace('compute(1000)', 'fixed(1000)').replace(/.*item1500 .*\n/, ''));

  const second = await world.review(...TWO_LEGS, '--continue');

  const [followUp, whole] = ['google', 'claude'].map(
    (family) => world.calls().findLast(({ prompt }) => prompt.includes(`\nfamily: ${family}`)).prompt,
  );
  expect(followUp).toMatch(/fixed\(1000\).*item1499 .*item1501 /s);
  expect(followUp.length).toBeLessThan(whole.length / 4);
  expect(whole).toContain('item7 ');
  expect(second.legs.map(({ builds_on }) => builds_on)).toEqual([first.review_id, undefined]);
  expect((await world.review('check')).verdict).toBe('pass');
});

test('a pass is found behind thousands of other receipts, and a damaged one after it fails the check', async () => {
  const world = createReviewWorld();
  const { receipt_file } = await world.review();
  const line = readFileSync(receipt_file, 'utf8');
  appendFileSync(receipt_file, line.replace(/"tree":"\w+"/, `"tree":"${'0'.repeat(40)}"`).repeat(5000));
  expect((await world.review('check')).verdict).toBe('pass');

  appendFileSync(receipt_file, line.slice(0, 200));
  expect((await world.review('check')).verdict).toBe('inconclusive');
});

test('one waiver answers a claim that a rerun made again a line further down', async () => {
  const world = createReviewWorld({ google: says(UNDEFINED) });
  await world.review();
  world.scriptLegs({ google: says({ ...UNDEFINED, line: 3 }) });
  const { findings } = await world.review('--focus', 'names');

  expect(findings).toHaveLength(1);
  await waive(world, findings[0]);
  expect((await world.review('check')).verdict).toBe('pass');
});

test.each([
  [
    'a review of other staged files',
    async (world) => {
      world.git('add', 'other.js');
      await world.review('--staged', ...OTHER_LEG);
    },
  ],
  ['a new branch', (world) => world.git('switch', '--create', 'topic')],
  [
    'a round in which its own family fails and another blocks',
    async (world) => {
      world.scriptLegs({ google: { error: 'authentication required' }, claude: says({ file: 'other.js' }) });
      await waive(
        world,
        (await world.review(...TWO_LEGS)).findings.find(({ file }) => file === 'other.js'),
      );
      world.scriptLegs({});
    },
  ],
])('a blocker in an unchanged file outlasts %s', async (_, act) => {
  const world = createReviewWorld({ google: says(INJECTION) });
  await world.review();
  world.write('other.js', 'export {};\n');
  await act(world);

  expect(open(await world.review(...OTHER_LEG))).toEqual([INJECTION.summary]);
  expect((await world.review('check')).verdict).toBe('blocked');
});

test('a blocker in an included file that the settings exclude stands until that file is reviewed again, and then stays cleared', async () => {
  const world = createReviewWorld({ google: says({ file: 'yarn.lock' }) });
  world.git('add', world.write('.agy-dispatch.yaml', 'review: {exclude: [yarn.lock]}\n'));
  world.git('commit', '--message=Settings');
  world.write('yarn.lock', 'evil\n');
  await world.review('--include', 'yarn.lock');
  world.scriptLegs({});
  world.write('yarn.lock', 'still evil\n');
  expect(await world.review()).toMatchObject({
    verdict: 'blocked',
    advice: expect.stringContaining('--include'),
  });

  expect((await world.review('--include', 'yarn.lock')).verdict).toBe('pass');
  world.write('other.js', 'export {};\n');
  expect((await world.review()).verdict).toBe('pass');
});

test('a blocker that its own family dropped after a fix elsewhere does not come back', async () => {
  const world = createReviewWorld({ google: says(INJECTION) });
  await world.review();
  world.scriptLegs({});
  world.write('escape.js', 'export {};\n');
  expect((await world.review()).verdict).toBe('pass');

  world.write('other.js', 'export {};\n');
  expect((await world.review(...OTHER_LEG)).verdict).toBe('pass');
});
