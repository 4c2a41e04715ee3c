import { expect, test } from 'vitest';
import { createDelegateWorld, HONEST } from './delegate-world.js';

test('a verifier gets no credentials, and no more than the timeout', async () => {
  const world = createDelegateWorld(HONEST);
  Object.assign(world.env, {
    GITHUB_TOKEN: 't',
    SSH_AUTH_SOCK: 's',
    DATABASE_URL: 'postgres://me:pw@db/x',
    COLOUR: 'teal',
  });
  const verifiers = [
    '--verify',
    '[ "$COLOUR$GITHUB_TOKEN$SSH_AUTH_SOCK$DATABASE_URL" = teal ]',
    '--verify',
    '! grep -q fixed src/a.txt || sleep 100',
  ];

  expect((await world.delegate(...verifiers, '--timeout', '8', '--rounds', '1')).checks).toMatchObject([
    { passed: true },
    { timed_out: true },
  ]);
});
