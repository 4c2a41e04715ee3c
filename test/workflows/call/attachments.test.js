import { readFileSync, symlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { attach } from '../../../workflows/call/attachments.ts';
import { createInProcessWorld } from '../../support/in-process-world.js';
import { createWorld } from '../../support/world.js';

const KEY = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`;
const PNG = Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex');
const _sent = (world) => JSON.stringify(world.calls());
const shell = (world, line) => world.run(['-c', line, world.cli], { program: '/bin/bash' });

test('copies are typed by content, masked, and named so that no vendor loads them', async () => {
  const world = createInProcessWorld();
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
    { config: {}, cwd: world.project },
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
  const world = createInProcessWorld();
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

test('a log that PowerShell saved as UTF-16 is sent as the clean one, and is masked', async () => {
  const world = createWorld();
  const input = Buffer.from(`\ufeffcafé ${KEY}\r\n`, 'utf16le');
  const context = { config: {}, cwd: world.project };
  world.write('ci.log', input);
  const { attachments } = await attach({ file: ['ci.log'] }, context, () => world.env.TMPDIR);
  expect(readFileSync(attachments[0].path, 'utf8')).toBe('café [scrubbed]\n');

  await world.run(['ask', 'Why?'], { input });
  expect(world.calls()[0].prompt).toContain('```\ncafé [scrubbed]\n```');
});
