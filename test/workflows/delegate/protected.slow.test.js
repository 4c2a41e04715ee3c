import { expect, test } from 'vitest';
import { createDelegateWorld, delegateIn, FIXED, turn, write } from './delegate-world.js';

const SETUP = ['--setup', 'mkdir cache && echo KEY=1 > cache/.env'];
const FIX = { 'src/a.txt': 'modified' };

test('a file that runs code, written unseen by the stream, needs --trust-workspace', async () => {
  const world = createDelegateWorld();
  const covert = world.covertly('echo {} > src/.mcp.json', { 'src/.mcp.json': 'created' });
  world.script({ turns: [covert, covert] });
  expect(await world.delegate()).toMatchObject({
    outcome: 'rejected',
    advice: expect.stringContaining('--trust-workspace'),
  });
  expect((await world.delegate('--trust-workspace', '--verify', 'test -s src/.mcp.json')).outcome).toBe(
    'verified',
  );
});

test.each([
  ['reported', [], { 'cache/.env': 'created' }, []],
  ['no longer ignored', [write('.gitignore', '')], { 'cache/.env': 'created', '.gitignore': 'modified' }, []],
  ['allowed', [], {}, ['--allow', 'cache/**']],
])('an edit to an ignored file from --setup is rejected, even if %s', async (_, steps, files, flags) => {
  const world = createDelegateWorld(
    turn([write('src/a.txt'), { ...write('cache/.env'), unchecked: true }, ...steps], { ...FIX, ...files }),
  );
  expect(await world.delegate(...SETUP, ...FIXED, ...flags)).toMatchObject({
    outcome: 'rejected',
    commit: null,
    violations: [{ path: 'cache/.env' }],
  });
});

test('an ignored file that the worker creates and reports is committed', async () => {
  const world = createDelegateWorld(
    turn([write('src/a.txt'), write('cache/new')], { ...FIX, 'cache/new': 'created' }),
  );
  const { branch } = await world.delegate(...FIXED);
  expect(world.changesOn(branch)).toEqual(['A\tcache/new', 'M\tsrc/a.txt']);
});

test('an edit to an ignored file from --setup that the stream missed is not committed in a later round either', async () => {
  const world = createDelegateWorld();
  const files = { ...FIX, 'cache/.env': 'created' };
  world.script({
    turns: [world.covertly('echo KEY=2 > cache/.env', files), turn([write('src/a.txt')], files)],
  });

  expect(await world.delegate(...SETUP, ...FIXED)).toMatchObject({
    outcome: 'rejected',
    rounds: 2,
    commit: null,
  });
});

test('the reported deletion of a file that runs code needs --trust-workspace in every round', async () => {
  const world = createDelegateWorld(
    turn([], { '.mcp.json': 'deleted' }),
    turn([], { '.mcp.json': 'deleted' }),
  );
  world.git('add', world.write('.mcp.json', '{}'));
  world.git('commit', '--message=Add a server', '.mcp.json');

  expect(await delegateIn(world, 'Tidy up')).toMatchObject({ outcome: 'rejected', commit: null });
});
