import { expect, test } from 'vitest';
import { createDelegateWorld, FIXED, HONEST, landIn, turn, write } from './delegate-world.js';

const KEY = ['ghp', 'Zq8Lm3Vt7Rk2Xw9Bn4Hs6Jd1Fp5Gc0Ya8UeT'].join('_');
const fixWith = (text) => turn([write('src/a.txt', `fixed\n${text}\n`)], { 'src/a.txt': 'modified' });
const LEAKS = fixWith(`token = "${KEY}"`);

test.each([[FIXED], [[]]])(
  'a change that adds a key is rejected, and is on no branch (%j)',
  async (flags) => {
    const world = createDelegateWorld(LEAKS, LEAKS);
    const json = await world.delegateByCli(...flags);
    expect(json).toMatchObject({ outcome: 'rejected', rounds: 2, commit: null });
    expect(json.violations).toEqual([{ path: 'src/a.txt', problem: 'adds a key (GitHub) at line 2' }]);
    expect(JSON.stringify(json)).not.toContain(KEY);
    expect(world.git('log', '--branches', '--patch')).not.toContain(KEY);
  },
);

test('the worker is told of the key, and may remove it', async () => {
  const world = createDelegateWorld(LEAKS, HONEST);
  expect(await world.delegate(...FIXED)).toMatchObject({ outcome: 'verified', rounds: 2 });
  expect(JSON.stringify(world.calls()[1])).toContain('adds a key (GitHub) at line 2');
});

test('a match by name alone does not block, and neither does a key that only moved', async () => {
  const moves = turn(
    [write('src/a.txt', `fixed\nDB_PASSWORD="x7Kq9mPz2LwR"\n${KEY}\n`), write('src/old.txt')],
    {
      'src/a.txt': 'modified',
      'src/old.txt': 'modified',
    },
  );
  const world = createDelegateWorld(moves);
  world.write('src/old.txt', `${KEY}\n`);
  world.git('commit', '--message=Add a sample', 'src/old.txt');
  const { json } = await world.run(['delegate', '--json', 'Fix a.txt', ...FIXED]);
  expect(json).toMatchObject({ outcome: 'verified', rounds: 1 });
});

test('not even --force lands a key that was committed on the branch by hand', async () => {
  const world = createDelegateWorld(HONEST);
  const { delegation_id: id, branch } = await world.delegate(...FIXED);
  const folder = `${world.root}/by-hand`;
  world.git('worktree', 'add', folder, branch);
  world.write(`${folder}/src/a.txt`, `fixed\n${KEY}\n`);
  world.git('-C', folder, 'commit', '--all', '--message=Add a token');
  world.git('worktree', 'remove', folder);
  expect(await landIn(world, id, '--force')).toMatchObject({ cause: 'adds-key', paths: ['src/a.txt'] });
  world.expectUntouched();
});
