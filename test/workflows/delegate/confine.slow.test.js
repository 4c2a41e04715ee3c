import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { testsBubblewrap, testsLandlock } from '../../support/optional-programs.js';
import { until } from '../../support/processes.js';
import { createDelegateWorld, delegateIn, FIXED, HONEST } from './delegate-world.js';

const connect = (port) => `node -e 'net.connect(${port}, "127.0.0.1", () => process.exit(0))'`;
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

describe.runIf(testsBubblewrap())('with the real bubblewrap', () => {
  test('a verifier that lacks a grant on the base is refused before spending, and the advised grant works', async () => {
    const world = defaultWorld(HONEST).useSandbox();
    const data = world.write('../home/data/table.csv', '1\n');
    const flags = ['--verify', `cat ${data}`, ...FIXED];

    expect(await world.delegateByCli(...flags)).toMatchObject({
      exit_code: 3,
      advice: expect.stringContaining('--allow-read'),
    });
    expect(world.calls()).toEqual([]);
    const service = ['--allow-network', '--verify', connect(await listen())];
    const { outcome, delegation_id } = await world.delegateByCli(
      ...flags,
      '--allow-read',
      '../home/data',
      ...service,
    );
    expect(outcome).toBe('verified');
    expect((await world.run(['delegate', 'land', delegation_id], { cwd: world.root })).code).toBe(0);
  });

  test.each(['timeout', 'SIGKILL'])('a %s leaves nothing running', async (how) => {
    const world = defaultWorld(HONEST).useSandbox();
    const sleep = `sleep 60.${process.pid}`;
    const isRunning = () =>
      spawnSync('ps', ['-eo', 'args='], { encoding: 'utf8' }).stdout.split('\n').includes(sleep);
    const flags = [
      '--verify',
      `grep fixed src/a.txt || { env -i setsid ${sleep} & wait; }`,
      '--timeout',
      '3',
    ];
    const { child, done } = world.start(['delegate', '--prompt', 'Fix', ...flags]);
    await until(isRunning);
    if (how === 'SIGKILL') child.kill(how);
    await done;
    expect(await until(() => !isRunning(), 10_000)).toBe(true);
  });
});

test.runIf(testsLandlock())(
  'under Landlock, no command finds a tracked secret, and the commit keeps it',
  async () => {
    const world = defaultWorld(HONEST).useSandbox('landlock');
    world.git('add', '--force', world.write('.env', 'WORD=plum-ostrich\n'));
    world.git('commit', '--message=Settings');

    const json = await delegateIn(
      world,
      'Fix it.',
      '--setup',
      '! cat .env',
      '--verify',
      '! cat .env',
      ...FIXED,
    );

    expect(json, JSON.stringify(json)).toMatchObject({ exit_code: 0, confinement: { sandbox: 'landlock' } });
    expect(world.git('show', `${json.commit}:.env`)).toBe('WORD=plum-ostrich\n');
  },
);
