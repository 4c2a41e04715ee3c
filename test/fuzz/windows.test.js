// Paths as Windows, Git Bash and models spell them.
import { win32 } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isWindowsName } from '../../base/os/disk.ts';
import {
  splitRoot,
  standardPath,
  trimName,
  windowsPath,
  withoutAliases,
} from '../../base/os/windows/path.ts';
import { fuzz, OPTIONS } from './fuzz.js';
import { mutatedText, spliced } from './mutate.js';

const NAMES = ['src', 'My Files', '..', '.', 'é', 'nul', 'COM1.txt', 'a:b', 'x.', 'CLAUDE~1', '.git'];
const DRIVES = ['C:\\', 'c:/', '/c/', '/cygdrive/c/', '/C:/', '\\\\?\\C:\\', '\\\\localhost\\c$\\'];

test('every spelling of a place on a drive resolves to one path', OPTIONS, () => {
  const names = fc.array(fc.constantFrom(...NAMES), { maxLength: 5 });
  const spelling = fc.tuple(fc.constantFrom(...DRIVES), fc.constantFrom('/', '\\', '\\\\'));
  const place = ([drive, slash], parts) =>
    withoutAliases(windowsPath.resolve('D:/work', drive + parts.join(slash)), 'pc');

  return fuzz('windows spellings', [spelling, names], (given, parts) => {
    expect(place(given, parts)).toBe(win32.normalize(`C:/${parts.join('/')}`).replaceAll('\\', '/'));
    return parts.length > 0;
  });
});

test('any text resolves to a path with forward slashes that resolves to itself', OPTIONS, () => {
  const starts = fc.constantFrom('', '\\\\server\\share\\', '\\\\?\\UNC\\server\\share\\', ...DRIVES);

  return fuzz('windows path', [starts, mutatedText(spliced(NAMES, ['/', '\\']))], (start, rest) => {
    const path = windowsPath.resolve('D:/work', start + rest);
    expect(path).toMatch(/^(?:[A-Z]:\/|\/\/)[^\\]*$/);
    expect([standardPath(path), windowsPath.resolve('E:/other', path)]).toEqual([path, path]);
    expect(splitRoot(path)[1]).not.toContain('..');
    return path.startsWith('C:/');
  });
});

test('a name that may be written on Windows stays in its folder, under that name', OPTIONS, () =>
  fuzz('windows name', [mutatedText(fc.constantFrom(...NAMES))], (name) => {
    if (name === '' || name.includes('/') || !isWindowsName(name)) return false;
    expect([windowsPath.resolve('C:/clone', name), trimName(name)]).toEqual([`C:/clone/${name}`, name]);
    return true;
  }),
);
