import { expect, test } from 'vitest';
import { findMissingGrant } from '../../../../base/boundary/commands/missing-grant.ts';
import { enterWorld } from './scene.js';

function diagnose(output, fields = {}) {
  enterWorld(undefined, { STRIPE_MODE: 'test', NPM_TOKEN: 'made-up', EDITOR: 'vi' });
  const found = findMissingGrant({
    command: 'npm test',
    output,
    cwd: '/clone',
    role: 'verifier',
    variables: {},
    hasNetwork: false,
    settings: [],
    unreachable: (path) => (path === '/data/rows.csv' ? path : undefined),
    ...fields,
  });
  return found && { flag: /`(.*?)`/.exec(found.advice)[1], isSure: found.isSure };
}

test.each([
  ["Error: ENOENT: no such file or directory, open '/data/rows.csv'", '--allow-read /data/rows.csv'],
  ["E   PermissionError: [Errno 13] Permission denied: '/data/rows.csv'", '--allow-read /data/rows.csv'],
  [
    'java.io.FileNotFoundException: /data/rows.csv (No such file or directory)',
    '--allow-read /data/rows.csv',
  ],
  ['open /data/rows.csv: no such file or directory', '--allow-read /data/rows.csv'],
  ["E   KeyError: 'STRIPE_MODE'", '--pass-env STRIPE_MODE'],
  ['Error: Missing required environment variable: STRIPE_MODE', '--pass-env STRIPE_MODE'],
  ['Error: getaddrinfo EAI_AGAIN api.example.com', '--allow-network'],
  ['curl: (6) Could not resolve host: example.com', '--allow-network'],
  ['socket.gaierror: [Errno -3] Temporary failure in name resolution', '--allow-network'],
  ['Error: connect ENETUNREACH 192.0.2.1:443', '--allow-network'],
  ['[ERROR] transfer failed: Unknown host repo.example.com', '--allow-network'],
  ['Error: connect EACCES 192.0.2.1:443', '--allow-network'],
])('%s is sure evidence for %s', (output, flag) => {
  expect(diagnose(output)).toEqual({ flag, isSure: true });
});

test.each([
  "Error: ENOENT: no such file or directory, open '/data/absent.csv'",
  "Error: Cannot find module './feature.js'",
  "warning: unable to access '/data/rows.csv': Permission denied\n1 failed",
  "rm: cannot remove '/data/rows.csv': Permission denied",
  'OTHER_NAME is not set',
  '✓ fails if STRIPE_MODE is not set\n✗ adds two numbers',
  'not ok 3 - reports that STRIPE_MODE is missing',
  '  ✖ retries after ENOTFOUND (3 ms)',
  'FAILED test_env.py::test_mode - AssertionError: STRIPE_MODE is required',
  'Error: getaddrinfo ENOTFOUND example.com\nAssertionError: 1 !== 2',
  '> 12 |   if (!process.env.STRIPE_MODE) throw new Error("missing")\nTypeError: add is not a function',
  'ReferenceError: EDITOR is not defined',
  'Error: connect ECONNREFUSED 127.0.0.1:1',
  'expected status 200, got 401 Unauthorized',
])('an ordinary failure is never sure: %s', (output) => {
  expect(diagnose(output)?.isSure ?? false).toBe(false);
});

test('a download that counts 401 kB is no refusal', () => {
  const settings = [{ name: '.m2/settings.xml', source: '/home/you/.m2/settings.xml', withheld: [] }];
  const output = 'Downloaded: a.jar (403 kB at 401 kB/s)\nBUILD FAILURE';
  expect(diagnose(output, { role: 'setup', command: 'mvn verify', settings })).toBeUndefined();
});

test('a command that has the network is not told to ask for it', () => {
  expect(diagnose('getaddrinfo ENOTFOUND example.invalid', { hasNetwork: true })).toBeUndefined();
});

test.each([
  [[], '--allow-read /home/you/.npmrc'],
  [['NPM_TOKEN'], '--pass-env NPM_TOKEN'],
])("a registry's refusal names what holds its token: %j", (withheld, flag) => {
  const settings = [{ name: '.npmrc', source: '/home/you/.npmrc', withheld }];
  expect(diagnose('npm error code E401', { role: 'setup', settings })).toEqual({ flag, isSure: true });
});
