import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { judgeQuota } from '../../../workflows/health/doctor/vendors.ts';
import { createInProcessWorld } from '../../support/in-process-world.js';
import { createWorld } from '../../support/world.js';
import { doctor } from './doctor-world.js';

const MODEL = 'gemini-stand-in-high';
const usage = (...groups) => ({
  stdout: JSON.stringify({
    command: {
      data: {
        groups: groups.map(([name, left]) => ({
          name,
          buckets: [{ window: '5h', remaining_fraction: left }],
        })),
      },
    },
  }),
});
const askedUsage = (world) => world.probes().some(({ argv }) => argv.includes('/usage'));

test('a fresh machine can work, and nothing is spent or written', async () => {
  const world = createWorld();
  expect(await doctor(world)).toMatchObject({
    code: 0,
    'sign-in': { status: 'ok' },
    quota: { status: 'ok', message: expect.stringContaining('80% left') },
    agents: { status: 'note' },
    claude: { status: 'note' },
    setup: { status: 'note', fix: 'agy-dispatch setup' },
  });
  expect([...readdirSync(world.home), ...readdirSync(world.state)]).toEqual([]);
});

test.each([
  ['an old agy', { version: '1.1.0' }, 'agy', 'problem', false],
  ['a rubbish version', { probes: { '--version': { stdout: 'what?' } } }, 'agy', 'problem', false],
  ['a signed-out agy', { signedOut: true }, 'sign-in', 'problem', false],
  [
    'a network fault',
    { probes: { models: { stderr: 'Error: dial tcp: connection refused', exit: 1 } } },
    'network',
    'problem',
    false,
  ],
  ['a hanging listing', { probes: { models: { hang: true } } }, 'models', 'problem', false],
  ['a rubbish listing', { probes: { models: { stdout: '???' } } }, 'models', 'note', false],
  ['rubbish for a quota', { probes: { usage: { stdout: '{"command":7}' } } }, 'quota', 'note', true],
  ['one spent group', { probes: { usage: usage(['A', 0], ['B', 0.5]) } }, 'quota', 'note', true],
  ['no quota left', { probes: { usage: usage(['A', 0]) } }, 'quota', 'problem', true],
])('%s is a finding', async (_, script, check, status, asksUsage) => {
  const world = createInProcessWorld(script);
  const found = await doctor(world, script.probes?.models?.hang ? ['--timeout', '0.5'] : []);
  expect(found).toMatchObject({ code: status === 'problem' ? 1 : 0, [check]: { status } });
  expect(found['sign-in']?.status === 'problem').toBe(check === 'sign-in');
  expect(askedUsage(world)).toBe(asksUsage);
});

test('a missing agy is a problem, shown with its fix', async () => {
  const world = createInProcessWorld();
  rmSync(join(world.bin, 'agy'));
  const { code, stdout } = await world.run(['doctor']);
  expect(code).toBe(1);
  expect(stdout).toMatch(/problem +agy +agy was not found on PATH\n +fix: Install/);
});

test("agy's text is scrubbed, and loses its control characters", async () => {
  const { quota } = await doctor(
    createInProcessWorld({ probes: { usage: usage([`\u001b[2JA\nAI\u0007za${'x'.repeat(30)}`, 1]) } }),
  );
  expect(quota.message).toBe('A [scrubbed]: 100% left (5h).');
});

test.each([[[]], [['--live']]])("nothing is started inside Codex's sandbox: %j", async (args) => {
  const world = createInProcessWorld();
  const found = await doctor(world, args, { env: { CODEX_SANDBOX_NETWORK_DISABLED: '1' } });
  expect(found).toMatchObject({
    code: 1,
    'codex-sandbox': { fix: expect.stringContaining('network_access') },
  });
  expect(world.probes()).toEqual([]);
});

test("--fix restores the agents and the state folder's privacy, but never a backup", async () => {
  const world = createInProcessWorld();
  const backup = world.write(
    join(world.home, '.gemini/antigravity-cli/settings.json.agybak'),
    '{"existed":true,"content":"{}"}',
  );
  await world.run(['--setup-agents']);
  const folder = join(world.home, '.gemini/config/agents');
  const agent = world.write(join(folder, readdirSync(folder)[0]), 'changed');
  chmodSync(world.state, 0o755);
  expect(await doctor(world)).toMatchObject({
    code: 1,
    agents: { status: 'problem' },
    state: { status: 'note' },
  });
  expect(await doctor(world, ['--fix'])).toMatchObject({
    code: 0,
    agents: { status: 'ok' },
    agybak: { status: 'note' },
  });
  expect(readFileSync(agent, 'utf8')).toContain('tools:');
  expect(statSync(world.state).mode & 0o777).toBe(0o700);
  expect([existsSync(backup), existsSync(backup.replace('.agybak', ''))]).toEqual([true, false]);
});

