import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { until } from '../../support/processes.js';
import { createDelegateWorld, FIXED, landIn, turn, write } from './delegate-world.js';

const ADDS = turn([write('src/a.txt'), write('lib/new.txt')], {
  'src/a.txt': 'modified',
  'lib/new.txt': 'created',
});
const USERS_WORK = ' M notes.txt\nA  staged.txt\n';

async function delegated(flags = FIXED) {
  const world = createDelegateWorld(ADDS);
  const task = await world.delegate(...flags);
  const id = task.delegation_id;
  const state = () => [world.git('rev-parse', 'HEAD'), world.git('status', '--porcelain', '--ignored')];
  const land = (...more) => landIn(world, id, ...more);
  const path = join(world.state, 'records/tasks', `${id}.json`);
  return Object.assign(world, {
    task,
    id,
    land,
    async refuses(cause, ...more) {
      const before = state();
      const result = await land(...more);
      expect(result).toMatchObject({ cause });
      expect(state()).toEqual(before);
      return result;
    },
    commit(name, content) {
      world.git('add', world.write(name, content));
      world.git('commit', '--message=Mine', name);
    },
    editRecord(edit) {
      const record = JSON.parse(readFileSync(path, 'utf8'));
      edit(record);
      writeFileSync(path, JSON.stringify(record));
    },
  });
}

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
