import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { SYSTEM_FOLDER } from '../../../base/boundary/credentials.ts';
import { findNamed } from '../../../base/boundary/view/protected.ts';
import { View } from '../../../base/boundary/view.ts';
import { NeverSend } from '../../../base/config/never-send.ts';
import * as windows from '../../../base/os/windows/path.ts';
import { mayWrite } from '../../../wrapper/stream/admission.ts';
import { vendorNamed } from '../../../wrapper/vendors/index.ts';
import { createWorld } from '../../support/world.js';

test.each([
  ['c:\\Users\\Zoë', 'C:/Users/Zoë'],
  ['\\\\?\\c:\\a', 'C:/a'],
  ['\\\\.\\C:\\a', 'C:/a'],
  ['\\??\\C:\\a', 'C:/a'],
  ['\\\\?\\UNC\\server\\share\\a', '//server/share/a'],
  ['\\\\.\\pipe\\a', '//./pipe/a'],
  ['/c/Users', 'C:/Users'],
  ['/cygdrive/d', 'D:/'],
  ['/c:/Users', 'C:/Users'],
  ['/code/a', '/code/a'],
  ['src\\a.js', 'src/a.js'],
])('on Windows, %s is written as %s', (given, standard) => {
  expect(windows.standardPath(given)).toBe(standard);
});

test("Windows's path functions give that form", () => {
  const { join, resolve, relative, dirname } = windows.windowsPath;
  expect(join('c:\\a', '..', 'b\\c')).toBe('C:/b/c');
  expect(resolve('C:/a', '/d/b', 'c')).toBe('D:/b/c');
  expect(resolve('D:/a', '\\b')).toBe('D:/b');
  expect(relative('C:/a', 'c:\\A\\b\\c')).toBe('b/c');
  expect(dirname('C:/a')).toBe('C:/');
  expect(windows.splitRoot('//server/share/a/b')).toEqual(['//server/share/', ['a', 'b']]);
});

test.each([
  ['C:/a/.env::$DATA', 'C:/a/.env'],
  ['C:/a::$INDEX_ALLOCATION/b:$i30:$index_allocation/c', 'C:/a/b/c'],
  ['//localhost/c$/Users', 'C:/Users'],
  ['//127.0.0.1/D$', 'D:/'],
  ['//Desk.example.invalid/C$/a', 'C:/a'],
  ['//other/C$/a', '//other/C$/a'],
])('on a Windows machine named DESK, %s is %s', (given, plain) => {
  expect(windows.withoutAliases(given, 'DESK')).toBe(plain);
});

test('devices and streams are told from files', () => {
  const names = ['NUL', 'con.txt', 'aux .c', 'COM¹', 'a:b', 'null', 'console.js', 'com10'];
  expect(names.filter(windows.isDeviceName)).toEqual(names.slice(0, 5));
  expect(['.env. .', 'a.b', '..'].map(windows.trimName)).toEqual(['.env', 'a.b', '..']);
});

test("Windows's own folder is a part of the system, apart from what lies in its temporary folders", () => {
  const paths = ['C:/Windows', 'D:/WINDOWS/System32', 'C:/Windows/Temp/a', 'C:/Windows apps', 'C:/a/Windows'];
  expect(paths.filter((path) => SYSTEM_FOLDER.test(path))).toEqual(paths.slice(0, 2));
});

function pretend(platform) {
  const spy = vi.spyOn(process, 'platform', 'get').mockReturnValue(platform);
  onTestFinished(() => spy.mockRestore());
}

// None of these exists, as a file that a change deletes does not, so the disk cannot give its spelling.
test.each([
  ['private', 'PRIVATE/a'],
  ['**/keys', 'a/Keys/b'],
  ['caf\u00e9', 'CAFE\u0301/a'],
  ['cafe\u0301-*', 'Caf\u00e9-one/a'],
  ['straße/*.txt', 'STRASSE/a.TXT'],
])('never_send %s covers %s on a Mac, and not on Linux', (entry, path) => {
  const { root } = createWorld();
  const covers = () => new NeverSend({ never_send: [join(root, entry)] }).entryCovering(join(root, path));
  pretend('linux');
  expect(covers()).toBeUndefined();
  pretend('darwin');
  expect(covers()).toBe(join(root, entry));
});

test("on a Mac, a hidden folder is hidden in Git's spelling too", () => {
  pretend('darwin');
  const hidden = [{ path: '/p/Donne\u0301es', isFolder: true }];
  const view = new View({ cwd: '/p' }, { hidden, files: [], links: [] }, []);
  expect([view.holds('/p/donn\u00e9es/a'), view.holds('/p/donnees/a')]).toEqual([false, true]);
});

test.each(['.GIT', '.g\u200cit', '.v\u017fcode', 'mcp_con\ufb01g.json'])(
  '%s is protected, since a Mac reads it as a protected name',
  (name) => {
    const { project: cwd } = createWorld();
    const policy = { cwd, vendor: vendorNamed('agy'), profile: 'edit' };
    expect([mayWrite(`a/${name}/b`, policy), mayWrite('a/plain/b', policy)]).toEqual([false, true]);
    const found = { files: [`${cwd}/a/${name}/b`], links: [], hidden: [] };
    expect(findNamed(cwd, found)).toEqual([`${cwd}/a/${name}`]);
  },
);
