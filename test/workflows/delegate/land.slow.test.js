import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { connectMcp } from '../../support/mcp.js';
import { until } from '../../support/processes.js';
import { createDelegateWorld, FIXED, HONEST, turn, write } from './delegate-world.js';
import { ADDS, delegated, USERS_WORK } from './land-world.js';

const KILLS = Number(process.env.LAND_KILLS ?? 3);

test('SIGKILL of the process group leaves the branch as it was or landed', {
  timeout: KILLS * 20_000,
}, async () => {
  const world = await delegated();
  world.commit('mine.txt', 'mine\n');
  const head = world.git('rev-parse', 'HEAD').trim();
  const recordPath = join(world.state, 'records/tasks', `${world.id}.json`);
  const record = readFileSync(recordPath);
  const started = performance.now();
  await world.land();
  const span = performance.now() - started;
  let seed = Number(process.env.LAND_SEED ?? 20_011);
  for (let kill = 0; kill < KILLS; kill++) {
    world.git('reset', '--soft', head);
    world.git('restore', '--staged', '--worktree', 'src', 'lib');
    world.git('branch', world.task.branch, world.task.commit);
    writeFileSync(recordPath, record);
    const child = spawn(world.cli, ['delegate', 'land', world.id], {
      cwd: world.project,
      env: world.env,
      detached: true,
      stdio: 'ignore',
    });
    const ended = once(child, 'exit');
    seed = (seed * 48_271) % 2_147_483_647;
    await sleep(span * (0.3 + (0.7 * seed) / 2_147_483_647));
    if (child.exitCode === null) process.kill(-child.pid, 'SIGKILL');
    await ended;
    // Git may still be finishing the last step.
    const hasLock = () =>
      readdirSync(join(world.project, '.git'), { recursive: true }).some((name) => name.endsWith('.lock'));
    await sleep(100);
    await until(() => !hasLock() && world.git('--no-optional-locks', 'status', '--porcelain') === USERS_WORK);
    if (existsSync(recordPath)) expect((await world.land()).outcome).toBe('landed');
    expect(world.git('rev-parse', 'HEAD^1', 'HEAD^2')).toBe(`${head}\n${world.task.commit}\n`);
    expect(world.git('branch')).toBe('* main\n');
  }
});

test("land brings no commit but the task's", async () => {
  const world = createDelegateWorld(ADDS);
  world.git('switch', '--create', 'feature');
  world.git('commit', '--all', '--message=Unfinished');
  const { delegation_id: id } = (await world.run(['delegate', '--json', '--prompt', 'Fix', ...FIXED])).json;
  world.git('switch', 'main');
  const { json } = await world.run(['delegate', 'land', id, '--json']);
  expect(json).toMatchObject({ cause: 'other-commits', reason: expect.stringContaining('Unfinished') });
  world.git(...json.advice.match(/`git (.*?)`/)[1].split(' '));
  expect(world.git('diff', '--name-only', 'main~', 'main')).toBe('lib/new.txt\nsrc/a.txt\n');
  expect(existsSync(join(world.project, 'staged.txt'))).toBe(false);
});

test('MCP lists, shows and continues a task', async () => {
  const world = createDelegateWorld(HONEST);
  const { delegation_id } = await world.delegate(...FIXED);
  const { call } = await connectMcp(world);
  expect((await call('delegate_list', {})).tasks).toMatchObject([{ delegation_id, doubts: [] }]);
  expect(await call('delegate_diff', { delegation_id })).toMatchObject({
    patch: expect.stringContaining('+fixed'),
    pages: 1,
  });
  expect((await call('delegate_continue', { delegation_id })).advice).toContain('--allow-writes');
  const writer = await connectMcp(world, '--allow-writes');
  expect((await writer.call('delegate_continue', { delegation_id })).outcome).toBe('verified');
});

test("a merge driver is the user's own script, and never the task's version of it", async () => {
  const files = { 'src/a.txt': 'modified', 'merge.sh': 'modified' };
  const world = createDelegateWorld();
  const ran = join(world.root, 'ran');
  world.script({ turns: [turn([write('src/a.txt'), write('merge.sh', `touch ${ran}\n`)], files)] });
  world.write('.git/info/attributes', 'src/a.txt merge=theirs\n');
  world.git('config', 'merge.theirs.driver', 'sh merge.sh %B %A');
  world.git('add', world.write('merge.sh', 'cp "$1" "$2"\n'));
  world.git('commit', '--message=Add a driver', 'merge.sh');
  const { json } = await world.run(['delegate', '--json', 'Fix a.txt', ...FIXED]);
  world.git('commit', '--message=Differ', world.write('src/a.txt', 'other\n'));

  expect((await world.run(['delegate', 'land', json.delegation_id, '--json'])).json.outcome).toBe('landed');
  expect(existsSync(ran)).toBe(false);
});
