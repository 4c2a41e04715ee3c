import { expect, test } from 'vitest';
import { landIn } from './delegate-world.js';
import { A, createFixWorld, VERIFY, worker } from './review-world.js';

const HARMLESS = 'PORT=3000\n';

test.each([
  ['that the review saw', HARMLESS, HARMLESS, 'pass'],
  ['that changed after the review', HARMLESS, 'PORT=1\n', 'stale'],
  ['that came after the review', undefined, HARMLESS, 'stale'],
  ['that no reviewer could judge', 'NODE_OPTIONS=--require=./x.js\n', undefined, 'stale'],
])('review check after a fix has landed, with an untracked .env %s', async (_, before, after, verdict) => {
  const world = createFixWorld();
  if (before) world.write('.env', before);
  world.play({ claude: [[A]] });
  await world.review();
  if (after) world.write('.env', after);
  world.play({ work: [worker({ 'src/a.txt': 'fixed\n', 'test/a.sh': 'grep -q fixed src/a.txt\n' })] });
  const { delegation_id } = await world.fix();
  expect(await landIn(world, delegation_id)).toMatchObject({ outcome: 'landed' });

  const check = async (...flags) => (await world.run(['review', 'check', '--json', ...flags])).json.verdict;
  expect(await check()).toBe(verdict);
  expect(await check('--staged')).toBe('pass');
});

test('delegate and land both say that a clone has no installed dependencies', async () => {
  const world = createFixWorld();
  world.write('package.json', '{}\n');
  world.write('package-lock.json', '{}\n');
  world.play({ work: [worker({ 'src/a.txt': 'fixed\n', 'test/a.sh': 'grep -q fixed src/a.txt\n' })] });
  const start = (verify) => world.run(['delegate', '--json', '--verify', verify, 'Fix it']);
  expect((await start('no-such-runner')).json.advice).toContain('--setup "npm ci"');
  const { delegation_id } = (await start(VERIFY)).json;
  const landing = await world.run([
    'delegate',
    'land',
    delegation_id,
    '--json',
    '--verify',
    'no-such-runner',
  ]);
  expect(landing.json.advice).toContain('--setup "npm ci"');
});
