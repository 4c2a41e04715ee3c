import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { until } from '../../support/processes.js';
import { createDelegateWorld, FIXED, HONEST, turn, write } from './delegate-world.js';

test.each([
  ['the set-up', ['--setup', 'grep -q fixed src/a.txt || { echo changed > notes.txt; rm src/old.txt; }']],
  ["a verifier's first try", ['--verify', 'grep -q fixed src/a.txt || echo changed > notes.txt']],
])('a tracked file that %s changed is put back, so the checks see what is committed', async (_, flags) => {
  const result = await createDelegateWorld(HONEST).delegate(
    ...flags,
    '--verify',
    'grep unstaged notes.txt && ls src/old.txt',
    ...FIXED,
  );

  expect(result).toMatchObject({ outcome: 'verified', diff: { files: [{ path: 'src/a.txt' }] } });
});

test.each(['../x', '{src,lib}/**', 'ROOT/src'])('the glob %s is refused before spending', async (glob) => {
  const world = createDelegateWorld(HONEST);

  expect(await world.delegate('--only', glob.replace('ROOT', world.project))).toMatchObject({ exit_code: 3 });
  expect(world.calls()).toEqual([]);
});

const COMMIT = 'git -c user.name=t -c user.email=t@example.invalid commit -qm c';

/** A base, on a branch of its own, with what `script` adds to the user's last commit. */
async function baseWith(world, script) {
  const commands = `git worktree add -q -b base ../base && cd ../base && ${script} && git add -A && ${COMMIT}`;
  expect(await world.run(['-c', commands], { program: '/bin/bash' })).toMatchObject({ code: 0 });
  return ['--base', 'base'];
}

async function withSubmodule(world) {
  const [lib, git] = [join(world.root, 'lib'), 'git -c protocol.file.allow=always submodule -q'];
  const script = `git init -q ${lib} && (cd ${lib} && echo '*.o' > .gitignore && git add -A && ${COMMIT}) && ${git} add ${lib} lib`;
  return [...(await baseWith(world, script)), '--setup', `${git} update --init`];
}

test.each([
  ['verified', 'a verifier leaves ignored files in it', HONEST, 'date +%N > lib/$$.o', []],
  [
    'rejected',
    'a verifier leaves other files in it',
    HONEST,
    'grep fixed src/a.txt && touch lib/x',
    ['lib/x'],
  ],
  [
    'rejected',
    'the worker writes in it',
    turn([{ ...write('lib/x'), unchecked: true }], { 'lib/x': 'created' }),
    'true',
    ['lib/x'],
  ],
])('with a submodule, the work is %s when %s', async (outcome, _, worker, verifier, paths) => {
  const world = createDelegateWorld(worker);
  const result = await world.delegate(
    ...(await withSubmodule(world)),
    '--allow',
    'lib',
    '--verify',
    verifier,
    ...FIXED,
  );

  expect(result).toMatchObject({
    outcome,
    violations: paths.map((path) => ({ path, problem: expect.stringContaining('submodule') })),
  });
});

test.runIf(process.platform === 'linux').each([
  ['verified', 'true'],
  ['rejected', 'for name in caf*; do echo more >> "$name"; done'],
])('beside a name that is not UTF-8, the work is %s after `%s`', async (outcome, script) => {
  const world = createDelegateWorld();
  world.script({ turns: [world.covertly(`echo fixed > src/a.txt; ${script}`, { 'src/a.txt': 'modified' })] });

  expect(await world.delegate(...(await baseWith(world, "touch $'caf\\xe9'")), ...FIXED)).toMatchObject({
    outcome,
  });
});

test.each([
  [
    'line endings that Git would warn of',
    (world) => [world.git('config', 'core.autocrlf', 'true'), world.git('config', 'core.safecrlf', 'true')],
    [],
  ],
  [
    'an author, but no committer',
    (world) => Object.assign(world.env, { GIT_AUTHOR_NAME: 'a', GIT_AUTHOR_EMAIL: 'a@example.invalid' }),
    [],
  ],
  ['the whole repository as its scope', () => {}, ['--only', '.']],
  [
    'a verifier that writes in a linked install',
    (world) => world.write('../installed/x', ''),
    ['--setup', 'ln -s "$HOME/../installed" deps', '--verify', 'touch deps/$$'],
  ],
])('honest work is verified with %s', async (_, arrange, flags) => {
  const world = createDelegateWorld(HONEST);
  arrange(world);

  expect(await world.delegate(...FIXED, ...flags)).toMatchObject({ outcome: 'verified' });
});

test('a signal during the set-up is no fault of the set-up, and leaves nothing', async () => {
  const world = createDelegateWorld(HONEST);
  const begun = join(world.root, 'begun');
  const { child, done } = world.start([
    'delegate',
    '--json',
    '--prompt',
    'Fix',
    '--setup',
    `touch ${begun}; sleep 100`,
  ]);
  await until(() => existsSync(begun));
  child.kill('SIGTERM');

  expect(await done).toMatchObject({
    code: 143,
    json: { exit_code: 143, reason: expect.stringContaining('interrupted') },
  });
  expect((await world.run(['delegate', 'list', '--json'])).json).toEqual([]);
});
