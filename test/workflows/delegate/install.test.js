import { expect, test } from 'vitest';
import { adviseInstall } from '../../../workflows/delegate/check/install.ts';
import { createWorld } from '../../support/world.js';

test.each([
  [['package.json', 'package-lock.json'], undefined, 'with `--setup "npm ci"`,'],
  [['package.json', 'yarn.lock'], undefined, 'with `--setup "yarn install"`,'],
  [['package.json'], undefined, 'with `--setup "npm install --no-package-lock"`,'],
  [['Makefile'], undefined, 'with --setup,'],
  [['package.json'], 'npm ci', 'have --setup install'],
])(
  'a command that cannot start beside %j, with the set-up %s, gets advice that fits',
  (files, setup, advice) => {
    const world = createWorld();
    for (const file of files) world.write(file, '');
    expect(adviseInstall(world.project, setup)).toContain(advice);
  },
);
