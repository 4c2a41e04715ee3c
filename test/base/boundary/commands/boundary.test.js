import { expect, test } from 'vitest';
import { enterWorld, openClone } from './scene.js';

const sure = (flag) => ({ missing: { isSure: true, advice: expect.stringContaining(`\`${flag}\``) } });
test('with no sandbox the boundary refuses, and under an opt-out only a verifier loses what looks secret', async () => {
  const world = enterWorld(undefined, {
    NPM_TOKEN: 'a',
    DB: 'mysql://a:b@c/d',
    PLAIN: 'c',
    GIT_INDEX_FILE: 'd',
  });
  world.initRepo();
  await expect(openClone(world)).rejects.toMatchObject({ advice: expect.stringMatching(/--no-confine/) });

  const { run } = await openClone(world, { confine: false });
  const names = async (role) => (await run('compgen -e | grep -E "^(NPM|DB|PLAIN|GIT)"', role)).output;
  expect([await names('setup'), await names('verifier')]).toEqual(['DB\nNPM_TOKEN\nPLAIN\n', 'PLAIN\n']);
  expect(await run('set -u; echo $NPM_TOKEN')).toMatchObject(sure('--pass-env NPM_TOKEN'));
});

test.each([
  ['does not exist', { allowRead: ['/no/such/path'] }, {}],
  ['never_send', { allowRead: ['~/clients'] }, { never_send: ['~/clients'] }],
  ["only a variable's name", { passEnv: ['A=b'] }, {}],
])('a grant is refused: %s', async (reason, grants, config) => {
  const world = enterWorld();
  world.initRepo();
  world.write('../home/clients/plan', '');
  await expect(openClone(world, { ...grants, confine: false }, config)).rejects.toThrow(reason);
});
