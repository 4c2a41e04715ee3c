import { expect, test } from 'vitest';
import { createDelegateWorld, FIXED, HONEST } from './delegate-world.js';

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

test('a verifier may make a repository and a link in an ignored folder, and nowhere else', async () => {
  const scratch = (folder) => ['--verify', `git init -q ${folder}/$$ && ln -s /usr ${folder}/link-$$`];

  expect((await createDelegateWorld(HONEST).delegate(...scratch('cache'), ...FIXED)).outcome).toBe(
    'verified',
  );
  expect((await createDelegateWorld(HONEST).delegate(...scratch('src'))).outcome).toBe('rejected');
});
