import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findPutBack } from '../../../workflows/delegate/doubts/put-back.ts';
import { doubtsOf, FAILING, FIX, LOOSE, manifest, worldWith } from './doubts-world.js';

test('a set-up that builds the sources clears the doubt', async () => {
  const world = worldWith(FIX, { '.gitignore': 'out.js\n' });
  expect(await doubtsOf(world, 'node out.js', '--setup', 'cp src/a.js out.js')).toEqual([]);
});

test('the usual task runs no trial, even with a new dependency', async () => {
  const world = worldWith(
    { ...FIX, 'package.json': manifest('node --test', { dependencies: { a: '1' } }) },
    FAILING,
  );
  const log = join(world.root, 'runs');
  expect(await doubtsOf(world, `echo >> ${log}; node src/a.js | cat; node --test`)).toEqual([]);
  expect(readFileSync(log, 'utf8')).toBe('\n\n');
});

test('a doubt lowers the outcome, and it leads the text', async () => {
  const world = worldWith(LOOSE, FAILING);
  world.env.AGY_ADC_AUTH = 'true';
  const { code, stdout } = await world.run(['delegate', '--prompt', 'Fix it', '--verify', 'node --test']);
  expect(code).toBe(1);
  expect(stdout).toMatch(/^Doubt \(checks-changed\).*\n {2}test\/a.test.js\n\npartially_verified/);
  expect(stdout).toContain('Changed files:\n  modified test/a.test.js');
});

test.each([
  [
    'pyproject.toml',
    (work, check) =>
      `[project]\ndependencies = ["${work}"]\n\n[tool.pytest.ini_options]\naddopts = "${check}"\n`,
  ],
  [
    'src/lib.rs',
    (work, check) => `fn ${work}() {}\n\n#[cfg(test)]\nmod tests {\n    fn ${check}() {\n    }\n}\n`,
  ],
])('only the checks in %s are put back', (path, file) => {
  expect(findPutBack(path)(file('a', 'strict'), file('b', 'loose'))).toBe(file('b', 'strict'));
  expect(findPutBack(path)(file('a', 'strict'), file('b', 'strict'))).toBeUndefined();
});
