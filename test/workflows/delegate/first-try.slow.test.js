import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createDelegateWorld, delegateIn, FIXED, HONEST, turn, write } from './delegate-world.js';

const commit = (world, name, text) => {
  world.git('add', world.write(name, text));
  world.git('commit', '--message=Add', name);
};

test('the set-up and the verifiers run twice each', async () => {
  const world = createDelegateWorld(HONEST);
  const log = join(world.root, 'log');
  const { outcome } = await world.delegate(
    '--setup',
    `echo setup >> ${log}`,
    '--verify',
    `echo verify >> ${log}; ${FIXED[1]}`,
  );
  expect(outcome).toBe('verified');
  expect(readFileSync(log, 'utf8')).toBe('setup\nverify\nsetup\nverify\n');
});

test('a set-up that the worker broke goes back to it', async () => {
  const world = createDelegateWorld(HONEST, HONEST);
  const result = await world.delegate('--setup', 'grep -q broken src/a.txt', ...FIXED);
  expect(result).toMatchObject({
    outcome: 'partially_verified',
    reason: expect.stringContaining('the set-up fails'),
  });
  expect(world.calls()[1].prompt).toContain('`grep -q broken src/a.txt` failed');
});

test.each([
  [
    'what the set-up built before the edit',
    ['--setup', 'mkdir cache; cp src/a.txt cache/a', '--verify', 'grep -q broken cache/a'],
    [],
  ],
  [
    'an ignored file under --allow',
    ['--allow', 'cache/**', '--verify', 'test -f cache/a'],
    [write('cache/a')],
  ],
])('a verifier that passes only on %s verifies nothing', async (_, flags, steps) => {
  const world = createDelegateWorld({ ...HONEST, steps: [...HONEST.steps, ...steps] });
  expect(await world.delegate('--rounds', '1', ...flags)).toMatchObject({ outcome: 'partially_verified' });
});

test('a task that starts in a subfolder warns that its commands run at the root', async () => {
  const { outcome, warnings } = await createDelegateWorld(HONEST).delegate('--cwd', 'src', ...FIXED);
  expect(outcome).toBe('verified');
  expect(warnings).toContainEqual({ code: 'runs-at-root', message: expect.stringContaining('not in src') });
});

test.each([
  ['an unreported file', turn([write('src/a.txt')], {}), HONEST],
  [
    'a file outside --only',
    turn([write('src/a.txt'), write('b.txt')], { 'src/a.txt': 'modified', 'b.txt': 'created' }),
    turn([], { 'b.txt': 'deleted' }),
  ],
  [
    'a tool listed as a command',
    turn(HONEST.steps, { 'src/a.txt': 'modified' }, { commands_run: ['view_file'] }),
    HONEST,
  ],
])('%s goes back to the worker', async (_, ...turns) => {
  const world = createDelegateWorld(...turns);
  const { outcome, rounds, branch } = await world.delegate('--only', 'src/**', ...FIXED);
  expect({ outcome, rounds }).toEqual({ outcome: 'verified', rounds: 2 });
  expect(world.changesOn(branch)).toEqual(['M\tsrc/a.txt']);
});

test("an ignored file that a worker's command left is not held against it", async () => {
  const world = createDelegateWorld();
  world.script({
    turns: [
      world.covertly('mkdir cache; touch cache/a.pyc; echo fixed > src/a.txt', { 'src/a.txt': 'modified' }),
    ],
  });
  expect(await world.delegate(...FIXED)).toMatchObject({
    outcome: 'verified',
    rounds: 1,
    diff: { files: [{ path: 'src/a.txt' }] },
  });
});

test.each(['AGENTS.md', 'CLAUDE.md'])(
  "the brief holds the working tree's %s, and asks for no list of commands",
  async (name) => {
    const world = createDelegateWorld(HONEST);
    commit(world, name, 'Use tabs.\n');
    world.write(name, 'Use spaces.\n');
    await delegateIn(world, 'Fix it', ...FIXED);
    const [call] = world.calls();
    expect(call.prompt).toContain('Use spaces.');
    expect(JSON.stringify(call)).toContain('open_questions');
    expect(JSON.stringify(call)).not.toMatch(/Use tabs|commands_run|tests_run/);
  },
);

test("the repository's defaults supply the commands, and a warning names each", async () => {
  const world = createDelegateWorld(HONEST);
  commit(world, '.agy-dispatch.yaml', `delegate:\n  verify: [${FIXED[1]}]\n`);
  const { outcome, warnings } = await delegateIn(world, 'Fix it');

  expect(outcome).toBe('verified');
  expect(warnings).toContainEqual({ code: 'repository-command', message: expect.stringContaining(FIXED[1]) });
});

test("the repository's defaults make the request the whole command, and are printed", async () => {
  const world = createDelegateWorld(HONEST, HONEST);
  commit(world, '.agy-dispatch.yaml', `delegate:\n  setup: echo ready\n  verify: [${FIXED[1]}]\n`);
  const printed = /echo ready.*grep -q fixed/s;
  expect(await world.run(['delegate', '修复这个文件'])).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(printed),
  });
  const { stdout, stderr } = await world.run(['delegate', 'two words', '--background']);
  expect(stderr).toMatch(printed);
  await world.run(['job', 'wait', stdout.trim()]);
  expect((await world.run(['job', 'result', stdout.trim(), '--json'])).json.outcome).toBe('verified');
  expect(await world.run(['delegate', 'lsit'])).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('`delegate list`'),
  });
});
