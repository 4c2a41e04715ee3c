import { expect, test } from 'vitest';
import { LAYERS, sourceIn } from './source.js';

const STAND_IN = 'workflows/demo/stand-in/';
const POSIX =
  /(?<![\w.}])\/(?:usr|bin|sbin|proc|etc)\/|\bprocess\.(?:kill|gete?[ug]id|umask)\b|['"`](?:(?:ba|da|z)?sh|ps|kill|pkill|systemctl|launchctl)['"`]/;
const PRINTING = /\bconsole\.\w|\bprocess\.(?:stdout|stderr|emitWarning)\b|\bwrite(?:File)?Sync\([12],/;
const VENDOR_CODE =
  /['"][./]+\/(?:wrapper|classifier|workflows|bin)\/|['"`](?:agy|claude|codex)['"`]|\b(?:claude|codex|gemini|antigravity)/i;

/** Each line of source under `folders` that matches, as `path:line: text`. Comments do not count. */
function find(pattern, folders, except = []) {
  return sourceIn(folders)
    .filter(({ path }) => !except.some((prefix) => path.startsWith(prefix)))
    .flatMap(({ path, text }) =>
      text
        .split('\n')
        .flatMap((line, index) =>
          pattern.test(line) && !/^\s*(\/\/|\/?\*)/.test(line) ? `${path}:${index + 1}: ${line.trim()}` : [],
        ),
    );
}

// Each test first finds its pattern where it is allowed, which shows that the search works.
test('only base/os/ assumes POSIX', () => {
  expect(find(POSIX, ['base/os'])).not.toEqual([]);
  expect(find(POSIX, LAYERS, ['base/os/', STAND_IN])).toEqual([]);
});

test('only the command line prints', () => {
  expect(find(PRINTING, ['bin'])).not.toEqual([]);
  // These are programs of their own.
  const programs = [STAND_IN, 'base/os/windows/launcher.ts', 'base/os/windows/watchdog.ts'];
  expect(find(PRINTING, ['base', 'classifier', 'workflows', 'wrapper'], programs)).toEqual([]);
});

test("base/ names no vendor's code", () => {
  // These list the files of many programs, to keep them from a model, or look for the sandbox of a host.
  const lists = [
    'base/boundary/',
    'base/secrets/file-names.ts',
    'base/os/places.ts',
    'base/os/sandbox/sandbox.ts',
  ];
  expect(find(VENDOR_CODE, ['wrapper/vendors'])).not.toEqual([]);
  expect(find(VENDOR_CODE, ['base'], lists)).toEqual([]);
});

test.each([
  ['decodes text', /\bnew TextDecoder\b/, 'base/input.ts'],
  ['matches a glob', /['"]picomatch['"]/, 'base/glob.ts'],
  ["reads triad-dispatch's variables", /['`]TRIAD_/, 'base/triad-dispatch.ts'],
])('only one file %s', (_, pattern, file) => {
  expect(find(pattern, ['base'])).toContainEqual(expect.stringContaining(file));
  expect(find(pattern, LAYERS, [file, STAND_IN])).toEqual([]);
});

test("an operation works in its context's folder, and not in the process's", () => {
  const pattern = /\b(?:process\.(?:cwd|chdir)|currentFolder)\(/;
  expect(find(pattern, ['workflows'])).toContainEqual(expect.stringContaining('workflows/context.ts'));
  expect(find(pattern, ['workflows'], ['workflows/context.ts', STAND_IN])).toEqual([]);
});
