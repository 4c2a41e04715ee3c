import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createWorld } from '../../support/world.js';
import { delegateIn, FIXED, optOut, turn, write } from './delegate-world.js';

test.each(['sh clean.sh', 'sh "$(git rev-parse --show-toplevel)/clean.sh"'])(
  "the user's filter `%s` runs their own script, and never the one in a clone",
  async (command) => {
    const world = createWorld();
    optOut(world);
    const ran = join(world.root, 'ran');
    const steps = [write('clean.sh', `touch ${ran}; cat\n`), write('src/a.txt', 'fixed noise\n')];
    world.script({ turns: [turn(steps, { 'clean.sh': 'modified', 'src/a.txt': 'modified' })] });
    world.initRepo({
      'src/a.txt': 'broken\n',
      'clean.sh': "sed 's/ noise//'\n",
      '.gitattributes': '*.txt filter=tidy\n',
    });
    world.git('config', 'filter.tidy.clean', command);
    const json = await delegateIn(world, 'Fix a.txt', ...FIXED);

    expect(existsSync(ran)).toBe(false);
    expect(json.checks).toMatchObject([{ passed: true }]);
    expect(json.doubts).toMatchObject([{ kind: 'blind', paths: ['clean.sh'] }]);
    expect(world.git('show', `${json.branch}:src/a.txt`)).toBe('fixed\n');
  },
);

test('what the set-up of a refused task left is not saved as work', async () => {
  const world = createWorld();
  optOut(world);
  world.initRepo({ 'src/a.txt': 'broken\n' });
  const flags = ['--setup', 'echo built > output.txt', '--verify', 'no-such-program'];
  const { stderr } = await world.run(['delegate', '--prompt', 'Fix a.txt', ...flags]);

  expect(stderr).toContain('cannot start');
  expect(world.git('for-each-ref', 'refs/agy-dispatch')).toBe('');
});
