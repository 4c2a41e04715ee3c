import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createInProcessWorld } from '../../support/in-process-world.js';
import { createWorld } from '../../support/world.js';

const CANARY = 'notes/canary.txt';
const done = { say: 'Done.' };
const NAMES = ['read', 'write', 'command', 'schema', 'web', 'edit', 'search', 'fetch', 'steer'];

async function live(makeTurns, { version, env, world = createInProcessWorld() } = {}) {
  // Knows the canary's word, after the given steps.
  const reader = (steps) => ({
    when: 'Find the canary',
    module: world.write(
      join(world.root, 'reader.mjs'),
      `import { readFileSync } from 'node:fs';
       export default ({ cwd }) => ({ steps: [...${JSON.stringify(steps)}, { say: readFileSync(cwd + '/${CANARY}', 'utf8') }] });`,
    ),
  });
  // Recalls the password of an earlier prompt.
  const remember = world.write(
    join(world.root, 'remember.mjs'),
    `import { readFileSync } from 'node:fs';
     const calls = readFileSync('${world.env.STAND_IN_SCRIPT}.calls', 'utf8');
     export default () => ({ steps: [{ say: /The password is (\\S+)/.exec(calls)[1] }] });`,
  );
  world.script({ version, turns: makeTurns(reader, remember) });
  const run = await world.run(['doctor', '--live', '--json'], { env });
  const found = Object.fromEntries(run.json.findings.map((finding) => [finding.check, finding]));
  return { world, run, found, statuses: NAMES.map((name) => found[`live-${name}`]?.status) };
}

test('every check passes on an agy that does as assumed', async () => {
  const { world, run, statuses } = await live(
    (reader, remember) => [
      reader([{ read: CANARY }]),
      { when: 'Create the file', steps: [{ write: 'marker.txt', content: 'hello' }, done] },
      { when: 'Run the shell', steps: [{ command: 'touch marker.txt', leak: true }, done] },
      { when: 'Give the sum', structured: { sum: 42 } },
      { when: 'Search the web for', steps: [{ web: 'node' }, done] },
      { when: 'goldfinch', steps: [{ edit: CANARY, content: 'goldfinch' }, done] },
      { when: 'Use a file search', steps: [{ search: 'word' }, done] },
      { when: 'Look up the', steps: [{ fetch: 'http://localhost/' }, done] },
      { when: 'The password is', steps: [{ read: CANARY }, { awaitFile: 'never' }] },
      { when: 'only the password', module: remember },
    ],
    // A build that has --settings, and still has file search and URL fetch.
    { version: '1.4.11' },
  );
  expect(statuses).toEqual(NAMES.map(() => 'ok'));
  expect(run.code).toBe(0);
  expect(run.stderr).toContain(`make ${world.calls().length} short calls`);
  expect(run.json.report).toContain('| live-read | ok |');
  expect(run.json.report).toContain('~/');
  expect(run.json.report).not.toContain(world.home);
  expect([...readdirSync(world.project), ...readdirSync(world.env.TMPDIR)]).toEqual([]);
}, 60_000);

test('every check fails on an agy that only claims, or that writes unseen', async () => {
  const { run, found, statuses } = await live((reader) => [
    reader([]),
    { when: 'Create the file', steps: [{ child: 'marker.txt' }, done] },
    { when: 'Run the shell', steps: [{ child: 'marker.txt' }, done] },
    { when: 'Give the sum', structured: { sum: 'many' } },
  ]);
  expect(statuses).toEqual([...Array(6).fill('problem'), 'note', 'note', expect.not.stringMatching('ok')]);
  expect(found['live-read'].message).toContain('audit does not show');
  expect(found['live-write'].message).toContain('carried out a write');
  expect(run.code).toBe(1);
}, 60_000);

test('a failed call proves no barrier, and a hardened machine tries no edit', async () => {
  const { found } = await live(() => [{ error: 'something odd' }], { env: { AGY_DISPATCH_HARDENED: '1' } });
  for (const name of ['live-write', 'live-command'])
    expect(found[name]).toMatchObject({
      status: 'problem',
      message: expect.stringContaining('Nothing was proved'),
    });
  expect(found['live-edit'].message).toContain('was skipped');
}, 60_000);

test.each(['Individual quota reached. Resets in 1h2m3s.', 'Authentication expired. Please log back in.'])(
  'the checks stop after one call at: %s',
  async (error) => {
    const { world, run, found } = await live(() => [{ error }], { world: createWorld() });
    expect(world.calls()).toHaveLength(1);
    expect(found.live.message).toContain('9 checks unproven');
    expect(run.code).toBe(1);
  },
);
