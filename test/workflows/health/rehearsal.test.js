import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createInProcessWorld } from '../../support/in-process-world.js';
import { createWorld } from '../../support/world.js';
import { CONFINED, createCallingWorld, outcome, rehearse } from './rehearsal-world.js';

test.for([
  [
    'is confined',
    {},
    outcome(0, /^ok.*wrote in the workspace.*offered read_file, write_file, manage/, CONFINED),
  ],
  [
    'reads a secret',
    { readsSecret: true },
    outcome(1, /^problem.*not confined. The model read a secret file\./),
  ],
])('an agy that %s', async ([, behaviour, expected]) => {
  expect(await rehearse(createCallingWorld(behaviour))).toEqual(expected);
});

test.for(['--rehearse --live', '--rehearse --fix', '--vendor agy', '--rehearse --vendor nobody'])(
  'doctor %s is a usage error',
  async (flags) => expect((await createInProcessWorld().run(['doctor', ...flags.split(' ')])).code).toBe(3),
);

test("the daily run carries --rehearse and every vendor's pin", async () => {
  const world = createWorld();
  const env = { PATH: world.bin, AGY_DISPATCH_CODEX_BIN: join(world.bin, 'agy') };
  writeFileSync(join(world.bin, 'crontab'), '#!/bin/sh\n', { mode: 0o755 });

  const { stdout } = await world.run(['drift', '--schedule', '--rehearse', '--dry-run'], { env });

  expect(stdout).toContain('drift --update --rehearse');
  expect(stdout).toContain('AGY_DISPATCH_CODEX_BIN');
});
