import { expect, test } from 'vitest';
import { envelope } from '../../support/envelope.js';
import { fakeHost } from '../../support/fake-hosts.js';
import { createDelegateWorld, FIXED, HONEST, write } from './delegate-world.js';

const QUOTA = 'Individual quota reached. Resets in 3h0m0s.';

test.each([
  ['is unavailable', { error: QUOTA }, 'claude'],
  ['is unavailable after an edit', { steps: [write('src/a.txt')], error: QUOTA }, 'agy'],
  ['fails otherwise', { error: 'Your previous response was blocked by content safety filters' }, 'agy'],
])('a fallback starts, or not, when the first worker %s', async (_, first, vendor) => {
  const world = createDelegateWorld(first);
  const claude = fakeHost(world, 'claude', [{ structured: envelope({ 'src/old.txt': 'deleted' }) }]);

  expect(await world.delegate('--fallback', 'claude', '--verify', 'test ! -e src/old.txt')).toMatchObject({
    vendor,
    outcome: vendor === 'agy' ? 'blocked' : 'verified',
  });
  expect(claude.calls()).toHaveLength(vendor === 'agy' ? 0 : 1);
});

test('a background task gives its outcome through the job', async () => {
  const world = createDelegateWorld(HONEST);
  const { job_id } = (
    await world.run(['delegate', '--background', '--json', '--prompt', 'Fix a.txt', ...FIXED])
  ).json;
  await world.run(['job', 'wait', job_id]);

  expect(await world.run(['job', 'result', job_id])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^verified\n/),
  });
});
