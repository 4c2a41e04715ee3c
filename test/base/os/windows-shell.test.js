import { expect, test } from 'vitest';
import { inBatches } from '../../../base/git/git.ts';
import { isWindowsName } from '../../../base/os/disk.ts';
import {
  firstProgram,
  fitsDoubleQuotes,
  inWindowsShell,
  isBareWord,
  scriptShellIn,
  toolVariables,
} from '../../../base/os/windows/shell.ts';

test.each([
  ['C:/Users/ana/x.txt', 'bare'],
  ['--base', 'bare'],
  ...['a b', 'a,b', '@a', 'HEAD^', 'a&b', "it's", 'a\\b', '-a.b', ''].map((word) => [word, 'double']),
  ...['$HOME', 'a"b', 'a`b', 'a!b', 'a\\', '\\\\host'].map((word) => [word, 'single']),
])('a printed command has %j in quotes of the kind %s', (word, kind) => {
  expect(isBareWord(word) ? 'bare' : fitsDoubleQuotes(word) ? 'double' : 'single').toBe(kind);
});

test.each([
  [['', 'script-shell = pwsh ; mine\r\n'], 'pwsh'],
  [['\uFEFFscript-shell=bash', 'script-shell=pwsh'], 'bash'],
  [['script-shell="C:\\\\Program Files\\\\bash.exe"'], 'C:\\Program Files\\bash.exe'],
  [['; script-shell=pwsh'], undefined],
])('the settings %j name the shell %s', (texts, shell) => {
  expect(scriptShellIn(texts)).toBe(shell);
});

test('cmd.exe gets its line raw, and another shell gets it as an argument', () => {
  expect(inWindowsShell('a "b"', 'C:/Windows/CMD.EXE')).toEqual({
    file: 'C:\\Windows\\CMD.EXE',
    args: ['/d', '/s', '/c', '"a "b""'],
    verbatim: true,
  });
  expect(inWindowsShell('a "b"', 'C:/Git/bash.exe').args).toEqual(['-c', 'a "b"']);
});

test.each([
  ['npm test', 'npm'],
  ['@("C:\\a b\\x.exe" -y)', 'C:\\a b\\x.exe'],
  ['./check.sh', '.'],
  ['CI=1 npm test', 'CI'],
  ...['cd app && npm test', 'echo.', 'EXIT 1', '%TOOL% x', '2>nul npm test'].map((line) => [line, undefined]),
])('%s starts with the program %s', (line, program) => {
  expect(firstProgram(line)).toBe(program);
});

test("tools find what the user installed, and only a set-up the registry's sign-in", () => {
  const env = { USERPROFILE: 'C:\\u', CARGO_HOME: 'D:\\cargo' };
  const exists = (path) => /\.(?:rustup|cargo|npmrc)$/.test(path);
  expect(toolVariables(env, false, exists)).toEqual({ RUSTUP_HOME: 'C:\\u\\.rustup' });
  expect(toolVariables(env, true, exists).npm_config_userconfig).toBe('C:\\u\\.npmrc');
});

test('a name that Windows would take for another file is no name', () => {
  const names = [
    'a.',
    'a ',
    'a:b',
    '..\\a',
    'NUL.txt',
    'com1',
    ...['GIT~1', 'git~2', 'CLAUDE~1', 'MCP~1.JSO', 'VS1A2B~1'],
    ...['notes~1.json', 'long-name~1', 'a.txt~1'],
    'a?',
    'a\tb',
    'console.js',
    '.env',
    'é 😀~1',
  ];
  expect(names.filter(isWindowsName)).toEqual([
    'notes~1.json',
    'long-name~1',
    'a.txt~1',
    'console.js',
    '.env',
    'é 😀~1',
  ]);
});

test('a long list of paths is split, and loses none', () => {
  expect(inBatches(['aa', 'bb', 'cc', 'd'.repeat(20), 'e'], 10)).toEqual([
    ['aa', 'bb'],
    ['cc'],
    ['d'.repeat(20)],
    ['e'],
  ]);
  expect(inBatches([])).toEqual([]);
});
