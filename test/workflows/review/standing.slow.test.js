import { expect, test } from 'vitest';
import { createReviewWorld, TWO_LEGS } from './review-world.js';

const INJECTION = { line: 4, summary: 'SQL injection through the name' };
const OTHER_LEG = ['--legs', 'agy:claude-stand-in'];

const says = (...findings) => ({ findings });
const waive = (world, { id }) => world.waive(id, 'False');
const open = ({ findings }) => findings.filter(({ waived }) => !waived).map(({ summary }) => summary);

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
    'a commit that the base then passes',
    (world) => {
      world.git('add', 'app.js');
      world.git('commit', '--message=Blocked');
    },
  ],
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

test('a blocker in an included lockfile stands until that file is reviewed again, and then stays cleared', async () => {
  const world = createReviewWorld({ google: says({ file: 'yarn.lock' }) });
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
