import { expect, test } from 'vitest';
import { connectMcp } from '../../support/mcp.js';
import { delegateIn, landIn, resumeIn } from './delegate-world.js';
import { A, B, createFixWorld, VERIFY, worker } from './review-world.js';

const FIX_A = { 'src/a.txt': 'fixed\n' };
const TEST_A = { 'test/a.sh': 'grep -q fixed src/a.txt\n' };
const edit = (round) => worker({ 'src/a.txt': `fixed ${round}\n`, ...TEST_A });
const reviewed = (world, ...flags) =>
  delegateIn(
    world,
    'Fix it',
    '--review',
    '--verify',
    VERIFY,

    ...flags,
  );

async function blocked(findings, family = 'claude') {
  const world = createFixWorld();
  world.play({ [family]: [findings] });
  const review = await world.review();
  expect(review.advice).toContain('`agy-dispatch fix`');
  const idOf = ({ summary }) => review.findings.find((finding) => finding.summary === summary).id;
  return { world, ids: findings.map(idOf) };
}

test.each(['a commit', 'uncommitted edits'])(
  'a fix that lands as %s satisfies review check with no call',
  async (way) => {
    const world = createFixWorld();
    if (way !== 'a commit') world.write('src/a.txt', 'still broken\n');
    world.play({ claude: [[A]] });
    await world.review();
    world.play({ work: [worker({ ...FIX_A, ...TEST_A })] });
    const { code, stdout } = await world.run(['fix', '--verify', VERIFY]);
    expect(stdout).toMatch(/f-\w+ reproduced by test\/a.sh/);
    expect(code).toBe(0);
    expect((await world.run(['review', 'check'])).code).toBe(1);

    const calls = world.calls().length;
    expect(await landIn(world, /task-\w+/.exec(stdout)[0])).toMatchObject({ outcome: 'landed' });
    expect(world.git('status', '--porcelain') === '').toBe(way === 'a commit');
    expect((await world.run(['review', 'check', '--json'])).json.verdict).toBe('pass');
    expect((await world.fix()).reason).toContain('no open blocker');
    expect(world.calls()).toHaveLength(calls);
  },
);

test('fix works as a job and over MCP', async () => {
  const { world, ids } = await blocked([A]);
  const expected = { outcome: 'verified', findings: [{ id: ids[0], reproduced: true }] };
  world.play({ work: [worker({ ...FIX_A, ...TEST_A })] });
  const { job_id } = (await world.run(['fix', ids[0], '--verify', VERIFY, '--background', '--json'])).json;
  await world.run(['job', 'wait', job_id]);
  expect((await world.run(['job', 'result', job_id, '--json'])).json).toMatchObject(expected);
  expect((await (await connectMcp(world)).call('fix', {})).advice).toContain('--allow-writes');
  expect(await (await connectMcp(world, '--allow-writes')).call('fix', { verify: [VERIFY] })).toMatchObject(
    expected,
  );
});

test.each([
  [
    'a file each',
    ([a, b]) => ({ 'test/x.sh': `# ${a}\ngrep -q fixed src/a.txt\n`, 'test/y.sh': `# ${b}\ntrue\n` }),
    [true, false],
  ],
  [
    'no id',
    () => ({ 'test/x.sh': 'grep -q . src/a.txt\n', 'test/y.sh': 'grep -q fixed src/b.txt\n' }),
    [false, true],
  ],
  ['one file', ([a, b]) => ({ 'test/x.sh': `# ${b}\n# ${a}\ngrep -q fixed src/b.txt\n` }), [false, true]],
  ['no test', () => ({}), [false, false]],
])('only a test that fails without the fix reproduces its finding: %s', async (_, testsOf, expected) => {
  const { world, ids } = await blocked([A, B]);
  world.play({ work: [worker({ ...FIX_A, 'src/b.txt': 'fixed\n', ...testsOf(ids) })] });
  const { findings } = await world.fix({ findings: ids });
  expect(findings.map(({ reproduced }) => reproduced)).toEqual(expected);
});

test('blockers go back to the worker while they get fewer, and a waiver lets the task land', async () => {
  const world = createFixWorld();
  const other = { ...A, summary: 'The name is never checked.' };
  world.play({ work: [1, 2, 3, 4].map(edit), claude: [[A, other], [A]] });
  const task = await reviewed(world, '--rounds', '5');
  expect(task).toMatchObject({
    outcome: 'partially_verified',
    rounds: 3,
    review: { verdict: 'blocked', blockers: [A] },
  });
  expect(world.prompts()[1]).toContain(other.summary);
  expect(await landIn(world, task.delegation_id)).toMatchObject({ cause: 'review', exit_code: 2 });
  await world.run(['waive', task.review.blockers[0].id, '--reason', 'It is false.']);
  expect(await landIn(world, task.delegation_id)).toMatchObject({ outcome: 'landed' });
});

test('a fix that leaves as many blockers ends at once, and feedback recalls them', async () => {
  const { world } = await blocked([A]);
  world.play({ work: [worker({ ...FIX_A, ...TEST_A }), edit(2)], claude: [[A], []] });
  const task = await world.fix({ rounds: 4 });
  expect(task).toMatchObject({ outcome: 'partially_verified', rounds: 1 });
  expect(await resumeIn(world, task.delegation_id, 'Try again')).toMatchObject({ outcome: 'verified' });
  expect(world.prompts()[1]).toContain('## The review is blocked');
});

test('a blocker that fix was not given stays with the user, and one that was waived stays waived', async () => {
  const { world, ids } = await blocked([A, B]);
  world.play({ work: [worker({ ...FIX_A, ...TEST_A })], claude: [[B]] });
  expect(await world.fix({ findings: [ids[0]] })).toMatchObject({
    rounds: 1,
    review: { blockers: [{ id: ids[1] }] },
  });
  const again = await blocked([A, B]);
  await again.world.run(['waive', again.ids[1], '--reason', 'It is false.']);
  again.world.play({ work: [worker({ ...FIX_A, ...TEST_A })], claude: [[B]] });
  expect(await again.world.fix()).toMatchObject({ outcome: 'verified', findings: [{ id: again.ids[0] }] });
});

test("the worker's own family is asked when no other can clear its blocker", async () => {
  const { world } = await blocked([B], 'google');
  world.play({ work: [worker({ ...FIX_A, ...TEST_A })] });
  expect((await world.fix()).review).toMatchObject({
    verdict: 'pass',
    reviewers: ['agy:claude-stand-in', 'agy'],
  });
});

test('an inconclusive review keeps the task from landing until it is continued', async () => {
  const world = createFixWorld('[agy]');
  world.play({ work: [edit(1)], google: [{ steps: [{ say: 'No.' }] }] });
  const task = await reviewed(world);
  expect(task).toMatchObject({
    outcome: 'partially_verified',
    rounds: 1,
    review: { verdict: 'inconclusive' },
  });
  expect(await landIn(world, task.delegation_id)).toMatchObject({ cause: 'review' });
  world.play({});
  expect(await resumeIn(world, task.delegation_id)).toMatchObject({ outcome: 'verified', rounds: 0 });
});

test('a reviewer that cannot be called is refused before the worker is paid', async () => {
  const world = createFixWorld('[agy, nobody]');
  expect((await reviewed(world)).reason).toContain('"nobody"');
  const job = await world.run(['delegate', 'Fix it', '--review', '--background', '--json']);
  expect(job.json.reason).toContain('"nobody"');
  expect(world.calls()).toEqual([]);
});
