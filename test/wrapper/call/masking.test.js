import { expect, test } from 'vitest';
import { createInbox, steeredCall } from '../../support/steering.js';
import { createWorld } from '../../support/world.js';
import { createReviewWorld } from '../../workflows/review/review-world.js';

const KEY = `ghp_${'aB3dE6gH9'.repeat(4)}`;
const sent = (world) => JSON.stringify(world.calls());

function withDotEnv(world) {
  world.write('.git/info/exclude', '.env\n');
  world.write('.env', 'WIDGET=pear-ibis-canary\nNODE_ENV=development\n');
  world.env.SHOP_TOKEN = 'fig-heron-canary';
  return world;
}

test('a prompt, piped input and search hits lose the values of variables and of .env', async () => {
  const world = createWorld({ turns: [{ steps: [{ say: '@@search started' }] }, {}] });
  world.initRepo({ 'notes.txt': 'started with pear-ibis-canary\n' });
  withDotEnv(world);
  const input = 'development: connected with pear-ibis-canary\npassword: plum ostrich canary\n';

  const { json } = await world.run(['ask', '--json', 'Why is fig-heron-canary refused?'], { input });

  expect(json.warnings.map(({ code }) => code)).toContain('secret-masked');
  for (const text of [
    'Why is [scrubbed] refused?',
    'development: connected with [scrubbed]',
    'started with [scrubbed]',
  ])
    expect(sent(world)).toContain(text);
  expect(sent(world).replaceAll('"SHOP_TOKEN":"fig-heron-canary"', '')).not.toContain('canary');
});

test('a steering message is masked', async () => {
  const world = createWorld({ turns: [{ steps: [{ read: 'a.txt' }, { awaitFile: 'never' }] }, {}] });
  world.initRepo({ 'a.txt': 'a' });
  const inbox = createInbox();
  const onFact = ({ step }) =>
    step?.kind === 'read' && step.state !== 'active' && inbox.say('Try pear-ibis-canary.');
  await steeredCall(withDotEnv(world), {}, { inbox, onFact });
  expect(sent(world)).toContain('Try [scrubbed].');
});

test('a review masks a match by name and passes, but a key or a secret file blocks it', async () => {
  const world = withDotEnv(createReviewWorld());
  world.write(
    'compose.yaml',
    'password: plum ostrich canary\nPOSTGRES_PASSWORD: postgres\ndb_pass: Tr0ub4dor&3\n',
  );
  world.write('use.js', 'connect("pear-ibis-canary", "postgres://app:hunter22@db/app");\n');
  world.write('.env.test', 'DEBUG=true\n');

  expect((await world.review('--focus', 'Is pear-ibis-canary safe?')).verdict).toBe('pass');
  expect((await world.review('check')).verdict).toBe('pass');
  expect(sent(world)).toContain('+password: [scrubbed]');
  expect(sent(world)).not.toMatch(/ostrich|ibis|hunter22|Tr0ub/);

  world.write('key.yaml', `token: ${KEY}\n`);
  world.write('secrets.yaml', 'password: lime wren thimble\n');
  const { verdict, findings } = await world.review();
  expect([verdict, findings.map(({ file }) => file).sort()]).toEqual([
    'blocked',
    ['key.yaml', 'secrets.yaml'],
  ]);
  expect((await world.run(['review', '--facts', '.env'])).code).toBe(3);
});
