import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { envelope } from '../../../support/envelope.js';
import { createWorld } from '../../../support/world.js';

const verify = (...commands) => commands.flatMap((command) => ['--verify', command]);
const isRunning = (command) =>
  spawnSync('ps', ['-eo', 'args='], { encoding: 'utf8' }).stdout.split('\n').includes(command);
const newSleep = () => `sleep 120.${String(Math.random()).slice(2, 9)}`;

/** A checkout with uncommitted work, and ignored files that the report need not mention. */
function createGateWorld(sandbox) {
  const world = createWorld();
  if (sandbox) world.useSandbox(sandbox);
  world.initRepo({ 'src/a.txt': 'text\n', 'test/key.pem': 'made up\n', '.gitignore': '.env\n' });
  world.write('src/a.txt', 'uncommitted\n');
  for (const name of ['.env', 'test/.env']) world.write(name, 'WORD=plum-ostrich\n');
  const report = world.write('../envelope.json', JSON.stringify(envelope({ 'src/a.txt': 'modified' })));
  const base = world.git('rev-parse', 'HEAD').trim();
  const words = ['gate', '--envelope', report, '--repo', world.project, '--base', base, '--allow', '*.env'];
  const start = (flags, options) => world.start([...words, ...flags], options);
  return { world, start, gate: (flags, options) => start(['--json', ...flags], options).done };
}

test('with no sandbox, the gate runs no verifier until the user opts out, and --strict rules that out', async () => {
  const { world, gate } = createGateWorld();
  const flags = verify('touch ../ran');

  expect((await gate(flags)).json).toMatchObject({
    exit_code: 64,
    advice: expect.stringContaining('--no-confine'),
  });
  expect((await gate([...flags, '--no-confine', '--strict'])).code).toBe(64);
  world.write('../home/.config/agy-dispatch/config.yaml', 'delegate: { confine: false }');
  expect((await gate([...flags, '--confine'])).code).toBe(64);
  expect(existsSync(join(world.root, 'ran'))).toBe(false);
  expect((await gate(flags)).json).toMatchObject({
    exit_code: 0,
    confinement: { sandbox: null },
    warnings: [{ code: 'unconfined' }],
  });
});

test("with no sandbox, verifiers have the caller's folder and streams, and what one starts is there for the next", async () => {
  const { world, start } = createGateWorld();
  const sleep = newSleep();
  const flags = verify(`${sleep} & echo $! > $TMPDIR/pid`, 'kill -0 $(cat $TMPDIR/pid) && pwd && cat');
  const { code, stdout } = await start(['--no-confine', ...flags], { cwd: world.home, input: 'typed\n' })
    .done;

  expect(stdout).toContain(`${world.home}\ntyped\n`);
  expect([code, isRunning(sleep)]).toEqual([0, false]);
});
