import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { diffTask } from '../../../workflows/delegate/diff.ts';
import { adds, createDelegateWorld, delegateIn, FIXED, HONEST, turn, write } from './delegate-world.js';

const asks = (steps, files) => turn(steps, files, { requires_human: true, open_questions: ['A or B?'] });
const show = (world, commit, path) => world.git('show', `${commit}:${path}`);
const filesOf = (world, commit) => world.git('ls-tree', '-r', '--name-only', commit).trim().split('\n');
const pathsOf = ({ files }) => files.map(({ path }) => path);
const pushable = (world) => world.git('rev-list', '--objects', '--branches');
const codesOf = ({ warnings = [] }) => warnings.map(({ code }) => code);

test('a task starts from the working tree without its secrets, and its branch holds its change alone', async () => {
  const world = createDelegateWorld(HONEST);
  world.write('check.sh', 'true\n');
  for (const path of ['.env', 'cache/built', 'inner/file']) world.write(path, 'private\n');
  world.git('init', '--quiet', 'inner');
  const log = world.write('../failure.log', 'it broke at line 7\n');
  const flags = [...FIXED, '--verify', 'test -f check.sh', '--branch', 'fix', '--cwd', 'src', '--file', log];
  const result = await world.delegateByCli(...flags);

  expect(result, result.reason).toMatchObject({
    outcome: 'verified',
    branch: 'fix',
    uncommitted_left_behind: false,
  });
  expect(codesOf(result)).toContain('files-left-out');
  expect(world.calls()[0].prompt).toContain('failure.log');
  expect(filesOf(world, result.commit).join(' ')).toBe(
    '.gitignore check.sh notes.txt src/a.txt src/old.txt staged.txt',
  );
  expect(show(world, result.commit, 'notes.txt')).toBe('unstaged\n');
  expect(world.changesOn('fix')).toEqual(['M\tsrc/a.txt']);
  expect(pushable(world)).not.toMatch(/check\.sh|staged\.txt/);
  world.git('gc', '--quiet', '--prune=now');
  expect((await world.run(['delegate', 'diff'])).stdout.match(/^diff .*/gm)).toEqual([
    'diff --git a/src/a.txt b/src/a.txt',
  ]);
  expect((await world.run(['delegate', 'discard', result.delegation_id, '--json'])).json).toMatchObject({
    branch_removed: true,
  });
  expect(world.git('for-each-ref', '--format=%(refname)')).toBe('refs/heads/main\n');
});

test("a change to the user's uncommitted file is on no branch, nor is a task that starts from it", async () => {
  const world = createDelegateWorld(
    HONEST,
    turn([write('notes.txt', 'unstaged\nmore\n')], { 'notes.txt': 'modified' }),
    adds('b.txt'),
  );
  world.git('add', world.write('prod.env', 'private\n'));
  const { delegation_id: id, branch } = await delegateIn(world, 'Fix it', ...FIXED);
  const { commit, ...result } = await world.resume(id, 'Add to the notes');
  expect(result).toMatchObject({ outcome: 'verified', branch: null });
  expect(world.git('branch', '--list', branch)).toBe('');
  expect(filesOf(world, commit)).not.toContain('prod.env');

  const next = await delegateIn(world, 'Add b', '--base', commit);
  expect(world.changesOn(next.branch)).toEqual(['A\tb.txt']);
  expect(pushable(world)).not.toContain('staged.txt');
});

test('continue takes in a later commit, and tries the base again only then', async () => {
  const world = createDelegateWorld(HONEST, adds('b.txt'), adds('c.txt'));
  const runs = join(world.root, 'runs');
  const verify = `test -e b.txt || grep broken src/a.txt >> ${runs}; touch report; grep -q fixed src/a.txt`;
  const first = await world.delegate('--verify', verify);
  const id = first.delegation_id;
  const triesOfBase = async (...words) => {
    world.write(runs, '');
    expect((await world.run(['delegate', 'continue', ...words])).code).toBeLessThan(2);
    return readFileSync(runs, 'utf8').split('broken').length - 1;
  };
  expect(await triesOfBase('Add b too')).toBe(0);

  world.git('add', world.write('later.txt', 'later\n'));
  world.git('commit', '--all', '--message=Later');
  expect(await triesOfBase(id, 'Add c too')).toBe(1);
  expect(world.calls()[2].prompt).toContain('"later.txt"');
  const last = await world.resume(id);
  expect(last).toMatchObject({ base: world.git('rev-parse', 'main').trim(), branch: first.branch });
  expect(world.git('rev-parse', last.branch).trim()).toBe(last.commit);
  expect(world.changesOn(last.branch)).toEqual(['A\tb.txt', 'A\tc.txt', 'M\tsrc/a.txt']);
  expect(pushable(world)).not.toContain(first.base);
});

