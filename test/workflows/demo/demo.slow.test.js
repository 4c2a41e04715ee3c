import { chmodSync, existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { which } from '../../../base/os/processes/programs.ts';
import { filesUnder } from '../../bin/calls.js';
import { fakeHost } from '../../support/fake-hosts.js';
import { createWorld } from '../../support/world.js';
import { DELEGATION, playDemo, REVIEW } from './demo-world.js';

test("the user's repository, Git settings, variables and vendors play no part", async () => {
  const world = createWorld();
  world.initRepo({ '.agy-dispatch.yaml': 'not: [valid', 'tmp/.keep': '' });
  const hosts = ['claude', 'codex'].map((name) => fakeHost(world, name));
  const mark = join(world.root, 'ran');
  const program = world.write('../hooks/pre-commit', `#!/bin/sh\n: > '${mark}'\nexit 1\n`);
  chmodSync(program, 0o755);
  const settings = world.write(
    join(world.home, '.gitconfig'),
    `[commit]\ngpgSign = true\n[gpg]\nprogram = ${program}\n[core]\nhooksPath = ${world.root}/hooks\n[user]\nuseConfigOnly = true\n`,
  );
  world.write(join(world.home, '.config/git/ignore'), '*\n');
  world.write(join(world.home, '.config/agy-dispatch/config.yaml'), 'not: [valid');
  const before = filesUnder(world.project);

  const shown = await playDemo(world, {
    TMPDIR: join(world.project, 'tmp'),
    XDG_CONFIG_HOME: join(world.home, '.config'),
    GIT_CONFIG_GLOBAL: settings,
    GIT_CONFIG_SYSTEM: settings,
    GIT_CONFIG_PARAMETERS: "'commit.gpgsign=true'",
    GIT_DIR: join(world.project, '.git'),
    GIT_INDEX_FILE: join(world.project, '.git/index'),
    GIT_AUTHOR_NAME: '',
    BASH_ENV: program,
    AGY_DISPATCH_HARDENED: '1',
    CODEX_SANDBOX_NETWORK_DISABLED: '1',
  });

  expect(shown).toMatch(/classification ok \(exit 0/);
  expect(shown).toMatch(REVIEW);
  expect(shown).toMatch(DELEGATION);
  expect(existsSync(mark)).toBe(false);
  expect(hosts.flatMap((host) => host.calls())).toEqual([]);
  expect(filesUnder(world.project)).toEqual(before);
  expect(world.git('status', '--porcelain')).toBe('');
});

test.for([
  ['Git', [], /by that rule 6\. The review and the delegation are skipped, because they need Git/],
  ['bash', ['git'], /after the fix pass.* 7\. The delegation is skipped, because it needs bash/],
])('without %s, the demo says which scenes it skips', async ([, programs, expected]) => {
  const world = createWorld();
  for (const name of programs) symlinkSync(which(name), join(world.bin, name));

  expect(await playDemo(world, { PATH: world.bin })).toMatch(expected);
});

test('an interrupted demo removes its scratch folder', async () => {
  const world = createWorld();
  const { child, done } = world.start(['demo']);
  child.stdout.on('data', (text) => text.includes('\n5. ') && child.kill('SIGINT'));

  expect(await done).toMatchObject({ code: 130, stdout: expect.not.stringContaining('landed') });
  expect(filesUnder(world.env.TMPDIR)).toEqual([]);
});
