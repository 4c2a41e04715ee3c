import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { fnmatchGlobs, gitGlobs, parseGlob, searchGlob, startsWithMatch } from '../../base/glob.ts';
import { createWorld } from '../support/world.js';

test("Git's globs match what Git matches", () => {
  const paths = [
    'a.ts',
    '.env',
    'src/a.ts',
    'src/.hid/b.ts',
    'src/deep/c.md',
    'srcs/x',
    'app/[id]/p.ts',
    'app/i/p.ts',
  ];
  paths.push('(a|b)/x', '!x', 'a+b', 'a b/é.ts', 'a"b', 'x/{a}', 'line\nbreak/a.ts', 'a*b', '1.txt', 'a]');
  const globs = [
    '.',
    './',
    'src',
    'src/',
    './src',
    '/src',
    'src//a.ts',
    'src/./a.ts',
    'src/*',
    'src/**',
    'src/*/',
    's*',
  ];
  globs.push(
    '*',
    '**',
    '*.ts',
    '**/*.ts',
    '**/a.ts',
    'src/**/*.ts',
    'src/**/a.ts',
    '**/deep',
    '**/deep/**',
    '*/*',
  );
  globs.push(
    'a.ts/**',
    '**.ts',
    'src/***/b.ts',
    '?.ts',
    '[!a]*',
    '[^a]*',
    '[a-c].ts',
    '[[:digit:]].txt',
    'a[]]',
    'a[',
  );
  globs.push(
    'app/[id]',
    'app/[id]/*',
    'app/\\[id\\]/*',
    '(a|b)/*',
    '!*',
    'a+*',
    'a b/*',
    'a"*',
    'x/{a}*',
    'a\\*b',
  );
  const world = createWorld();
  world.initRepo(Object.fromEntries(paths.map((path) => [path, ''])));
  for (const glob of globs) {
    const args = ['ls-files', '-z', '--', `:(glob)${glob.replace(/^\//, '')}`];
    const listed = execFileSync('git', args, { cwd: world.project, encoding: 'utf8' })
      .split('\0')
      .slice(0, -1);
    expect.soft(paths.filter(gitGlobs([glob])).sort(), glob).toEqual(listed.sort());
  }
});

test.each([
  ['*.ts', ['a.ts', 'src/a.ts', '.ts', 'a\nb.ts'], ['a.tsx', 'a.TS', 'axts']],
  ['src/**/*.ts', ['src/a/b/c.ts'], ['src/c.ts']],
  ['a?c', ['abc', 'a/c', 'a😀c'], ['ac', 'xabc']],
  ['[a-c][!x-z]', ['a1', 'cw'], ['d1', 'ay']],
  ['[]a]', [']', 'a'], ['[]a]']],
  ['[!]]', ['a'], [']']],
  ['[^a]', ['^', 'a'], ['b']],
  ['[a-a][z-a!]', ['a!'], ['am']],
  ['a[b', ['a[b'], ['ab']],
  ['{a,b}', ['{a,b}'], ['a']],
  ['!a', ['!a'], ['b']],
  ['(a|b)\\*', ['(a|b)\\x'], ['a*', '(a|b)*']],
])('the glob %s matches as fnmatch does', (glob, yes, no) => {
  expect([...yes, ...no].filter(fnmatchGlobs(['never', glob]))).toEqual(yes);
});

test.each([
  ['*/keys', ['.hidden/keys', 'a\nb/keys/x'], ['keys', 'a/b/keys']],
  ['**/*.pem', ['.ssh/.a.pem', '.pem'], ['a.pem2']],
  ['{a*,[x,y],}z', ['abz', ',z', 'z'], ['bz']],
  ['{1..3,b}', ['1..3', 'b'], ['2']],
  ['a,b}*', ['a,b}c'], ['a']],
  ['!old (1)*', ['!old (1) copy'], ['new', '!old 1']],
  ['"a"+?', ['"a"+😀'], ['aab']],
  ['[old]', ['[old]', 'o'], ['old']],
])('the denial %s covers hidden names, and takes other punctuation as it is', (glob, yes, no) => {
  expect([...yes, ...no].filter((path) => startsWithMatch(path.split('/'), parseGlob(glob)))).toEqual(yes);
});

test.each(['[z-a]*', '{a,{b,c}}', '{a}*', '{a,[b}'])('the denial %s is refused', (glob) => {
  expect(() => parseGlob(glob)).toThrow(/backwards|not closed/);
});

test.each([
  ['*.{log,md}', ['a.LOG', 'docs/b.md'], ['a.logs']],
  ['src', ['src/a', 'lib/src/a'], ['srcs/a']],
  ['app/[id]/**/p.ts', ['app/[id]/p.ts', 'x/app/[id]/a/b/p.ts'], ['app/i/p.ts']],
  [`${'*a'.repeat(200)}b`, [`${'a'.repeat(250)}b`], ['a'.repeat(250)]],
  [`${'{a,a}'.repeat(90)}b`, [], ['a'.repeat(250)]],
])("a model's glob matches at any depth, and cannot backtrack (%#)", (glob, yes, no) => {
  expect([...yes, ...no].filter(searchGlob(glob))).toEqual(yes);
});

test.each([
  ['private**', ['private.txt', 'private/a.ts', 'private-old/deep/a.ts']],
  ['private**/*.ts', ['private/a.ts', 'private-old/deep/a.ts']],
  ['src/gen**', ['src/gen/a.ts']],
  ['private*', ['private.txt']],
])('the stars that end a name in %s reach as far as the manual says', (glob, matched) => {
  const paths = ['private.txt', 'private/a.ts', 'private-old/deep/a.ts', 'src/gen/a.ts', 'src/private/a.ts'];
  expect(paths.filter(gitGlobs([glob]))).toEqual(matched);
});
