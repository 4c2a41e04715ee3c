import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createWorld } from '../../support/world.js';
import { createReviewWorld } from '../review/review-world.js';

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
