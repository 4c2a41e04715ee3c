import { expect, test } from 'vitest';
import { readAsText } from '../../../base/git/bytes.ts';
import { summariseLockfile } from '../../../workflows/review/change/forms/lockfile.ts';
import { maskSettings, syntaxOf } from '../../../workflows/review/change/forms/settings.ts';

const utf16 = (text) => Buffer.from(text, 'utf16le');

test.each([
  ['Latin-1 beside UTF-8', Buffer.from([0xe9, 0x20, 0xc3, 0xa9]), '\\xE9 é'],
  ['UTF-16LE', utf16('\uFEFF日本語 😀\n'), '日本語 😀\n'],
  ['UTF-16BE with no mark', utf16('echo hi\n').swap16(), 'echo hi\n'],
  ['UTF-32', Buffer.from(Uint32Array.of(0xfeff, 104, 105).buffer), 'hi'],
  ['a script with a NUL', Buffer.from('run # \0\n'), 'run # \\x00\n'],
  ['a script behind a false mark', Buffer.from('\xff\xfe\nrm -rf files # \0\n', 'latin1'), undefined],
  ['kana, whose bytes look like ASCII', utf16('\uFEFFあいうえおかきくけこ\n'), 'あいうえおかきくけこ\n'],
  ['an archive', Buffer.from(`PK\x03\x04\0${'name '.repeat(99)}`), undefined],
  ['a program', Buffer.from('\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0'), undefined],
])('%s is read from its bytes', (_, bytes, text) => {
  expect(readAsText(bytes)?.text).toBe(text);
});

const sum = (digit) => digit.repeat(64);
test.each([
  [
    'Cargo',
    (v) => `[[package]]\nname = "serde"\nversion = "1.0"\nsource = "git+https://${v}.example"\n`,
    /^\+serde: .*b\.example/,
  ],
  [
    'Yarn',
    (v) => `left@^1:\n  version "1.0"\n  resolved "https://${v}.example/l.tgz"\n`,
    /^\+left@\^1: .*b\.example/,
  ],
  [
    'pnpm',
    (v) => `packages:\n  left@1.0:\n    resolution: {tarball: https://${v}.example}\n`,
    /^\+left@1.0: .*b\.example/,
  ],
  [
    'Bundler',
    (v) => `GEM\n  remote: https://${v}.example/\n  specs:\n    rake (13.0)\n`,
    /^\+GEM: .*b\.example/,
  ],
  ['Go', (v) => `example.org/x v1.0.0-${v} h1:${sum(v)}\n`, /^\+example.org\/x: .*-> v1.0.0-b/],
  [
    'Composer',
    (v) => JSON.stringify({ packages: [{ name: 'x/y', version: '1', dist: { url: v } }] }),
    /^\+x\/y: dist.url a -> dist.url b/,
  ],
  [
    'a checksum',
    (v) => `[[package]]\nname = "serde"\nchecksum = "${sum(v)}"\n`,
    /^\+serde: a checksum changed/,
  ],
])('a lockfile names the package and what changed: %s', (_, write, line) => {
  expect(summariseLockfile(write('a'), write('b'))).toEqual([expect.stringMatching(line)]);
});

test.each([
  ['.env', 'NAME=hush # hush\n# hush\nexport B="one\nhush=hush\n"', false],
  ['.env', 'NAME=-----BEGIN X-----\nhush=\n-----END X-----', false],
  ['.env', 'NAME=1\nhush==', true],
  ['.env', 'NAME=$(hush)', true],
  ...`NODE_OPTIONS PATH PYTHONPATH LD_PRELOAD DYLD_INSERT_LIBRARIES BASH_ENV JAVA_TOOL_OPTIONS RUBYOPT PERL5OPT
    GIT_SSH_COMMAND GIT_CONFIG_VALUE_0 npm_config_registry PIP_INDEX_URL GOFLAGS RUSTC_WRAPPER CC FLASK_APP APP_IMAGE
    COMPOSE_FILE DJANGO_SETTINGS_MODULE HTTPS_PROXY PASSWORD_COMMAND`
    .split(/\s+/)
    .map((name) => ['.env', `${name}=hush`, true]),
  [
    '.env',
    'NAME=1\nNODE_ENV=hush\nUPLOAD_PATH=/hush\nGIT_TOKEN=hush\nDB_URL=pg://a:hush@b/c\nX=-hush',
    false,
  ],
  ['.env', 'NAME="--require hush"', true],
  ['.env', 'NAME=./hush.sh # why', true],
  ['.env', 'NODE_OPTIONS="\nhush"', true],
  ['.envrc', 'export PATH=hush:$PATH', true],
  ['secrets.yaml', 'env:\n  NODE_OPTIONS: hush', true],
  ['secrets.yaml', 'env:\n  - name: LD_PRELOAD\n    value: hush', true],
  ['secrets.yaml', 'environment:\n  - PATH=hush', true],
  ['secrets.json', '{"args": [\n"hush"\n]}', true],
  ['secrets.ini', 'credential_process = hush', true],
  ['.envrc', 'use flake\nexport NAME=hush', false],
  ['.envrc', 'NAME=1 hush', true],
  ['.envrc', 'NAME=1\ncat <<END\nhush=1\nEND', true],
  ['secrets.yaml', 'db:\n  NAME: |\n    hush: hush\n  list:\n    - hush\n  flow: {hush: 1}', false],
  ['secrets.yaml', 'NAME: "one\nhush: two"', false],
  ['secrets.yaml', '- NAME: x\n  shell: hush', true],
  ['secrets.yaml', 'command:\n- hush', true],
  ['secrets.json', '{"NAME": ["hush", {"pin": 7777}], "b": "\\"hush\\": "}', false],
  ['secrets.json', '{"hush": NAME', true],
  ['secrets.ini', '[main]\nNAME = hush\n  hush = more\n; hush', false],
  ['secrets.toml', 'NAME = """\nhush = 1\n[hush]\n"""', false],
])('%s keeps no value of %j', (path, content, opaque) => {
  const diff = `@@ -0,0 +1,9 @@ hush\n${content.replace(/^/gm, '+')}\n`;

  const masked = maskSettings(diff, syntaxOf(path), '', content);

  expect(masked.text).not.toMatch(/hush|7777/);
  expect(masked.opaque).toBe(opaque);
  if (!opaque) expect(masked.text).toContain('NAME');
});

test.each([
  ['Mix', (all) => `%{\n${all((name, v) => `  "${name}": {:hex, :${name}, "${v}", "${sum('a')}"},`)}\n}`],
  ['Bun', (all) => `{\n  "packages": {\n${all((name, v) => `    "${name}": ["${name}@${v}", ""],`)}\n  }\n}`],
  ['CocoaPods', (all) => `PODS:\n${all((name, v) => `  - ${name} (${v})`)}`],
  [
    'NuGet',
    (all) => `{"version": 1, "net8": {${all((name, v) => `"${name}": {"resolved": "${v}"},`)} "z": {}}}`,
  ],
])('a large update still names each package and version: %s', (_, write) => {
  const at = (version) =>
    write((line) => Array.from({ length: 600 }, (_, index) => line(`library${index}`, version)).join('\n'));

  expect(summariseLockfile(at('1.0.0'), at('2.0.0')).join('\n')).toMatch(
    /library599\D{1,30}(?:599\D+)?2\.0\.0/,
  );
});
