import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createWorld } from '../../support/world.js';

test.each([
  [{ version: '1.1.9' }, 'config-conflict', 0],
  [{ version: '1.1.17' }, 'config-conflict', 0],
  [{ probes: { '--version': { stdout: 'no idea' } } }, 'config-conflict', 0],
  [{ version: '10.0.0' }, 'ok', 1],
])('an agy with %j is %s', async (script, token, runs) => {
  const world = createWorld(script);
  const { json } = await world.run(['--prompt', 'Go', '--json']);
  expect([json.classification, world.calls().length]).toEqual([token, runs]);
});

test('the version is probed once, and again when the binary changes', async () => {
  const world = createWorld({ version: '1.5.13' });
  const version = async () => (await world.run(['--prompt', 'Go', '--json'])).json.vendor_version;
  expect([await version(), await version(), world.probes().length]).toEqual(['1.5.13', '1.5.13', 1]);
  world.script({ version: '1.5.18' });
  appendFileSync(join(world.bin, 'agy'), '\n');
  expect(await version()).toBe('1.5.18');
});
