import { expect, test } from 'vitest';
import { createDelegateWorld, FIXED, HONEST } from './delegate-world.js';

test.each([
  ['the set-up', ['--setup', 'grep -q fixed src/a.txt || { echo changed > notes.txt; rm src/old.txt; }']],
  ["a verifier's first try", ['--verify', 'grep -q fixed src/a.txt || echo changed > notes.txt']],
])('a tracked file that %s changed is put back, so the checks see what is committed', async (_, flags) => {
  const result = await createDelegateWorld(HONEST).delegate(
    ...flags,
    '--verify',
    'grep notes notes.txt && ls src/old.txt',
    ...FIXED,
  );

  expect(result).toMatchObject({ outcome: 'verified', diff: { files: [{ path: 'src/a.txt' }] } });
});

test.each(['../x', '{src,lib}/**', 'ROOT/src'])('the glob %s is refused before spending', async (glob) => {
  const world = createDelegateWorld(HONEST);

  expect(await world.delegate('--only', glob.replace('ROOT', world.project))).toMatchObject({ exit_code: 3 });
  expect(world.calls()).toEqual([]);
});
