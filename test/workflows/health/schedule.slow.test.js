import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { which } from '../../../base/os/processes/programs.ts';
import { RECORD, worldWith } from './schedule-world.js';

test('systemd gets one timer whose command runs, and loses it again', async () => {
  const world = worldWith({ systemctl: RECORD });
  const { units } = await world.drift('--schedule', '--deep');
  expect(world.read('log')).toContain('--user enable --now agy-dispatch-drift.timer');
  const service = readFileSync(units[0].path, 'utf8');
  expect(service).toContain('SuccessExitStatus=1 2');
  const words = (key) =>
    [
      ...service
        .match(new RegExp(`^${key}=.*`, 'gm'))
        .join()
        .matchAll(/"((?:\\.|[^"\\])*)"/g),
    ].map(([, word]) =>
      word.replace(/\\(.)/g, '$1').replace(/%(.)/g, (_, next) => (next === '%' ? '%' : 'specifier')),
    );
  const args = words('ExecStart').map((word) =>
    word.replace(/\$(.)/g, (_, next) => (next === '$' ? '$' : '')),
  );
  expect(args.slice(-3)).toEqual(['drift', '--update', '--deep']);
  const env = Object.fromEntries(words('Environment').map((word) => word.split(/=(.*)/)));
  expect(await world.expectToRun(['/bin/sh', ...args], env)).toBe(1);
  expect((await world.drift('--unschedule')).removed).toEqual(units.map(({ path }) => path));
  expect(await world.drift('--unschedule')).toMatchObject({ exit_code: 0, removed: [] });
});

test.skipIf(!which('systemd-analyze'))('a dry run writes nothing, and prints units that verify', async () => {
  const world = worldWith({ systemctl: 'exit 1' });
  const { units } = await world.drift('--schedule', '--dry-run');
  expect(readdirSync(world.home)).toEqual([]);
  const files = units.map(({ path, text }) => world.write(path.split('/').at(-1), text));
  const { status, stderr } = spawnSync('systemd-analyze', ['verify', ...files], { encoding: 'utf8' });
  expect(stderr).not.toContain('agy-dispatch-drift');
  expect(status).toBe(0);
});

test('launchd gets a plist whose command runs', async () => {
  const world = worldWith({ launchctl: RECORD });
  const [{ path, text }] = (await world.drift('--schedule')).units;
  expect(world.read('log')).toMatch(/^bootout .*\nbootstrap gui\//);
  const decode = (xml) => xml.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&');
  const command = [...text.matchAll(/^ +<string>([^<]*)<\/string>/gm)].map(([, word]) => decode(word));
  const env = [...text.matchAll(/<key>([A-Z_]+)<\/key><string>([^<]*)/g)].map(([, k, v]) => [k, decode(v)]);
  expect(await world.expectToRun(command, Object.fromEntries(env))).toBe(0);
  expect((await world.drift('--unschedule')).removed).toEqual([path]);
});

test.each([
  ['no scheduler', {}],
  ['a crontab that cannot be read', { crontab: `[ "$1" = - ] && ${RECORD}; echo denied >&2; exit 1` }],
])('%s is a usage error that leaves no schedule', async (_, programs) => {
  const world = worldWith(programs);
  expect((await world.drift('--schedule')).exit_code).toBe(3);
  expect(existsSync(join(world.env.TMPDIR, 'log'))).toBe(false);
  expect((await world.drift('--unschedule', '--dry-run')).was_scheduled).toBe(false);
});
