import { chmodSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { envelope } from '../../../support/envelope.js';
import { createWorld } from '../../../support/world.js';
import { EDIT, edit, PASS, runGate } from './gate-world.js';

test('names what a verifier changed, and which verifier failed', async () => {
  const gate = async (...flags) =>
    (await runGate(createWorld(), edit, envelope(EDIT), ['--json', ...flags])).json;

  expect((await gate('--verify', 'touch new')).violations).toEqual([
    { path: 'new', problem: 'was changed by a verifier' },
  ]);
  expect(await gate(...PASS, '--verify', 'exit 7')).toMatchObject({
    reason: 'verifier 2 failed (exit 7): exit 7',
    violations: [],
  });
});

test.runIf(process.platform === 'linux').each([
  [0, 'true'],
  [14, 'for name in caf*; do echo more >> "$name"; done'],
])('exits %i after `%s`, beside a name that is not UTF-8', async (code, verifier) => {
  const arrange = (world) => writeFileSync(Buffer.from(`${world.project}/caf\xe9`, 'latin1'), '');

  expect(
    await runGate(createWorld(), arrange, envelope(), ['--allow', 'caf*', '--verify', verifier]),
  ).toMatchObject({ code });
});

test('Git LFS, and settings that the caller gives in the environment, stay in force', async () => {
  const world = createWorld();
  const lfs = world.write('../lfs/git-lfs', '#!/bin/sh\ntr a-z A-Z\n');
  chmodSync(lfs, 0o755);
  world.initRepo({ 'big.bin': 'POINTER\n', 'mode.txt': '', '.gitattributes': '*.bin filter=lfs\n' });
  utimesSync(world.write('big.bin', 'pointer\n'), 1, 1);
  chmodSync(join(world.project, 'mode.txt'), 0o755);
  world.git('config', 'filter.lfs.clean', 'git-lfs clean -- %f');
  world.git('config', 'filter.other.clean', 'false');
  Object.assign(world.env, {
    PATH: `${world.root}/lfs:${world.env.PATH}`,
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: 'core.fileMode',
    GIT_CONFIG_VALUE_0: 'false',
  });
  const flags = [
    '--envelope',
    world.write('../envelope.json', JSON.stringify(envelope())),
    '--base',
    world.git('rev-parse', 'HEAD').trim(),
  ];

  expect((await world.run(['gate', '--json', '--no-confine', ...flags, ...PASS])).json).toMatchObject({
    exit_code: 0,
    violations: [],
  });
});
