import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createJobWorld } from '../../support/jobs.js';
import { createWorld } from '../../support/world.js';

const KEY = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`;
const _PNG = Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex');
const sent = (world) => JSON.stringify(world.calls());
const shell = (world, line) => world.run(['-c', line, world.cli], { program: '/bin/bash' });

test('TEXT takes a slow pipe, masked, and an idle stdin does not hang it', async () => {
  const world = createWorld();
  const [slow, idle, empty] = await Promise.all([
    shell(world, `(sleep 4; echo late ${KEY}) | "$0" ask "Why?" --file <(echo more)`),
    world.run(['call', '--json', 'Idle?'], { input: null }),
    world.run(['ask', '--json', 'Empty?']),
  ]);
  expect([slow.code, idle.code, empty.code]).toEqual([0, 0, 0]);
  expect(sent(world)).toContain('late [scrubbed]');
  expect(idle.json.warnings.map(({ code }) => code)).toContain('stdin-ignored');
  expect(empty.stderr).not.toContain('stdin');
});

test('a job keeps masked copies, which tell it from its twin and are not attached again', async () => {
  const world = createJobWorld();
  const start = async (input) =>
    (await world.run(['job', 'start', 'HOLD', '--json', '--file', '-', '--add-dir', world.bin], { input }))
      .json.job_id;
  const id = await start(`first ${KEY}`);
  expect(await start(`first ${KEY}`)).toBe(id);
  const other = await start('second');
  expect(other).not.toBe(id);
  await world.job('continue', id, '--prompt', 'And?');
  world.release();
  for (const one of [id, other]) expect((await world.finish(one)).code).toBe(0);
  const read = (name) => readFileSync(join(world.state, 'records/jobs', id, name), 'utf8');
  const request = (turn) => JSON.parse(read(`turn-${turn}.json`)).work.request;
  expect(request(1).copies).toMatchObject([{ content: 'first [scrubbed]' }]);
  expect(request(2).copies).toBeUndefined();
  expect(request(2).addDir).toEqual([world.bin]);
  expect(
    readdirSync(join(world.state, 'records/jobs', id), { recursive: true })
      .filter((name) => statSync(join(world.state, 'records/jobs', id, name)).isFile())
      .map(read)
      .join(),
  ).not.toContain(KEY);
});

test('a pipe that begins and never ends is refused at the timeout', async () => {
  const world = createWorld();
  const { child, done } = world.start(['ask', '--json', '--timeout', '1', 'Why?'], { input: null });
  child.stdin.write('the start');
  expect((await done).json).toMatchObject({ exit_code: 3, reason: expect.stringContaining('still open') });
  expect(world.calls()).toEqual([]);
});
