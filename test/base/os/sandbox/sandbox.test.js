import { chmodSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { capture } from '../../../../base/os/processes/capture.ts';
import { which } from '../../../../base/os/processes/programs.ts';
import { accessTo, layersOf, privateEntries } from '../../../../base/os/sandbox/confinement.ts';
import { seatbelt } from '../../../../base/os/sandbox/seatbelt.ts';
import { testsBubblewrap, testsLandlock } from '../../../support/optional-programs.js';
import { createScratch } from './scratch.js';

const NOTHING = { read: [], write: [], hide: [], network: false };
const [BWRAP, PERL] = [which('bwrap'), which('perl')];

/** The module as a new process would have it. */
function load() {
  vi.resetModules();
  return import('../../../../base/os/sandbox/sandbox.ts');
}

function withPrograms(scripts) {
  const scratch = createScratch();
  for (const [name, script] of Object.entries(scripts))
    scratch.write(`bin/${name}`, `#!/bin/sh\n${script}\n`, 0o755);
  vi.stubEnv('PATH', scratch.at('bin'));
  return scratch;
}

describe.runIf(process.platform === 'linux')('the probe', () => {
  test.each([
    ['is missing', undefined, 'bwrap is not on PATH'],
    ['is forbidden', 'echo "bwrap: No permissions" >&2; exit 1', 'bwrap: No permissions'],
    ['does nothing', 'exit 0', 'it did not run a program'],
    ['confines nothing', 'shift 3; exec "$@"', 'it let a program out'],
  ])('a bwrap that %s is no sandbox, and Landlock takes its place', async (_, bwrap, reason) => {
    const { link } = withPrograms(bwrap ? { bwrap } : {});
    const { findSandbox, explainNoSandbox } = await load();
    expect(await findSandbox()).toBeUndefined();
    expect(explainNoSandbox()).toEqual({
      reason: expect.stringContaining(reason),
      advice: expect.stringContaining('Install'),
    });
    if (!testsLandlock()) return;
    link('bin/perl', PERL);
    expect((await findSandbox()).name).toBe('landlock');
  });

  test.runIf(testsBubblewrap())('is made once, and again after the sandbox has failed to start', async () => {
    const { at, write } = withPrograms({
      bwrap: `echo >>"$0.runs"; [ ! -e "$0.broken" ] && exec ${BWRAP} "$@"`,
    });
    await (await load()).findSandbox();
    const { findSandbox } = await load();
    const sandbox = await findSandbox();
    expect(readFileSync(at('bin/bwrap.runs'), 'utf8')).toBe('\n');

    write('bin/bwrap.broken');
    const launch = {
      file: '/bin/sh',
      args: ['-c', 'echo >ran'],
      cwd: at('home'),
      env: {},
      timeoutMs: 60_000,
    };
    const ending = await capture(sandbox.wrap(launch, { ...NOTHING, write: [at('home')] }));
    expect([sandbox.failedToStart(ending), existsSync(at('home/ran'))]).toEqual([true, false]);
    expect(await (await load()).findSandbox()).toBeUndefined();
  });

  test.runIf(testsBubblewrap())('is not trusted for another bwrap', async () => {
    const { at, write } = withPrograms({ bwrap: `exec ${BWRAP} "$@"` });
    expect((await (await load()).findSandbox()).name).toBe('bubblewrap');
    rmSync(at('bin/bwrap'));
    write('bin/bwrap', '#!/bin/sh\nshift 3; exec "$@"\n', 0o755);
    expect(await (await load()).findSandbox()).toBeUndefined();
  });
});

test.each([
  ['/usr/share', '/usr/share/file', 'hide'],
  ['/usr/share', '/usr/lib/file', 'read'],
  ['/', '/usr/lib/file', 'read'],
  ['/', '/srv/file', 'hide'],
  ['/usr/sbin', '/usr/sbin/file', 'read'],
])('with HOME at %s, %s gets "%s"', (home, path, access) => {
  createScratch();
  vi.stubEnv('HOME', home);
  expect(accessTo(path, layersOf(NOTHING, {}))).toBe(access);
});

test('a certificate that a variable names is shown only with the network', () => {
  const { at } = createScratch(['home/company.pem']);
  const access = (network) =>
    accessTo(
      at('home/company.pem'),
      layersOf({ ...NOTHING, network }, { NODE_EXTRA_CA_CERTS: at('home/company.pem') }),
    );
  expect([access(true), access(false)]).toEqual(['read', 'hide']);
});

test('hiding a link that leads out does not hide the system', () => {
  const { at, link } = createScratch();
  link('work/out', '/usr');
  expect(accessTo('/usr/bin', layersOf({ ...NOTHING, read: [at('work')], hide: [at('work/out')] }, {}))).toBe(
    'read',
  );
});

test("a machine's secret is whatever not everyone may read", () => {
  const { at } = createScratch([
    'etc/passwd',
    'etc/shadow',
    'etc/ssh/key',
    'etc/ssh/key.pub',
    'etc/private/key',
  ]);
  const modes = {
    passwd: 0o644,
    shadow: 0o640,
    ssh: 0o755,
    'ssh/key': 0o600,
    'ssh/key.pub': 0o644,
    private: 0o710,
  };
  for (const [path, mode] of Object.entries(modes)) chmodSync(at(`etc/${path}`), mode);
  expect(privateEntries(at('etc')).sort()).toEqual(['etc/private', 'etc/shadow', 'etc/ssh/key'].map(at));
});

describe("Seatbelt's profile", () => {
  const ODD = 'work/deep/a") (allow default) ("';

  function profileFor(options) {
    const { at, root } = createScratch([ODD, 'work/.git/config', 'home/Library/Keychains/login']);
    const confinement = {
      read: [at('work/.git')],
      write: [at('work')],
      hide: [at(ODD)],
      network: false,
      ...options,
    };
    const { args } = seatbelt('sandbox-exec', () => [5432]).wrap(
      { file: 'x', args: [], env: {} },
      confinement,
    );
    const [, text] = args;
    expect(text).not.toContain(root);
    expect(text.split('(').length).toBe(text.split(')').length);
    const pathOf = (name) => args.find((arg) => arg.startsWith(`-D${name}=`)).replace(/^.*?=/, '');
    return text.replace(/\(param "(\w+)"\)/g, (_, name) => pathOf(name).replace(`${root}/`, ''));
  }

  test('a command gets nothing by default, and inner paths come after outer ones', () => {
    const profile = profileFor({});
    const places = [
      '(deny default)',
      '(allow file-read* file-write* (subpath work))',
      '(deny file-write* (subpath work/.git))',
      `(deny file-read* file-write* (literal ${ODD}))`,
      '(deny file-write-unlink (literal work/deep))',
      '(deny network-outbound (remote ip "localhost:5432"))',
    ].map((rule) => profile.indexOf(rule));
    expect(places).not.toContain(-1);
    expect(places).toEqual(places.toSorted((a, b) => a - b));
    expect(profile).not.toMatch(/remote ip "\*:\*"|SecurityServer|home/);
  });

  test('a writable folder cannot itself be replaced by a link', () => {
    expect(profileFor({ read: [], hide: [] })).toContain('(deny file-write-unlink (literal work))');
  });

  test('the network comes with names and certificates', () => {
    const profile = profileFor({ network: true });
    expect(profile).toMatch(/remote ip "\*:\*".*mDNSResponder.*trustd/s);
    expect(profile).not.toContain('5432');
  });

  test('a vendor is denied only files, and keeps the Keychain', () => {
    const profile = profileFor({ network: true, services: true });
    expect(profile).toContain('(allow default)\n(deny file-read* file-write*)');
    expect(profile).toContain('(allow file-read* file-write* (subpath home/Library/Keychains))');
    expect(profile).not.toMatch(/^\(deny (?!file-|system-fcntl)/m);
  });
});
