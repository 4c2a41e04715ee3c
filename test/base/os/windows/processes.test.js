import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { isSameStart } from '../../../../base/os/processes/identity.ts';
import { quoted, readShim } from '../../../../base/os/windows/batch.ts';
import { readTable, sortOut } from '../../../../base/os/windows/kin.ts';
import { programNames, resolveCommand, windowsEnvironment } from '../../../../base/os/windows/programs.ts';

test.each([
  ['', '""'],
  ['a "b" c', String.raw`"a \"b\" c"`],
  ['C:\\a b\\', String.raw`"C:\a b\\"`],
  [String.raw`a\"b`, String.raw`"a\\\"b"`],
])('%j is quoted as the C library reads it', (word, expected) => expect(quoted(word)).toBe(expected));

const choice = (then, otherwise) =>
  `@IF EXIST "%~dp0\\node.exe" (\r\n  ${then}\r\n) ELSE (\r\n  ${otherwise}\r\n)\r\n`;
test.each([
  ['@"%~dp0\\x\\a.exe"   %*\r\n', ['C:/n/x\\a.exe']],
  ['@"C:\\100%%\\node.exe" "a b.js" %*', ['C:\\100%\\node.exe', 'a b.js']],
  [choice('"%~dp0\\node.exe" "%~dp0\\a.js" %*', 'node "%~dp0\\a.js" %*'), ['node', 'C:/n/a.js']],
  [
    `${choice('SET "_prog=%dp0%\\node.exe"', 'SET "_prog=node"')}"%_prog%" "%dp0%\\a.js" %*`,
    ['node', 'C:/n/a.js'],
  ],
  ['set PROXY=on\r\na.exe %*', undefined],
  ['"%TOOLS%\\a.exe" %*', undefined],
  ['a.exe %* > log', undefined],
  ['a.exe %*\r\nb.exe %*', undefined],
])('the batch file %j starts %j', (text, words) =>
  expect(readShim(text, 'C:/n', () => false)).toEqual(words),
);

test('only programs and batch files are looked for, in the order of PATHEXT', () => {
  expect(programNames('agy', '.CMD;.JS;.EXE;.PS1')).toEqual(['agy.cmd', 'agy.exe']);
  expect(programNames('agy.EXE')).toEqual(['agy.EXE']);
});

test('names of variables ignore case, and the system gets its own', () => {
  const own = { SystemRoot: 'C:\\Windows', TEMP: 'old', TOKEN: 'x' };
  expect(windowsEnvironment({ Path: 'a', PATH: 'b', Temp: 'new' }, own)).toEqual({
    SystemRoot: 'C:\\Windows',
    PATH: 'b',
    Temp: 'new',
  });
});

test('a command that cannot arrive whole is refused, and a missing one is not left to Windows to find', () => {
  const folder = mkdtempSync(join(tmpdir(), 'agy-batch-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const batch = join(folder, 'own.cmd');
  writeFileSync(batch, 'set A=1\r\na.exe %*');
  const resolve = (file, ...args) =>
    resolveCommand({ file, args }, (name) => (name === 'git' ? undefined : name));
  expect(resolve(batch, 'a b').args.at(-1)).toMatch(/own\.cmd" "a b""$/);
  for (const word of ['a&b', '%PATH%', '"', 'a\nb'])
    expect(() => resolve(batch, word)).toThrow('cmd.exe would change');
  expect(() => resolve('C:/a.exe', '"'.repeat(17_000))).toThrow('Windows allows');
  expect(resolve('git').file).toMatch(/System32\/git\.exe$/);
});

const at = (second) => Date.UTC(2026, 0, 1, 11, 0, second);
const line = ([pid, parent, second, isSupervisor = false, session = 1]) =>
  `${pid}|${parent}|202601011200${second}.000000+060|${session}|${isSupervisor}|a.exe\r\n`;
const tableOf = (rows) => readTable(`${rows.map(line).join('')}end\r\n`);
const [WATCHDOG, STRANGER, ROOT, CHILD] = [
  [1, 9, 10],
  [2, 9, 10],
  [3, 1, 20],
  [4, 3, 21],
];

test.each([
  ['a grandchild', [ROOT, CHILD, [5, 4, 30]], {}, 'ours'],
  ['a known process whose parent has gone', [CHILD], {}, 'ours'],
  ['an orphan of a process whose end was seen', [[5, 3, 30]], { 3: 31 }, 'ours'],
  ['an orphan that began after that end', [[5, 3, 32]], { 3: 31 }, 'doubtful'],
  ['an orphan that began before the run', [[5, 3, 19]], { 3: 31 }, 'doubtful'],
  ['an orphan of a process whose end was not seen', [[5, 4, 30]], {}, 'doubtful'],
  ['an orphan of an unknown process', [[5, 8, 30]], {}, 'doubtful'],
  ['an orphan in the session of services', [[5, 8, 30, false, 0]], {}, 'other'],
  ["a stranger's process with a reused id", [[4, 2, 30]], {}, 'other'],
  [
    'its child',
    [
      [4, 2, 32],
      [5, 4, 33],
    ],
    { 4: 31 },
    'other',
  ],
  [
    "a process that is older than the holder of its parent's id",
    [ROOT, [6, 3, 31], [5, 6, 30]],
    {},
    'doubtful',
  ],
  ["the child of a job's supervisor", [ROOT, [5, 3, 30, true], [6, 5, 31]], {}, 'other'],
])('%s', (_, rows, ends, kinship) => {
  const facts = { self: 1, since: at(20), root: 3, ended: new Map() };
  const start = tableOf([WATCHDOG, STRANGER]).map((row) => ({ ...row, kinship: 'other' }));
  const before = sortOut(tableOf([WATCHDOG, STRANGER, ROOT, CHILD]), start, facts);
  const ended = new Map(Object.entries(ends).map(([pid, second]) => [Number(pid), at(second)]));
  expect(sortOut(tableOf([WATCHDOG, STRANGER, ...rows]), before, { ...facts, ended }).at(-1).kinship).toBe(
    kinship,
  );
});

test('a table that was cut short is none', () => expect(readTable(line(ROOT))).toBeUndefined());

test.each([
  ['Thu Jan  1 11:00:20 2026', `before ${at(30)}`, true],
  ['Thu Jan  1 11:00:20 2026', undefined, false],
  ['Thu Jan  1 11:00:20 2026', 'Thu Jan  1 11:00:40 2026', false],
  [`before ${at(30)}`, 'Thu Jan  1 11:00:20 2026', true],
  [`before ${at(30)}`, 'Thu Jan  1 11:00:40 2026', false],
])('where ps may not always run, a start of %s and one of %s are the same: %s', (recorded, found, isSame) =>
  expect(isSameStart(recorded, found)).toBe(isSame),
);
