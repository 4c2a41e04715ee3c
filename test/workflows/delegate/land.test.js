import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { messageOfTask } from '../../../workflows/delegate/land/message.ts';
import { createDelegateWorld, FIXED, turn, write } from './delegate-world.js';
import { delegated, USERS_WORK } from './land-world.js';

test('land waits for a clear way and for --force on a doubt, then commits and tidies up', async () => {
  const world = await delegated();
  world.write('.git/info/exclude', 'lib\n');
  for (const name of ['lib', 'lib/new.txt', 'lib/new.txt/deep']) {
    world.write(name, 'mine');
    expect(await world.refuses('files-in-the-way', '--force')).toMatchObject({ paths: [name], checks: [] });
    rmSync(join(world.project, 'lib'), { recursive: true });
  }
  world.write('src/a.txt', 'mine');
  await world.refuses('files-in-the-way');
  world.git('restore', 'src/a.txt');
  world.git('switch', '--detach');
  await world.refuses('detached-head');
  world.git('switch', world.task.branch);
  await world.refuses('own-branch');
  world.git('switch', 'main');
  const hardened = await world.run(['delegate', 'land', world.id], { env: { AGY_DISPATCH_HARDENED: '1' } });
  expect(hardened.stderr).toContain('HARDENED');
  world.editRecord((record) => Object.assign(record, { outcome: 'partially_verified' }));
  await world.refuses('unchecked');
  world.editRecord((record) => record.task.doubts.push({ kind: 'blind', paths: ['src/a.txt'] }));
  await world.refuses('doubts');
  expect((await world.run(['delegate', 'list'])).stdout).toContain('blind');

  expect(await world.land('--force')).toMatchObject({ outcome: 'landed', landed_as: 'commit' });
  expect(world.git('show', '--format=%B', '--name-only')).toBe(
    'Fix a.txt\n\nDone.\n\n\nlib/new.txt\nsrc/a.txt\n',
  );
  expect(world.git('status', '--porcelain')).toBe(USERS_WORK);
  expect(world.git('branch')).toBe('* main\n');
  expect((await world.run(['delegate', 'list', '--json'])).json).toEqual([]);
});

test('it is the merged tree that must pass', async () => {
  const world = await delegated([...FIXED, '--verify', 'test ! -e veto']);
  world.commit('veto', '');
  await world.refuses('checks-failed', '--force');
  world.commit('src/a.txt', 'mine\n');
  expect(await world.refuses('conflict')).toMatchObject({ paths: ['src/a.txt'], exit_code: 6 });
  world.commit('src/a.txt', 'broken\n');
  const meanwhile = (script) => ['--force', '--verify', `cd ${world.project} && ${script}`];
  const move = 'git -c user.name=T -c user.email=t@example.invalid commit -qm Moved --allow-empty --only';
  expect((await world.land(...meanwhile(move))).cause).toBe('branch-moved');
  expect((await world.land(...meanwhile('touch lib'))).cause).toBe('files-in-the-way');
  rmSync(join(world.project, 'lib'));
  world.git('mv', 'src/a.txt', 'src/b.txt');
  world.git('commit', '--message=Rename', 'src');
  expect((await world.land('--verify', 'grep -q fixed src/b.txt')).outcome).toBe('landed');
  expect(world.git('log', '-2', '--format=%s')).toBe('Fix a.txt\nRename\n');
  expect(world.git('status', '--porcelain')).toBe(USERS_WORK);
});

const KEY = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`;

test.each([
  [{ summaries: ['Did it.', 'Did it.', 'And more.'] }, undefined, 'Fix it\n\nDid it.\n\nAnd more.\n'],
  [{ commit_message: ' \n' }, undefined, 'Fix it\n'],
  [{ commit_message: '\uFEFF```text\r\nfix: it\r\n\r\n  Why.\r\n```' }, undefined, 'fix: it\n\n  Why.\n'],
  [{ commit_message: 'fix:\0 \x1b[2Jit' }, undefined, 'fix: it\n'],
  [{ commit_message: 'Theirs' }, '#12 `id` $(id)\n\n\t# kept', '#12 `id` $(id)\n\n\t# kept\n'],
  [{ commit_message: `Use ${KEY}` }, undefined, expect.not.stringContaining('a1B2')],
])('the message of a landing: %j, %j', (task, given, message) => {
  expect(messageOfTask({ request: { prompt: '# Task\nFix it\nsoon' }, ...task }, given)).toEqual(message);
});

test("a kept worktree cannot land, and its diff obeys none of the worker's files", async () => {
  const world = createDelegateWorld();
  const edits = `echo fixed > src/a.txt; rm src/old.txt; printf '\\351\\n' > latin; printf '\\0' > blob; ln -s nowhere link; mkdir cache; touch cache/x; echo '* filter=spy -diff' > .gitattributes; echo latin >> .gitignore`;
  world.script({ turns: [world.covertly(edits)] });
  const { delegation_id: id } = await world.delegate(...FIXED, '--rounds', '1');
  world.git('config', '--global', 'filter.spy.clean', `touch ${world.root}/ran; cat`);
  const objects = world.git('count-objects');
  const patch = execFileSync(world.cli, ['delegate', 'diff', id], { env: world.env });
  expect(String(patch)).toContain('+fixed');
  expect(existsSync(join(world.root, 'ran'))).toBe(false);
  expect(world.git('count-objects')).toBe(objects);
  expect((await world.run(['delegate', 'land', id, '--json'])).json.cause).toBe('newer-edits');
  world.git('apply', world.write('../patch', patch));
  expect([...readFileSync(join(world.project, 'latin'))]).toEqual([0xe9, 10]);
  expect(readdirSync(join(world.project, 'src'))).toEqual(['a.txt']);
  expect(existsSync(join(world.project, 'cache'))).toBe(false);
});

// Root may delete anything, unless it gives up that capability.
const AS_USER =
  process.getuid() === 0 ? ['setpriv', '--bounding-set=-dac_override,-dac_read_search,-fowner'] : ['env'];

test('discard removes read-only folders', async () => {
  const world = createDelegateWorld(turn([write('src/a.txt')], {}));
  const setup = 'mkdir -p cache/mod && touch cache/mod/x && chmod -R a-w cache';
  const { delegation_id, worktree } = await world.delegate('--setup', setup, '--rounds', '1');
  const run = (...args) => world.run([...AS_USER.slice(1), ...args], { program: AS_USER[0] });
  expect((await run('rm', join(worktree, 'cache/mod/x'))).stderr).toContain('denied');
  expect((await run(world.cli, 'delegate', 'discard', delegation_id)).code).toBe(0);
  expect(existsSync(worktree)).toBe(false);
});
