import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { createWorld } from '../../support/world.js';

test('an extended job outlives its --timeout, and its twin does not', async () => {
  const world = createWorld();
  const gate = join(world.root, 'gate');
  world.script({ turns: [{ steps: [{ awaitFile: gate }, { say: 'Done' }] }] });
  const job = async (...words) => (await world.run(['job', ...words, '--json'])).json;
  const start = async (prompt) => (await job('start', '--prompt', prompt, '--timeout', '8')).job_id;
  const id = await start('Take long');
  expect(await job('extend', id, '200')).toMatchObject({ jobs: [{ job_id: id, extra_s: 200 }] });
  const twin = await start('Take long too');
  expect(await job('extend', id, '100')).toMatchObject({ jobs: [{ extra_s: 300 }] });
  expect(await job('extend', id, '86400')).toMatchObject({ exit_code: 3 });

  expect(await job('wait', twin)).toMatchObject({ jobs: [{ ending: 'timeout' }] });
  await sleep(500);
  writeFileSync(gate, '');
  expect(await job('wait', id)).toMatchObject({ jobs: [{ ending: 'ok' }] });
  expect(await job('extend', id, '1')).toMatchObject({
    exit_code: 3,
    reason: expect.stringContaining('ended'),
  });
});
