import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createJobWorld } from '../../support/jobs.js';
import { createWorld } from '../../support/world.js';
import { createReviewWorld, QUOTA } from '../review/review-world.js';

const SILENT = { code: 0, stdout: '', stderr: '' };
const BLOCKING = { google: { findings: [{}] } };
const ON = 'hooks: {review_on_stop: true}\nvendors: {agy: {sign_in: account}}\nreview: {legs: [agy]}';

const configure = (world, text) => world.write(join(world.home, '.config/agy-dispatch/config.yaml'), text);
const hook = (world, name, event, env) =>
  world.run(['hook', name], {
    input: JSON.stringify({ session_id: 'one', cwd: world.project, stop_hook_active: false, ...event }),
    env,
  });

test('an ended job is told once, in its own repository, and is unread until its result is fetched', async () => {
  const world = createWorld({ turns: [{ steps: [{ say: 'The vendor speaks.' }] }] });
  const id = (await world.run(['job', 'start', '--prompt', 'Hello'])).stdout.trim();
  await world.run(['job', 'wait', id]);

  expect(await hook(world, 'stop', { cwd: world.home })).toMatchObject(SILENT);
  const told = await hook(world, 'stop');
  expect(told).toMatchObject({ code: 2, stderr: expect.stringContaining(`${id} (done)`) });
  expect(told.stderr).not.toContain('speaks');
  expect(await hook(world, 'stop')).toMatchObject(SILENT);
  expect((await hook(world, 'session-start')).stdout).toContain(`1 unread result: ${id}`);
  await world.run(['job', 'result', id]);
  expect(await hook(world, 'session-start')).toMatchObject(SILENT);
});

test('a blocker costs one call, and blocks three times in a row', async () => {
  const world = createReviewWorld(BLOCKING);
  configure(world, ON);
  const again = { stop_hook_active: true };

  for (const outcome of await Promise.all([hook(world, 'stop'), hook(world, 'stop', { session_id: 'two' })]))
    expect(outcome).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('app.js:1: It divides by zero.'),
    });
  const codes = [];
  for (const event of [again, again, again, {}]) codes.push((await hook(world, 'stop', event)).code);
  expect(codes).toEqual([2, 2, 0, 2]);
  expect(world.calls()).toHaveLength(1);

  world.scriptLegs({ google: QUOTA });
  world.write('elsewhere.js', 'export const fix = 1;\n');
  expect((await hook(world, 'stop')).code).toBe(0);
  expect(world.calls()).toHaveLength(2);
});

test('nothing else blocks or makes a call', async () => {
  const world = createReviewWorld(BLOCKING);
  for (const config of ['', 'hooks: [']) {
    configure(world, config);
    expect((await hook(world, 'stop')).code, config).toBe(0);
  }
  configure(world, ON);
  for (const input of ['', '{', '[]']) expect((await world.run(['hook', 'stop'], { input })).code).toBe(0);
  expect((await world.run(['hook', 'stop', '--unknown'])).code).toBe(0);
  expect(await hook(world, 'stop', {}, { AGY_DISPATCH_MARK_1_a: '1' })).toMatchObject(SILENT);
  world.git('clean', '--force');
  expect((await hook(world, 'stop')).code).toBe(0);
  expect(world.calls()).toEqual([]);
});

test('the leader gets ten findings at most, each on one short line and without keys', async () => {
  const key = `ghp_${'aB3x'.repeat(9)}`;
  const body = 'MIIEowIBAAKCAQEA7bq9Zx3Kd8Lw2Vn5Rt1Yc6Hj4Fg0Ps8Ue3Ia7Om2Xk9Qw5Nz';
  const pem = ['-----BEGIN RSA', `PRIVATE KEY-----\n${body}\n${body}\n-----END RSA`, 'PRIVATE KEY-----'].join(
    ' ',
  );
  const findings = Array.from({ length: 12 }, (_, index) => ({
    line: 1 + index * 2,
    summary: `Fault${index} shows ${key}\n${pem}\n${`word${index} `.repeat(100)}`,
  }));
  const world = createReviewWorld({ google: { findings } });
  configure(world, ON);
  const { code, stderr } = await hook(world, 'stop');
  const claims = stderr.split('\n').filter((line) => line.startsWith('  | '));

  expect(code).toBe(2);
  expect(claims).toHaveLength(10);
  expect(Math.max(...claims.map(({ length }) => length))).toBeLessThanOrEqual(504);
  expect(stderr).toContain('lists the rest');
  for (const secret of [key, body]) expect(stderr).not.toContain(secret);
});

test('an inconclusive review lets the leader stop, and is not paid for twice', async () => {
  const world = createReviewWorld({ google: { error: 'something broke' } });
  configure(world, ON);
  expect((await hook(world, 'stop')).code).toBe(0);
  expect((await hook(world, 'stop')).code).toBe(0);
  expect(world.calls()).toHaveLength(1);
});

test("a finding does not block again when its reviewer's call fails and another's counts", async () => {
  const world = createReviewWorld(BLOCKING);
  configure(world, ON.replace('[agy]', '[agy, "agy:claude-stand-in"]'));
  expect((await hook(world, 'stop')).code).toBe(2);
  world.scriptLegs({ google: QUOTA });
  world.write('elsewhere.js', 'export const fix = 1;\n');
  expect(await hook(world, 'stop', { stop_hook_active: true })).toMatchObject({ code: 0 });
});

test('a block that cannot be counted lets the leader stop', async () => {
  const world = createReviewWorld(BLOCKING);
  configure(world, ON);
  world.write(join(world.state, 'records/memos/blocks.one.json'), '{"format": 99}');
  expect((await hook(world, 'stop', { stop_hook_active: true })).code).toBe(0);
});

test('a new session hears of a running job and of an unread drift report', async () => {
  const world = createJobWorld();
  const id = await world.startJob('HOLD');
  for (const folder of ['drift', 'drift/unread'])
    world.write(join(world.state, folder, '20260101T000000Z-1-0123abcd.md'), '');
  const { stdout } = await hook(world, 'session-start');
  world.release();
  await world.finish(id);

  expect(stdout).toContain(`1 active job: ${id}`);
  expect(stdout).toContain('agy-dispatch drift --read');
});
