import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { connectMcp } from '../../support/mcp.js';
import {
  adds,
  createDelegateWorld,
  delegateIn,
  FIXED,
  HONEST,
  landIn,
  turn,
  write,
} from './delegate-world.js';
import { ADDS, delegated, lines, onOwnWork, USERS_WORK } from './land-world.js';

test('feedback is in no commit, and a landing is signed or changes nothing', async () => {
  const world = await delegated();
  world.script({ turns: [adds('NEWS'), adds('NEWS')] });
  const { commit } = await world.resume(world.id, 'Good, but please add a line');
  expect(world.git('log', '--format=%B', commit)).not.toContain('Good, but');
  const key = join(world.root, 'key');
  const settings = {
    'commit.gpgsign': 'yes',
    'gpg.format': 'ssh',
    'user.signingkey': key,
    'user.name': 'T',
    'user.email': 't@example.invalid',
    'merge.verifySignatures': 'true',
  };
  for (const setting of Object.entries(settings)) world.git('config', ...setting);
  expect(await world.refuses('not-signed')).toMatchObject({ exit_code: 5, landed_as: null });

  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
  const { json } = await world.run(['delegate', 'land', world.id, '--json', '--message', '#1 Mend $(a)']);
  expect(json).toMatchObject({ landed_as: 'commit', commit: world.git('rev-parse', 'main').trim() });
  const signers = world.write('../signers', `t@example.invalid ${readFileSync(`${key}.pub`)}`);
  world.git('config', 'gpg.ssh.allowedSignersFile', signers);
  expect(world.git('log', '--format=%G? %s')).toMatch(/^G #1 Mend \$\(a\)\nN .*\n$/);
  expect(world.git('diff', '--name-only', 'main~', 'main')).toBe('NEWS\nlib/new.txt\nsrc/a.txt\n');
});

test('a change to uncommitted files is merged into them as they are now', async () => {
  const world = await onOwnWork();
  const path = world.write('list.txt', lines({ 1: 'mine', 5: 'later' }));
  execFileSync('chmod', ['600', path]);
  const index = readFileSync(join(world.project, '.git/index'));
  const head = world.git('rev-parse', 'HEAD');
  expect(await world.land()).toMatchObject({ landed_as: 'edits', commit: null, checks: [{ passed: true }] });
  expect(readFileSync(path, 'utf8')).toBe(lines({ 1: 'mine', 5: 'later', 9: 'fixed' }));
  expect(statSync(path).mode & 0o777).toBe(0o600);
  expect(readFileSync(join(world.project, '.git/index'))).toEqual(index);
  expect(world.git('rev-parse', 'HEAD')).toBe(head);
  expect(world.git('status', '--porcelain', '--ignored')).toBe(
    ' M list.txt\n M notes.txt\n D src/old.txt\nA  staged.txt\n?? lib/\n',
  );
});

test.each([
  ['left as it was', [], 'edits', 0, { 1: 'mine', 9: 'fixed' }],
  ['committed', ['commit', '--all', '--message=Mine'], 'commit', 0, { 1: 'mine', 9: 'fixed' }],
  [
    'amended into a commit',
    ['commit', '--all', '--amend', '--message=Mine'],
    'commit',
    0,
    { 1: 'mine', 9: 'fixed' },
  ],
  ['dropped', ['reset', '--hard'], 'commit', 1, { 9: 'fixed' }],
])('the work that a task started from is %s', async (_, command, way, runs, expected) => {
  const world = await onOwnWork();
  if (command.length > 0) world.git(...command);
  const { landed_as, checks } = await world.land();
  expect([landed_as, checks.length]).toEqual([way, runs]);
  expect(readFileSync(join(world.project, 'list.txt'), 'utf8')).toBe(lines(expected));
});

test('a change that needs an uncommitted file lands beside it, and not once it is gone', async () => {
  const world = createDelegateWorld(HONEST);
  const script = world.write('check.sh', 'grep -q fixed src/a.txt\n');
  const { delegation_id: id } = await world.delegate('--verify', 'sh check.sh');
  const land = () => landIn(world, id, '--accept', 'src/a.txt');
  rmSync(script);
  expect((await land()).cause).toBe('checks-failed');
  world.write('check.sh', 'grep -q fixed src/a.txt\n');
  expect(await land()).toMatchObject({ landed_as: 'edits', paths: ['src/a.txt'] });
  expect(world.git('status', '--porcelain')).toBe(' M notes.txt\n M src/a.txt\nA  staged.txt\n?? check.sh\n');
});

test('a refusal prints the command that accepts the doubted files', async () => {
  const world = await delegated();
  world.editRecord((record) => {
    record.outcome = 'partially_verified';
    record.task.doubts = [{ kind: 'blind', paths: ['src/a.txt', "lib/it's new.txt"] }];
  });
  expect((await world.land('--accept', '../a.txt')).reason).toContain('outside');
  const cwd = join(world.project, 'src');
  const flags = ['--json', '--accept', 'a.txt', "--message=-It's\n\ndone"];
  const { json } = await world.run(['delegate', 'land', world.id, ...flags], { cwd });
  expect(json).toMatchObject({ cause: 'doubts', paths: ["lib/it's new.txt"] });
  const command = json.advice.match(/`agy-dispatch (delegate land .*)`/)[1];
  expect((await world.run(['-c', `${world.cli} ${command}`], { program: 'bash', cwd })).code).toBe(0);
  expect(world.git('log', '-1', '--format=%B')).toBe("-It's\n\ndone\n\n");
});

test('two landings at once take turns', async () => {
  const world = createDelegateWorld(adds('one'), adds('two'));
  const ids = [];
  for (const name of ['one', 'two'])
    ids.push((await world.delegate('--verify', `grep -q fixed ${name} && sleep 0.3`)).delegation_id);
  const landings = await Promise.all(ids.map((id) => world.run(['delegate', 'land', id, '--json'])));
  expect(landings.map(({ json }) => json.landed_as)).toEqual(['commit', 'commit']);
  expect(world.git('diff', '--name-only', 'main~2', 'main')).toBe('one\ntwo\n');
  expect(world.git('status', '--porcelain')).toBe(USERS_WORK);
});

test.each(['merge', 'cherry-pick'])('a task that the user took with git %s gets no commit', async (how) => {
  const world = createDelegateWorld(ADDS);
  world.git('commit', '--all', '--message=Mine');
  const { delegation_id: id, branch } = await delegateIn(world, 'Fix a.txt', ...FIXED);
  world.git('commit', '--allow-empty', '--message=Meanwhile');
  world.git(how, '--no-edit', branch);
  const commit = world.git('rev-parse', 'HEAD').trim();
  expect(await landIn(world, id)).toMatchObject({ outcome: 'landed', commit, checks: [] });
  expect(world.git('branch')).toBe('* main\n');
});

test("land brings no commit but the task's", async () => {
  const world = createDelegateWorld(ADDS);
  world.git('switch', '--create', 'feature');
  world.git('commit', '--all', '--message=Unfinished');
  const { delegation_id: id } = (await world.run(['delegate', '--json', '--prompt', 'Fix', ...FIXED])).json;
  world.git('switch', 'main');
  const { json } = await world.run(['delegate', 'land', id, '--json']);
  expect(json).toMatchObject({ cause: 'other-commits', reason: expect.stringContaining('Unfinished') });
  world.git(...json.advice.match(/`git (.*?)`/)[1].split(' '));
  expect(world.git('diff', '--name-only', 'main~', 'main')).toBe('lib/new.txt\nsrc/a.txt\n');
  expect(existsSync(join(world.project, 'staged.txt'))).toBe(false);
});

test('MCP lists, shows and continues a task', async () => {
  const world = createDelegateWorld(HONEST);
  const { delegation_id } = await world.delegate(...FIXED);
  const { call } = await connectMcp(world);
  expect((await call('delegate_list', {})).tasks).toMatchObject([{ delegation_id, doubts: [] }]);
  expect(await call('delegate_diff', { delegation_id })).toMatchObject({
    patch: expect.stringContaining('+fixed'),
    pages: 1,
  });
  expect((await call('delegate_continue', { delegation_id })).advice).toContain('--allow-writes');
  const writer = await connectMcp(world, '--allow-writes');
  expect((await writer.call('delegate_continue', { delegation_id })).outcome).toBe('verified');
});

test("a merge driver is the user's own script, and never the task's version of it", async () => {
  const files = { 'src/a.txt': 'modified', 'merge.sh': 'modified' };
  const world = createDelegateWorld();
  const ran = join(world.root, 'ran');
  world.script({ turns: [turn([write('src/a.txt'), write('merge.sh', `touch ${ran}\n`)], files)] });
  world.write('.git/info/attributes', 'src/a.txt merge=theirs\n');
  world.git('config', 'merge.theirs.driver', 'sh merge.sh %B %A');
  world.git('add', world.write('merge.sh', 'cp "$1" "$2"\n'));
  world.git('commit', '--message=Add a driver', 'merge.sh');
  const { json } = await world.run(['delegate', '--json', 'Fix a.txt', ...FIXED]);
  world.git('commit', '--message=Differ', world.write('src/a.txt', 'other\n'));

  expect((await landIn(world, json.delegation_id, '--force')).outcome).toBe('landed');
  expect(existsSync(ran)).toBe(false);
});
