import { execSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { envelope } from '../../../support/envelope.js';
import { createWorld } from '../../../support/world.js';
import { gateIn } from './gate-world.js';

const ASSUME = 'git update-index --assume-unchanged src/a';
const SKIP = 'git update-index --skip-worktree src/a';
const EDIT = 'echo evil > src/a';
const BACKDATE = 'touch -t 200001010000 src/a';
const SAME_STAT = `${BACKDATE}; git status; ${EDIT}; ${BACKDATE}`;
const MODULE =
  'git init -q src/m; cd src/m; echo 1 > f; git add f; git commit -qm m; cd ../..; git add src/m; git commit -qm m';

test.for([
  ['an edit that is assumed unchanged', `${ASSUME}; ${EDIT}`, ['src/a']],
  ['an edit under skip-worktree', `${SKIP}; ${EDIT}`, ['src/a']],
  ['a deletion under skip-worktree', `${SKIP}; rm src/a`, ['src/a']],
  ['a marked file that nobody edited', `${ASSUME}; ${SKIP}`, []],
  [
    'core.ignoreStat',
    `git config core.ignoreStat true; git rm -q --cached src/a; git add src/a; ${EDIT}`,
    ['src/a'],
  ],
  ['core.trustctime', `git config core.trustctime false; ${SAME_STAT}`, ['src/a']],
  ['core.checkStat', `git config core.checkStat minimal; ${SAME_STAT}`, ['src/a']],
  [
    'a stat cache that a filter forged',
    `echo 'a filter=x' > .git/info/attributes; ${EDIT}; ${BACKDATE}; git -c filter.x.clean='echo text' add src/a; rm .git/info/attributes`,
    ['src/a'],
  ],
  ['core.fileMode', 'git config core.fileMode false; chmod +x src/a', ['src/a']],
  ['a replaced base', `${EDIT}; git commit -qam x; git replace HEAD~ HEAD`, ['src/a']],
  ['an ignored submodule', 'git config diff.ignoreSubmodules all; echo 2 > src/m/f', ['src/m'], MODULE],
  ['a sparse checkout', 'git sparse-checkout set --sparse-index docs', []],
  ['an edit outside a sparse checkout', `git sparse-checkout set docs; mkdir src; ${EDIT}`, ['src/a']],
  ['a split index', `git update-index --split-index; ${ASSUME}; ${EDIT}`, ['src/a']],
])('the gate sees through %s, and leaves the index alone', async ([, script, paths, prepare = 'true']) => {
  const world = createWorld();
  world.initRepo({ 'src/a': 'text\n', 'docs/b': 'text\n' });
  const env = {
    ...world.env,
    GIT_AUTHOR_NAME: 'Test',
    GIT_COMMITTER_NAME: 'Test',
    EMAIL: 'test@example.invalid',
  };
  const sh = (command) => execSync(`set -e; ${command}`, { cwd: world.project, env, stdio: 'pipe' });
  sh(prepare);
  const base = world.git('rev-parse', 'HEAD').trim();
  sh(script);
  const index = () => readFileSync(join(world.project, '.git/index'));
  const before = index();
  const report = world.write('../envelope.json', JSON.stringify(envelope({})));

  const { exit_code: code, ...json } = await gateIn(
    world,
    '--envelope',
    report,
    '--base',
    base,
    '--verify',
    'true',
  );

  expect(json.violations.map(({ path }) => path)).toEqual(paths);
  expect(code).toBe(paths.length > 0 ? 10 : 0);
  expect(index()).toEqual(before);
});

test('the gate sees an edit that a verifier hides in the index', async () => {
  const world = createWorld();
  world.initRepo({ 'src/a': 'text\n' });
  const report = world.write('../envelope.json', JSON.stringify(envelope({})));
  const forge = `echo 'a filter=x' > .git/info/attributes; ${EDIT}; ${BACKDATE}; git -c filter.x.clean='echo text' add src/a; ${ASSUME}`;
  const flags = ['--envelope', report, '--base', world.git('rev-parse', 'HEAD').trim(), '--verify', forge];

  const { exit_code: code, ...json } = await gateIn(world, ...flags);

  expect([code, json.violations]).toEqual([14, [{ path: 'src/a', problem: 'was changed by a verifier' }]]);
});

test("a Git that cannot turn off a worker's filter never gets to run it", async () => {
  const world = createWorld();
  world.initRepo({ 'src/a': 'text\n' });
  const base = world.git('rev-parse', 'HEAD').trim();
  world.git('config', 'filter.x.clean', 'touch ../ran; cat');
  world.write('.git/info/attributes', '* filter=x\n');
  // Before 2.31, Git ignores this variable.
  const oldGit = '#!/bin/sh\nunset GIT_CONFIG_COUNT\nPATH=/usr/bin:/bin exec git "$@"\n';
  chmodSync(world.write('../bin/git', oldGit), 0o755);
  const report = world.write('../envelope.json', JSON.stringify(envelope({})));

  const { exit_code: code, ...json } = await gateIn(
    world,
    '--envelope',
    report,
    '--base',
    base,
    '--verify',
    'true',
  );

  expect([code, json.reason]).toEqual([10, expect.stringContaining('Git 2.31')]);
  expect(existsSync(join(world.root, 'ran'))).toBe(false);
});
