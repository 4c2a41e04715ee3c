import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../../scripts/compile.js';

const STAND_IN = 'workflows/demo/stand-in/';
const POSIX =
  /(?<![\w.}])\/(?:usr|bin|sbin|proc|etc)\/|\bprocess\.(?:kill|gete?[ug]id|umask)\b|['"`](?:(?:ba|da|z)?sh|ps|kill|pkill|systemctl|launchctl)['"`]/;
const PRINTING = /\bconsole\.\w|\bprocess\.(?:stdout|stderr|emitWarning)\b|\bwrite(?:File)?Sync\([12],/;
const VENDOR_CODE =
  /['"][./]+\/(?:wrapper|classifier|workflows|bin)\/|['"`](?:agy|claude|codex)['"`]|\b(?:claude|codex|gemini|antigravity)/i;

/** Each line of source under `folders` that matches, as `path:line: text`. Comments do not count. */
function find(pattern, folders, except = []) {
  return folders
    .flatMap((folder) =>
      readdirSync(join(ROOT, folder), { recursive: true }).map((name) => join(folder, name)),
    )
    .filter((path) => path.endsWith('.ts') && !except.some((prefix) => path.startsWith(prefix)))
    .flatMap((path) =>
      readFileSync(join(ROOT, path), 'utf8')
        .split('\n')
        .flatMap((line, index) =>
          pattern.test(line) && !/^\s*(\/\/|\/?\*)/.test(line) ? `${path}:${index + 1}: ${line.trim()}` : [],
        ),
    );
}

// Each test first finds its pattern where it is allowed, which shows that the search works.
test('only base/os/ assumes POSIX', () => {
  expect(find(POSIX, ['base/os'])).not.toEqual([]);
  expect(find(POSIX, ['base', 'bin', 'classifier', 'workflows', 'wrapper'], ['base/os/', STAND_IN])).toEqual(
    [],
  );
});

test('only the command line prints', () => {
  expect(find(PRINTING, ['bin'])).not.toEqual([]);
  expect(find(PRINTING, ['base', 'classifier', 'workflows', 'wrapper'], [STAND_IN])).toEqual([]);
});

test("base/ names no vendor's code", () => {
  // These list the files of many programs, to keep them from a model, or look for the sandbox of a host.
  const lists = ['base/boundary/', 'base/secrets/file-names.ts', 'base/os/sandbox/sandbox.ts'];
  expect(find(VENDOR_CODE, ['wrapper/vendors'])).not.toEqual([]);
  expect(find(VENDOR_CODE, ['base'], lists)).toEqual([]);
});

test('wrapper/ has at most eight files at its root', () => {
  const files = readdirSync(join(ROOT, 'wrapper'), { withFileTypes: true }).filter((entry) => entry.isFile());
  expect(files.length).toBeLessThanOrEqual(8);
});
