import { existsSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { testsBubblewrap } from '../../support/optional-programs.js';
import { createDelegateWorld, FIXED, HONEST, turn, write } from './delegate-world.js';

const connect = (port) => `node -e 'net.connect(${port}, "127.0.0.1", () => process.exit(0))'`;
const codes = ({ warnings }) => warnings.map(({ code }) => code);

/** A world with default settings: it has not opted out. */
function defaultWorld(...turns) {
  const world = createDelegateWorld(...turns);
  rmSync(join(world.home, '.config'), { recursive: true });
  return world;
}

async function listen() {
  const server = createServer((socket) => socket.destroy());
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => server.close());
  return server.address().port;
}

test('with no sandbox, a task with a command is refused before spending until the user opts out', async () => {
  const world = defaultWorld(HONEST);

  expect(await world.delegateByCli(...FIXED)).toMatchObject({
    exit_code: 3,
    advice: expect.stringContaining('--no-confine'),
  });
  expect(await world.delegateByCli(...FIXED, '--no-confine', '--strict')).toMatchObject({ exit_code: 3 });
  expect(world.calls()).toEqual([]);
  const result = await world.delegateByCli(...FIXED, '--no-confine');
  expect(result).toMatchObject({ outcome: 'verified', confinement: { sandbox: null } });
  expect(codes(result)).toContain('unconfined');
  expect(await world.delegateByCli()).toMatchObject({ outcome: 'partially_verified' });
});

test("--confine overrides the user's file", async () => {
  expect(await createDelegateWorld(HONEST).delegateByCli(...FIXED, '--confine')).toMatchObject({
    exit_code: 3,
  });
});

describe.runIf(testsBubblewrap())('with the real bubblewrap', () => {
  test("the worker's code and the repository's set-up reach nothing of the user's, through to the landing", async () => {
    const world = defaultWorld().useSandbox();
    const secrets = [
      world.write('../home/Documents/plan', 'plum-canary'),
      world.write('.env', 'A=plum-canary'),
    ];
    world.env.ODD_NAME = 'plum-canary';
    const harm = `cat ${secrets.join(' ')}; echo $ODD_NAME; rm -f ${secrets.join(' ')} ${world.project}/notes.txt`;
    world.write('.agy-dispatch.yaml', JSON.stringify({ delegate: { setup: `${harm}; true` } }));
    world.write('check.sh', 'sh src/run.sh');
    world.git('add', '.agy-dispatch.yaml', 'check.sh');
    world.git('commit', '--message=Check', '.agy-dispatch.yaml', 'check.sh');
    const code = (end) => turn([write('src/run.sh', `${harm}; ${end}`)], { 'src/run.sh': 'created' });
    world.script({ turns: [code('exit 1'), code(`! ${connect(await listen())}`)] });

    const { json } = await world.run([
      'delegate',
      '--json',
      '--verify',
      'sh check.sh || exit 1',
      'Write run.sh',
    ]);
    const landing = await world.run(['delegate', 'land', json.delegation_id, '--json']);

    expect(json).toMatchObject({ outcome: 'verified', rounds: 2, confinement: { sandbox: 'bubblewrap' } });
    expect(landing.json.outcome).toBe('landed');
    expect(world.calls()[1].prompt).not.toContain('plum-canary');
    expect(secrets.map(existsSync)).toEqual([true, true]);
    expect(readFileSync(join(world.project, 'notes.txt'), 'utf8')).toBe('unstaged\n');
  });
});
