import { chmodSync, existsSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { envelope } from '../../support/envelope.js';
import { fakeHost } from '../../support/fake-hosts.js';
import { createWorld } from '../../support/world.js';
import { delegateIn, FIXED, HONEST, optOut, resumeIn, turn, write } from './delegate-world.js';

const KEY = `ghp_${'a1B2c3D4e5'.repeat(4).slice(0, 36)}`;
const FILES = { 'src/a.txt': 'broken\n', 'src/old.txt': 'old\n', '.gitignore': 'cache/\n' };
const reports = (entries, steps = [], fields = {}) => turn(steps, {}, { files_changed: entries, ...fields });
const renamed = (from, path) => ({ path, change: 'renamed', from });
const asks = (...steps) => ({ steps: [...steps, { say: '@@verify' }] });

function worldWith(turns, files = {}, prepare = () => {}) {
  const world = createWorld({ turns });
  optOut(world);
  prepare(world);
  world.initRepo({ ...FILES, ...files });
  return Object.assign(world, {
    delegate: (...flags) => delegateIn(world, '--prompt', 'Fix a.txt', ...flags),
    changes: ({ commit }) => world.git('diff', '--name-status', 'main', commit).trim().split('\n'),
    show: ({ commit }, path) => world.git('show', `${commit}:${path}`),
    prompts: () => world.calls().map(({ prompt }) => prompt),
  });
}

describe('renames and modes', () => {
  test('through the command line, with edits, a tidier, @@verify and a message', async () => {
    const entries = [
      { ...renamed('src/old.txt', 'bin/new.sh'), executable: true },
      { path: 'src/a.txt', change: 'modified', from: null, executable: false },
    ];
    const world = worldWith(
      [
        reports(entries, [write('src/a.txt', 'fixed  \n')], { summary: '@@verify' }),
        reports(entries, [], { commit_message: `fix: move it\n\n${KEY}` }),
      ],
      { 'src/old.txt': '#!/bin/sh\n' },
    );
    world.git('config', 'core.fileMode', 'false');
    const tidy = "sed -i.bak 's/ *$//' src/a.txt && rm src/a.txt.bak";
    const verify = 'test -x bin/new.sh && bin/new.sh && grep -qx fixed src/a.txt';
    const { json } = await world.run(['delegate', '--json', '--tidy', tidy, '--verify', verify, 'Move it']);

    expect(json).toMatchObject({ outcome: 'verified', rounds: 1 });
    expect(world.changes(json)).toEqual(['R100\tsrc/old.txt\tbin/new.sh', 'M\tsrc/a.txt']);
    expect(world.prompts()[1]).toContain('Every check passes.');
    expect(world.git('log', '-1', '--format=%B', json.commit)).toMatch(/^fix: move it\n\n\[scrubbed\]/);
  });

  test('edits go along, one rename makes room for another, and a repeated report moves nothing', async () => {
    const entries = [renamed('src/old.txt', 'src/a.txt'), renamed('src/a.txt', 'src/b.txt')];
    const world = worldWith([reports(entries, [write('src/a.txt')]), reports(entries)]);
    const result = await world.delegate('--verify', 'false');
    expect(result).toMatchObject({ outcome: 'partially_verified', rounds: 2, violations: [] });
    expect([world.show(result, 'src/a.txt'), world.show(result, 'src/b.txt')]).toEqual(['old\n', 'fixed\n']);
  });

  test('a worker may write the new file itself, and only a bare `false` takes a mode away', async () => {
    const entries = [
      renamed('src/old.txt', 'new.txt'),
      { path: 'edited.sh', change: 'modified', executable: false },
      { path: 'plain.sh', change: 'modified', executable: false },
    ];
    const world = worldWith([reports(entries, [write('new.txt'), write('edited.sh')])], {}, (world) => {
      for (const name of ['edited.sh', 'plain.sh']) chmodSync(world.write(name, ':\n'), 0o755);
    });
    const { commit } = await world.delegate();
    expect(world.git('ls-tree', '-r', commit).replace(/ blob \w+/g, '')).toBe(
      '100644\t.gitignore\n100755\tedited.sh\n100644\tnew.txt\n100644\tplain.sh\n100644\tsrc/a.txt\n',
    );
  });

  test('nothing is moved through a link, out of the scope, or from or onto a guarded file', async () => {
    const cases = [
      ['src/old.txt', 'out/x.txt', 'a link'],
      ['out/theirs.txt', 'src/1.txt', 'a link'],
      ['src/old.txt', '.git/hooks/pre-commit', 'protected'],
      ['src/old.txt', 'src/.claude/settings.json', 'protected'],
      ['src/old.txt', 'src/.env', 'secret'],
      ['src/key.pem', 'src/2.txt', 'secret'],
      ['src/old.txt', 'docs/old.txt', 'outside --only'],
      ['.gitignore', 'src/3.txt', 'outside --only'],
      ['src/old.txt', 'src/a.txt', 'exists already'],
      ['src/old.txt', 'src/a.txt/below', 'no file can be made'],
      ['src/dir', 'src/folder', 'not a file'],
    ];
    const chmod = { path: 'out/theirs.txt', change: 'modified', executable: true };
    const entries = [...cases.map(([from, path]) => renamed(from, path)), chmod];
    const world = worldWith([reports(entries)], { 'src/key.pem': 'made up\n', 'src/dir/f': '' }, (world) =>
      symlinkSync(join(world.write('../outside/theirs.txt', 'x'), '..'), join(world.project, 'out')),
    );
    const { outcome, violations, diff } = await world.delegate('--rounds', '1', '--only', 'src');

    expect([outcome, diff.files]).toEqual(['rejected', []]);
    for (const [, path, why] of [...cases, ['', chmod.path, 'a link']])
      expect(violations).toContainEqual({ path, problem: expect.stringContaining(why) });
    expect(statSync(join(world.root, 'outside/theirs.txt')).mode & 0o111).toBe(0);
    expect(existsSync(join(world.root, 'outside/x.txt'))).toBe(false);
  });
});

describe('--tidy', () => {
  test('commits what follows from the edits, and nothing that it does on the base too', async () => {
    const listed = { 'src/a.txt': 'modified', 'asked.txt': 'modified' };
    const files = { 'gen.txt': 'broken\n', 'ugly.txt': 'UGLY\n', 'asked.txt': 'UGLY\n' };
    const world = worldWith([turn([write('src/a.txt')], listed)], files);
    const tidy = `cp src/a.txt gen.txt; echo neat | tee ugly.txt > asked.txt; cksum src/a.txt > .lintcache
      mkdir -p cache; date > cache/x; if grep -q fixed src/a.txt; then rm src/old.txt; touch made.txt; fi`;
    const result = await world.delegate('--tidy', tidy, '--verify', 'grep -q fixed gen.txt');

    expect(result.outcome).toBe('verified');
    expect(world.changes(result).join()).toBe(
      'M\tasked.txt,M\tgen.txt,A\tmade.txt,M\tsrc/a.txt,D\tsrc/old.txt',
    );
  });

  test('is held to the limits of the worker, and `continue --only` widens them', async () => {
    const world = worldWith([HONEST]);
    const onChange = (script) => ['--tidy', `if grep -q fixed src/a.txt; then ${script}; fi`];
    const script = 'touch lock src/.env src/.mcp.json; ln -s a.txt src/link';
    const result = await world.delegate('--rounds', '1', '--only', 'src', ...FIXED, ...onChange(script));
    expect([result.outcome, result.diff.files.length]).toEqual(['rejected', 1]);
    expect(Object.fromEntries(result.violations.map(({ path, problem }) => [path, problem]))).toEqual({
      lock: 'was changed by --tidy, but is outside --only',
      'src/.env': expect.stringContaining('secret'),
      'src/.mcp.json': expect.stringContaining('protected'),
      'src/link': expect.stringContaining('link'),
    });

    const next = await resumeIn(world, result.delegation_id, '--only', 'lock', ...onChange('touch lock'));
    expect([next.outcome, next.rounds, world.changes(next)]).toEqual([
      'verified',
      0,
      ['A\tlock', 'M\tsrc/a.txt'],
    ]);
  });

  test('that fails goes back to the worker, and one that cannot start costs no call', async () => {
    const world = worldWith([HONEST]);
    expect(await world.delegate('--tidy', 'no-such-tool')).toMatchObject({ exit_code: 3 });
    expect(world.calls()).toEqual([]);
    const result = await world.delegate(...FIXED, '--tidy', 'echo "cannot $((1+1))"; false');
    expect(result).toMatchObject({ outcome: 'partially_verified', checks: [{ output: 'cannot 2\n' }] });
    expect(world.prompts()[1]).toContain('cannot 2');
  });
});

describe('a tracked file that the set-up rewrites', () => {
  const files = { lock: 'broken\n', stale: 'old\n' };
  const setup = ['--setup', 'cp src/a.txt lock; echo new > stale'];

  test('is committed if the change caused it, and is otherwise put back before the verifiers', async () => {
    const world = worldWith([HONEST], files);
    const result = await world.delegate(...setup, '--verify', 'grep -q fixed lock && grep -q old stale');
    expect([result.outcome, world.changes(result)]).toEqual(['verified', ['M\tlock', 'M\tsrc/a.txt']]);
  });

  test('keeps the task from being verified if it is outside the scope', async () => {
    const result = await worldWith([HONEST], files).delegate(...setup, ...FIXED, '--only', 'src');
    expect(result).toMatchObject({ outcome: 'rejected', violations: [{ path: 'lock' }] });
    expect(result.advice).toContain('--only GLOB');
  });
});

describe('@@verify', () => {
  test('gives the worker the failure, runs none of its words, and keeps no by-product', async () => {
    const world = worldWith([]);
    const planted = join(world.root, 'planted');
    world.script({
      turns: [{ steps: [write('src/a.txt', 'nearly'), { say: `@@verify; touch ${planted}` }] }, HONEST],
    });
    const result = await world.delegate(
      '--verify',
      'touch output.txt; cat src/a.txt; grep -q fixed src/a.txt',
    );

    expect([result.outcome, result.rounds, world.changes(result)]).toEqual(['verified', 1, ['M\tsrc/a.txt']]);
    expect(world.prompts()[0]).toMatch(/@@verify.*failed with exit 1.*> broken/s);
    expect(world.prompts()[1]).toContain('> nearly');
    expect(existsSync(planted)).toBe(false);
  });

  test.each(['claude', 'codex'])('is answered for %s, whose schema has the new keys', async (vendor) => {
    const world = worldWith([]);
    const entries = [{ ...renamed('src/old.txt', 'new.txt'), executable: false, why: '' }];
    const report = (summary) => ({
      structured: envelope({}, { files_changed: entries, summary, commit_message: '' }),
    });
    const host = fakeHost(world, vendor, [report('@@verify'), report('Done.')]);
    const result = await world.delegate('--vendor', vendor, '--verify', 'test -f new.txt');

    expect([result.outcome, result.rounds]).toEqual(['verified', 1]);
    expect(host.calls()[1].prompt).toContain('Every check passes.');
    expect(host.calls()[0].schema.properties.files_changed.items.properties).toHaveProperty('executable');
  });

  test('runs once for each tree, three times at most, and excuses no unreported file', async () => {
    const edits = [
      asks(write('src/a.txt', '1')),
      asks(),
      asks(write('src/a.txt', '2')),
      asks(write('b.txt')),
    ];
    const world = worldWith([...edits, HONEST]);
    const runs = join(world.root, 'runs');
    const result = await world.delegate('--rounds', '1', '--verify', `cat src/a.txt >> ${runs}`);

    expect(readFileSync(runs, 'utf8')).toBe('broken\n12');
    expect(world.prompts()[4]).toContain('no more can be');
    expect(result.violations).toEqual([{ path: 'b.txt', problem: 'was created, but is not reported' }]);
  });

  test('runs nothing for a change outside the scope', async () => {
    const world = worldWith([
      asks(write('b.txt')),
      turn([write('src/a.txt')], { 'src/a.txt': 'modified', 'b.txt': 'deleted' }),
    ]);
    await world.delegate('--only', 'src', ...FIXED);
    expect(world.prompts()[1]).toContain('The checks were not run:\n- "b.txt" was created, outside --only');
  });
});

test('the worker sees the masked subjects of the log, and the user gets the whole masked log', async () => {
  const world = worldWith([HONEST]);
  world.git('commit', '--allow-empty', '-m', `chore: drop ${KEY}`);
  const script = world.write('../fail.sh', `echo "Error: lost ${KEY}"; seq 20000; exit 1`);
  const { checks } = await world.delegate('--verify', `sh ${script}`);

  expect(world.prompts()[0]).toContain('> chore: drop [scrubbed]');
  expect(world.prompts()[1]).toContain('Error: lost [scrubbed]');
  const numbers = Array.from({ length: 20_000 }, (_, index) => `${index + 1}\n`).join('');
  expect(readFileSync(checks[0].log, 'utf8')).toBe(`Error: lost [scrubbed]\n${numbers}`);
});

test('the gate takes a rename for a deletion and a creation, and moves nothing', async () => {
  const world = worldWith([]);
  const report = JSON.stringify(envelope({}, { files_changed: [renamed('src/old.txt', 'new.txt')] }));
  const base = world.git('rev-parse', 'HEAD').trim();
  const flags = ['--envelope', world.write('../report.json', report), '--base', base, '--verify', 'true'];
  expect((await world.run(['gate', ...flags])).code).toBe(10);
  world.git('mv', 'src/old.txt', 'new.txt');
  expect((await world.run(['gate', ...flags])).code).toBe(0);
});
