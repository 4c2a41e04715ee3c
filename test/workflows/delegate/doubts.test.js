import { expect, test } from 'vitest';
import { gitGlobs } from '../../../base/glob.ts';
import { canExecute, DEFAULT_CHECKS } from '../../../workflows/delegate/doubts/kinds.ts';
import { findPutBack } from '../../../workflows/delegate/doubts/put-back.ts';
import { FAILING, LOOSE, worldWith } from './doubts-world.js';

test('a doubt lowers the outcome, and it leads the text', async () => {
  const world = worldWith(LOOSE, FAILING);
  world.env.AGY_ADC_AUTH = 'true';
  const { code, stdout } = await world.run([
    'delegate',
    '--prompt',
    'Fix it',
    '--rounds',
    '1',
    '--verify',
    'node test/a.test.js',
  ]);
  expect(code).toBe(1);
  expect(stdout).toMatch(/^Doubt \(checks-changed\).*\n {2}test\/a.test.js\n\npartially_verified/);
  expect(stdout).toContain('Changed files:\n  modified test/a.test.js');
});

test.each([
  ['src/spec.js', false],
  ['lib/test.js', false],
  ['src/testing/mock.py', false],
  ['test.js', true],
  ['src/a.spec.ts', true],
  ['pkg/tests/data.json', true],
  ['.mocharc.yml', true],
])('by default, %s is a check: %s', (path, isCheck) => {
  expect(gitGlobs(DEFAULT_CHECKS)(path)).toBe(isCheck);
});

test.each([
  ['a.ts', "import type { A } from './a';\nexport interface B {\n  a: A;\n}\n", false],
  ['a.ts', 'export const a = 1;\n', true],
  ['a.d.ts', 'export function f(): void;\n', false],
  ['bin/tool', '#!/bin/sh\n', true],
])('%s with %j can execute: %s', (path, text, runs) => {
  expect(canExecute(path, text)).toBe(runs);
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
