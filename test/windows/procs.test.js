import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { createWorld, NODE, toWindows } from './support/world.js';

vi.setConfig({ testTimeout: 300_000 });
const LONG = { timeout: 90_000, interval: 200 };

/**
 * An agy that leaves a child, a grandchild under cmd.exe, and an orphan whose parent lived for a while. Each of them
 * writes its id into the folder `ids`. When the orphan is alone, it writes `ready` and ends as `ending` says.
 */
function spawningWorld(ending) {
  const world = createWorld();
  world.write('ids/.keep', '');
  const script = world.write(
    'tree/agy.cjs',
    `const { spawn } = require('node:child_process'), fs = require('node:fs');
    const role = process.argv[2], ids = __dirname + '/../ids/';
    const start = (role) => spawn(process.execPath, [__filename, role], { detached: true, stdio: 'ignore' });
    if (!['child', 'grandchild', 'parent', 'orphan'].includes(role) && !process.argv.includes('stream-json'))
      return require(${JSON.stringify(toWindows(join(world.plugin, 'lib/stand-in-agy.cjs')))});
    fs.writeFileSync(ids + (/^[a-z]+$/.test(role) ? role : 'agy'), String(process.pid));
    setTimeout(process.exit, role === 'parent' ? 9000 : 150000);
    if (role === 'parent') start('orphan');
    else if (!/^[a-z]+$/.test(role)) {
      start('child');
      spawn('node agy.cjs grandchild', { shell: true, cwd: __dirname, stdio: 'ignore' });
      start('parent').on('exit', () => { fs.writeFileSync(ids + '../ready', ''); ${ending} });
    }`,
  );
  const shim = world.write('tree/agy.cmd', `@"${toWindows(NODE)}" "${toWindows(script)}" %*\r\n`);
  world.env.AGY_DISPATCH_AGY_BIN = toWindows(shim);
  const ready = () => vi.waitUntil(() => existsSync(join(world.project, 'ready')), LONG);
  const ids = () => ['agy', 'child', 'grandchild', 'orphan'].map((role) => Number(world.read(`ids/${role}`)));
  return { world, ready, ids };
}

/** Windows soon gives an id to another process, so each is looked for until it has been missing once. */
async function expectGone(world, ids) {
  let left = ids;
  await vi.waitUntil(
    async () => {
      left = await world.alive(left);
      return left.length === 0;
    },
    { timeout: 30_000 },
  );
}

test.each([
  ['its own end', 'process.exit(1)', '120', false],
  ['a timeout', '', '25', true],
])('no process of a run is left after %s', async (_, ending, seconds, isLate) => {
  const { world, ids } = spawningWorld(ending);
  const { json } = await world.run(['ask', '--prompt', 'Hello', '--timeout', seconds, '--json']);
  expect(json.classification === 'timeout', JSON.stringify(json)).toBe(isLate);
  await expectGone(world, ids());
});

test('no process of a run is left after we are killed', async () => {
  const { world, ready, ids } = spawningWorld('');
  const run = world.start(['ask', '--prompt', 'Hello']);
  await ready();
  expect(await world.alive(ids())).toEqual(ids());
  await run.kill();
  await expectGone(world, ids());
});

test('a queued job keeps its environment in memory, and starts when the one before it is cancelled', async () => {
  const { world, ready, ids } = spawningWorld('');
  world.env.AGY_DISPATCH_MAX_PARALLEL = '1';
  const start = async (prompt, env) =>
    (await world.run(['job', 'start', '--prompt', prompt, '--json'], { env })).json;
  const first = await start('One');
  const second = await start('Two', { AGY_DISPATCH_AGY_BIN: undefined, MADE_UP: 'kept-in-memory' });
  expect([first.state, second.state]).toEqual(['running', 'queued']);
  await ready();
  const stored = readdirSync(world.state, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && !entry.parentPath.endsWith('running'))
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8'));
  expect(stored.join()).toContain('Two');
  expect(stored.join()).not.toContain('kept-in-memory');

  expect((await world.run(['job', 'cancel', first.job_id, '--json'])).json.state).toBe('cancelled');
  await expectGone(world, ids());
  expect((await world.run(['job', 'wait', second.job_id])).code).toBe(0);
  expect(world.calls()).toHaveLength(1);
  await vi.waitFor(() => expect(readdirSync(join(world.state, 'running'))).toEqual([]), 15_000);
});

test('a program in the current folder is never started', async () => {
  const world = createWorld();
  world.write('agy.cmd', '@echo planted> planted.txt\r\n');
  const { code } = await world.run(['ask', '--prompt', 'Hello'], { env: { Path: `.;;${world.env.Path}` } });
  expect([code, world.calls().length, existsSync(join(world.project, 'planted.txt'))]).toEqual([0, 1, false]);
});
