import { readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { attach } from '../../../workflows/jobs/attach.ts';
import { createJobWorld } from '../../support/jobs.js';
import { createWorld } from '../../support/world.js';

const KEY = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`;
const PNG = Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex');
const sent = (world) => JSON.stringify(world.calls());
const shell = (world, line) => world.run(['-c', line, world.cli], { program: '/bin/bash' });

test('copies are typed by content, masked, and named so that no vendor loads them', async () => {
  const world = createWorld();
  const lines = 'a line\r\n'.repeat(20_000);
  const log = [`\ufeff${KEY.slice(0, 9)}\x1b[31m${KEY.slice(9)}\r\n`, [0xff], lines].map((part) =>
    Buffer.from(part),
  );
  const file = [
    world.write('a/AGENTS.md', Buffer.concat(log)),
    world.write('b/AGENTS.md', 'b'),
    world.write('shot.txt', PNG),
  ];
  const { attachments, readFolders } = await attach(
    { file, addDir: [world.bin] },
    {},
    () => world.env.TMPDIR,
  );
  expect(attachments.map(({ path, mediaType }) => `${basename(path)} ${mediaType}`)).toEqual([
    '1-AGENTS.txt text/plain',
    '2-AGENTS.txt text/plain',
    '3-shot.png image/png',
  ]);
  expect(readFileSync(attachments[0].path, 'utf8')).toBe(`[scrubbed]\n\ufffd${lines.replaceAll('\r', '')}`);
  expect(readFileSync(attachments[2].path)).toEqual(PNG);
  expect(readFolders).toEqual([dirname(attachments[0].path), world.bin]);
});

test('what may not be sent is refused before spending', async () => {
  const world = createWorld();
  symlinkSync(world.write('.env', 'A=1'), join(world.project, 'notes.txt'));
  world.write('a.zip', 'PK\x03\x04\0\0');
  world.write('huge.log', Buffer.alloc(11 << 20, 'a'));
  world.write('../home/.config/agy-dispatch/config.yaml', `never_send: [${world.root}/private]`);
  const cases = [
    [['--file', 'notes.txt'], 'used for secrets'],
    [['--file', 'a.zip'], 'neither UTF-8 text'],
    [['--file', 'huge.log'], 'over the limit'],
    [['--file', '/dev/null'], 'device'],
    [['--file', world.write('../private/a.txt', 'a')], 'never_send'],
    [['--file', world.write('../home/.codex/config.toml', 'a')], 'credentials'],
    [['--add-dir', world.home], 'credentials'],
    [['--add-dir', world.bin, '--sandbox', 'workspace-write'], 'might write'],
    [['why'], 'unexpected argument'],
  ];
  for (const [args, reason] of cases) {
    const { json } = await world.run(['--json', '--prompt', 'Why?', ...args]);
    expect(json).toMatchObject({ exit_code: 3, reason: expect.stringContaining(reason) });
  }
  expect((await shell(world, '"$0" ask "Why?" < .env')).stderr).toContain('used for secrets');
  expect(world.calls()).toEqual([]);
});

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
  const read = (name) => readFileSync(join(world.state, 'jobs', id, name), 'utf8');
  const request = (turn) => JSON.parse(read(`turn-${turn}.json`)).task.request;
  expect(request(1).copies).toMatchObject([{ content: 'first [scrubbed]' }]);
  expect(request(2).copies).toBeUndefined();
  expect(request(2).addDir).toEqual([world.bin]);
  expect(
    readdirSync(join(world.state, 'jobs', id), { recursive: true })
      .filter((name) => statSync(join(world.state, 'jobs', id, name)).isFile())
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
