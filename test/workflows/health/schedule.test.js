import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CRONTAB, worldWith } from './schedule-world.js';

test('without a user manager cron gets one line that runs, and other lines stay', async () => {
  const world = worldWith({ systemctl: 'exit 1', crontab: CRONTAB });
  const others = 'MAILTO=me\n\n0 1 * * * backup\n';
  await world.drift('--schedule');
  world.write(join(world.env.TMPDIR, 'tab'), others + world.read('tab'));
  const { units } = await world.drift('--schedule');
  expect(world.read('tab')).toBe(others + units[1].text);
  const [command] = units[1].text.replace(/^(\S+ ){5}/, '').split(/(?<!\\)%/);
  expect(await world.expectToRun(['/bin/sh', '-c', command.replaceAll('\\%', '%')])).toBe(0);
  await world.drift('--unschedule');
  expect(world.read('tab')).toBe(others);
});
