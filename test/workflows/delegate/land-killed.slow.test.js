import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, readFileSync, rmSync, watch } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { delegated, lines, onOwnWork } from './land-world.js';

const KILLS = Number(process.env.LAND_KILLS ?? 4);
const MANY = Array.from({ length: 12 }, (_, at) => `made/${at}.txt`);

test.each([
  ['commit', () => delegated()],
  ['edits', () => onOwnWork(MANY)],
])(
  'SIGKILL of a landing as %s loses nothing, and the next one finishes it',
  {
    timeout: 30_000 + KILLS * 20_000,
  },
  async (way, prepare) => {
    const world = await prepare();
    world.write('untracked.txt', 'untracked\n');
    const records = join(world.state, 'records/tasks');
    const folders = [world.project, records].map((folder, at) => [folder, join(world.root, `copy-${at}`)]);
    for (const [folder, copy] of folders) cpSync(folder, copy, { recursive: true });
    const read = (name) => readFileSync(join(world.project, name), 'utf8');
    const usersWork = () => [
      ...['notes.txt', 'staged.txt', 'untracked.txt'].map(read),
      world.git('show', ':staged.txt'),
    ];
    const state = () => [
      world.git('log', '--format=%T %s'),
      world.git('status', '--porcelain', '--ignored', '--untracked-files=all'),
      world.git('diff'),
      world.git('for-each-ref', '--format=%(refname)', 'refs/heads'),
    ];
    const start = () =>
      spawn(world.cli, ['delegate', 'land', world.id], {
        cwd: world.project,
        env: world.env,
        detached: true,
        stdio: 'ignore',
      });

    const before = usersWork();
    const started = performance.now();
    expect(await once(start(), 'exit')).toEqual([0, null]);
    const span = performance.now() - started;
    const landed = state();

    let seed = Number(process.env.LAND_SEED ?? 20_011);
    for (let kills = 0; kills < KILLS; ) {
      for (const [folder, copy] of folders) {
        rmSync(folder, { recursive: true, maxRetries: 5 });
        cpSync(copy, folder, { recursive: true });
      }
      seed = (seed * 48_271) % 2_147_483_647;
      const share = seed / 2_147_483_647;
      // A landing writes its record just before it changes the user's files, so every other kill comes soon after that.
      const watcher = watch(records);
      const child = start();
      const ended = once(child, 'exit');
      const moment =
        kills % 2 ? once(watcher, 'change').then(() => sleep(share * span * 0.15)) : sleep(share * span);
      await Promise.race([moment, ended]);
      watcher.close();
      if (child.exitCode === null) process.kill(-child.pid, 'SIGKILL');
      if ((await ended)[1] === 'SIGKILL') kills++;

      expect(usersWork()).toEqual(before);
      if (way === 'edits')
        expect([lines({ 1: 'mine' }), lines({ 1: 'mine', 9: 'fixed' })]).toContain(read('list.txt'));
      if (existsSync(join(records, `${world.id}.json`)))
        expect(await world.land()).toMatchObject({ landed_as: way });
      expect(state()).toEqual(landed);
    }
  },
);

test('edits that were half written are finished, and none is made twice', async () => {
  const world = await onOwnWork();
  const path = join(world.state, 'records/tasks', `${world.id}.json`);
  // A verifier puts a file in the way, so the landing stops after it has noted its edits.
  const stopped = await world.land('--force', '--verify', `touch ${world.project}/lib`);
  expect(stopped).toMatchObject({ cause: 'files-in-the-way', paths: ['lib'] });
  expect(JSON.parse(readFileSync(path, 'utf8')).task.landing.edits).toBeDefined();
  rmSync(join(world.project, 'lib'));
  const list = world.write('list.txt', lines({ 1: 'mine', 9: 'fixed' }));
  const { paths } = await world.land();
  expect(paths).toEqual(['lib/new.txt', 'list.txt', 'src/old.txt']);
  expect(readFileSync(list, 'utf8')).toBe(lines({ 1: 'mine', 9: 'fixed' }));
  expect(existsSync(join(world.project, 'src/old.txt'))).toBe(false);
});