test('kept edits move to the new base, and a conflict changes nothing', async () => {
  const world = createDelegateWorld(asks([write('src/a.txt')], { 'src/a.txt': 'modified' }), turn([], {}));
  const { delegation_id: id, worktree, base } = await world.delegate(...FIXED, '--setup', 'test ! -e stop');
  world.write('src/a.txt', 'mine\n');
  expect(await world.resume(id, 'Take B')).toMatchObject({
    exit_code: 3,
    reason: expect.stringContaining('src/a.txt'),
    advice: expect.stringContaining(`--base ${base.slice(0, 12)}`),
  });
  expect(readFileSync(join(worktree, 'src/a.txt'), 'utf8')).toBe('fixed\n');

  world.write('src/a.txt', 'broken\n');
  const stop = world.write('stop', '');
  expect(await world.resume(id, 'Take B')).toMatchObject({ exit_code: 3 });
  world.git('gc', '--quiet', '--prune=now');
  expect(pathsOf(await diffTask(id))).toEqual(['src/a.txt']);

  rmSync(stop);
  world.write('new.txt', 'new\n');
  const { outcome, commit, diff } = await world.resume(id, 'Take B');
  expect([outcome, pathsOf(diff), show(world, commit, 'new.txt')]).toEqual([
    'verified',
    ['src/a.txt'],
    'new\n',
  ]);

  world.write('src/a.txt', 'mine\n');
  const staying = world.git('rev-parse', `${commit}^`).trim();
  expect(await world.resume(id, '--base', staying)).toMatchObject({ outcome: 'verified', commit });
  expect(await world.resume(id)).toMatchObject({ outcome: 'verified', commit });
  expect(pushable(world)).not.toContain('new.txt');
});

test('--base names a commit, and the task stays on it', async () => {
  const world = createDelegateWorld(HONEST);
  const { delegation_id: id, base, commit, ...result } = await world.delegate(...FIXED, '--base', 'HEAD');
  expect(result.uncommitted_left_behind).toBe(true);
  expect(filesOf(world, commit)).not.toContain('staged.txt');
  world.git('commit', '--all', '--message=Later');
  expect(await world.resume(id)).toMatchObject({ base, commit });
});

test('a job starts from the files as they were when it was submitted', async () => {
  const world = createDelegateWorld();
  const gate = join(world.root, 'gate');
  world.script({ turns: [{ steps: [{ awaitFile: gate }] }, HONEST] });
  const run = async (...words) =>
    (await world.run([...words, '--json'], { env: { AGY_DISPATCH_MAX_PARALLEL: '1' } })).json;
  await run('job', 'start', '--prompt', 'Hold the queue');
  const log = world.write('../failure.log', 'it broke\n');
  const { job_id, state } = await run('delegate', 'Fix it', ...FIXED, '--file', log, '--background');
  expect(state).toBe('queued');
  world.write('notes.txt', 'later\n');
  rmSync(log);
  world.write(gate, '');
  await run('job', 'wait', job_id);
  expect(show(world, (await run('job', 'result', job_id)).commit, 'notes.txt')).toBe('unstaged\n');
  expect(world.calls()[1].prompt).toContain('failure.log');
});

test('a linked worktree gives its own files, and conflicts or an unborn branch give a way out', async () => {
  const world = createDelegateWorld(HONEST);
  const linked = join(world.root, 'linked');
  const there = (...args) => world.git('-C', linked, ...args);
  world.git('worktree', 'add', '--quiet', '-b', 'side', linked);
  world.write(join(linked, 'notes.txt'), 'side\n');
  const { commit } = await world.delegate('--cwd', linked);
  expect(show(world, commit, 'notes.txt')).toBe('side\n');

  there('commit', '--all', '--message=Side');
  world.git('commit', '--all', '--message=Main');
  expect(() => there('merge', 'main')).toThrow();
  expect((await delegateIn(world, 'Fix it', '--cwd', linked)).advice).toContain('--base HEAD');
  world.git('checkout', '--quiet', '--orphan', 'unborn');
  expect((await delegateIn(world, 'Fix it')).reason).toBe('the current branch has no commit');
});
