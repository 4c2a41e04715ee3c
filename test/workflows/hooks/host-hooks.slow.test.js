import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createJobWorld } from '../../support/jobs.js';
import { createReviewWorld, QUOTA } from '../review/review-world.js';

const BLOCKING = { google: { findings: [{}] } };
const ON = 'hooks: {review_on_stop: true}\nvendors: {agy: {sign_in: account}}\nreview: {legs: [agy]}';

const configure = (world, text) => world.write(join(world.home, '.config/agy-dispatch/config.yaml'), text);
const hook = (world, name, event, env) =>
  world.run(['hook', name], {
    input: JSON.stringify({ session_id: 'one', cwd: world.project, stop_hook_active: false, ...event }),
    env,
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
