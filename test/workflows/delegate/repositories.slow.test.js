import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createDelegateWorld, FIXED, HONEST, turn, write } from './delegate-world.js';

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