test.each([
  ['workspace', 'problem', 'project/.agents/hooks.json'],
  ['config', 'problem', 'home/.config/agy-dispatch/config.yaml'],
  ['agents', 'problem', 'home/.gemini'],
  ['rules', 'note', 'state/rules.json'],
])('a bad file for %s is a %s', async (check, status, path) => {
  const world = createInProcessWorld();
  world.write(join(world.root, path), '{[');
  expect((await doctor(world))[check]).toMatchObject({ status, fix: expect.any(String) });
});

test.each([
  ['agy', [], {}, 'problem'],
  ['the default model', [], { AGY_DISPATCH_AGY_MODEL: MODEL }, 'problem'],
  ['another model', ['--model', MODEL], {}, 'note'],
])('a remembered wall for %s is reported', async (_, flags, env, status) => {
  const world = createInProcessWorld({
    turns: [{ error: 'Individual quota reached. Resets in 2h.', exit: 1 }],
  });
  const call = await world.run(['--prompt', 'Go', '--json', ...flags], { env });
  expect(call.json.classification).toBe('cli-subscription-cap');

  const { json } = await world.run(['doctor', '--json'], { env });

  expect(json.ok).toBe(status === 'note');
  expect(json.findings.filter(({ check }) => check === 'wall')).toMatchObject([
    { status, message: expect.stringMatching(/are refused.*resets in/) },
  ]);
});

test('an API key is never called a sign-in, since agy lists its models for any key', async () => {
  const world = createInProcessWorld();
  world.write(join(world.home, '.config/agy-dispatch/config.yaml'), 'vendors: {agy: {sign_in: api-key}}');
  const found = await doctor(world, [], { env: { GEMINI_API_KEY: 'bogus' } });
  expect(found['sign-in']).toMatchObject({ status: 'note', message: expect.stringContaining('not prove') });
  expect(found.stdout).not.toContain('is signed in');
});

test.each([
  [0, [0.4], 'ok', 'A: disabled (5h), 40% left (weekly).'],
  [1, [0], 'problem', 'A: disabled (5h), 0% left (weekly).'],
  [1, [], 'note', 'A: disabled (5h).'],
])('a disabled bucket that claims %d gives no figure, beside %j', (claimed, weekly, status, message) => {
  const buckets = [
    { window: '5h', remaining_fraction: claimed, disabled: true },
    ...weekly.map((left) => ({ window: 'weekly', remaining_fraction: left, disabled: false })),
  ];
  const printed = JSON.stringify({ command: { data: { groups: [{ name: 'A', buckets }] } } });
  expect(judgeQuota(printed)).toMatchObject({ status, message });
});

test.each([
  ['echo git version 2.25.1', 'note', 'review, gate and delegate may fail'],
  ['echo git version 2.30.2', 'note', 'filter'],
  ['echo "git version 2.31.0 (Apple Git-1)"', 'ok', '2.31.0'],
  ['exit 127', 'note', 'missing'],
])('a Git that does `%s` is a finding', async (script, status, words) => {
  const world = createInProcessWorld();
  chmodSync(world.write(join(world.bin, 'git'), `#!/bin/sh\n${script}\n`), 0o755);
  expect(await doctor(world)).toMatchObject({
    code: 0,
    git: { status, message: expect.stringContaining(words) },
  });
});

test('with no sandbox, doctor and setup say what to install and how to opt out', async () => {
  const world = createInProcessWorld();
  const fix = expect.stringMatching(/PATH|bubblewrap.*--no-confine/);
  expect(await doctor(world)).toMatchObject({ code: 0, sandbox: { status: 'note', fix } });
  expect((await world.run(['setup', '--dry-run', '--json'])).json.sandbox).toMatchObject({
    name: null,
    advice: fix,
  });
});

test('an opt-out is a note, and with --strict a problem', async () => {
  const world = createInProcessWorld();
  const options = { env: { AGY_DISPATCH_AGY_CONFINE: '0' } };
  expect((await doctor(world)).unconfined).toBeUndefined();
  expect(await doctor(world, [], options)).toMatchObject({ code: 0, unconfined: { status: 'note' } });
  expect(await doctor(world, ['--strict'], options)).toMatchObject({
    code: 1,
    unconfined: { status: 'problem' },
  });
});

test('an account that nobody chose is a problem', async () => {
  const found = await doctor(createInProcessWorld(), [], { env: { AGY_ADC_AUTH: undefined } });
  expect(found).toMatchObject({
    code: 1,
    terms: { status: 'problem', fix: expect.stringContaining('--sign-in') },
  });
});
