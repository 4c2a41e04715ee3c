import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createWorld } from '../../support/world.js';
import { delegateIn, HONEST, landIn, optOut } from './delegate-world.js';

const ROT13 = 'tr a-z n-za-m';
/** A touched file makes Git read it again, as it would after any build. */
const SEES_NO_CHANGE = 'export GIT_CONFIG_NOSYSTEM=1; touch src/*; git diff --exit-code HEAD';

test.for([
  [
    'a filter of its own',
    'true',
    `git config filter.x.clean '${ROT13}'; git config filter.x.smudge '${ROT13}'; echo 'src/* filter=x' > .gitattributes`,
  ],
  ['CRLF in its checkouts', 'true', 'git config core.autocrlf true'],
  [
    'git-crypt',
    'git-crypt --version',
    "git-crypt init; echo 'src/* filter=git-crypt diff=git-crypt' > .gitattributes",
  ],
  ['LFS in its own settings', 'git-lfs version', "git lfs install --local; git lfs track 'src/*'"],
  [
    'reftable as the default',
    'git init --ref-format=reftable ../probe',
    'git config --global init.defaultRefFormat reftable; rm -rf .git; git init --initial-branch=main',
  ],
])('in a repository with %s, a fix is verified and lands', async ([, needed, script], { skip }) => {
  const world = createWorld({ turns: [HONEST] });
  const shell = (command) => spawnSync('sh', ['-ec', command], { cwd: world.project, env: world.env });
  if (shell(needed).status !== 0) skip();
  optOut(world);
  world.initRepo();
  expect(shell(script).status).toBe(0);
  world.write('src/a.txt', 'broken\n');
  world.write('src/b.txt', 'plain\n');
  const commit = () => [world.git('add', '--all'), world.git('commit', '--message=More')];
  commit();
  world.write('src/b.txt', 'plain, and not committed\n');

  const verifier = `${SEES_NO_CHANGE} && grep plain src/b.txt && grep fixed src/a.txt`;
  const task = await delegateIn(world, 'Fix a.txt', '--verify', verifier);
  expect(task).toMatchObject({ outcome: 'verified' });
  world.write('other.txt', 'other\n');
  commit();

  expect(await landIn(world, task.delegation_id)).toMatchObject({ outcome: 'landed' });
  expect(readFileSync(join(world.project, 'src/a.txt'), 'utf8').trim()).toBe('fixed');
  expect(world.git('status', '--porcelain')).toBe('');
});
