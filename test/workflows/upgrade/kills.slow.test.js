import { readdirSync, readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { filesUnder } from '../../bin/calls.js';
import { restoreSample } from '../../support/samples.js';
import { createWorld } from '../../support/world.js';

/** Kills its process just before the change to a file that KILL_AT counts. */
const KILLER = `
const fs = require('node:fs');
let left = Number(process.env.KILL_AT);
for (const name of ['renameSync', 'rmSync', 'rmdirSync', 'appendFileSync']) {
  const real = fs[name];
  fs[name] = (...args) => {
    if (--left === 0) process.kill(process.pid, 'SIGKILL');
    return real(...args);
  };
}`;

const sample = () => restoreSample(createWorld(), 'release-1.6');

/** All that a user can see of what was stored. */
async function survey(world) {
  const jobs = await world.json('job', 'list');
  const tasks = await world.json('delegate', 'list');
  return {
    jobs: jobs.map(({ job_id, state, turns, group_id }) => [job_id, state, turns, group_id]).sort(),
    results: filesUnder(world.state).filter((path) => /result-\d+\.json$/.test(path)).length,
    tasks: tasks.map(({ delegation_id, state }) => [delegation_id, state]),
    diff: (await world.run(['delegate', 'diff', 'task-77d44221'])).stdout,
    questions: (await world.json('history')).map(({ id }) => id),
    calls: (await world.json('stats')).calls,
    environments: filesUnder(world.state).filter((path) =>
      readFileSync(path, 'utf8').includes('"environment"'),
    ),
  };
}

/** A killed process's locks would otherwise be waited for until they are stale. */
function ageLocks(world) {
  const names = readdirSync(world.state, { recursive: true }).filter((name) => name.endsWith('.lock'));
  for (const name of names) utimesSync(join(world.state, name), 0, 0);
}

test('eight commands at once upgrade as one does', async () => {
  const world = sample();
  const runs = await Promise.all(Array.from({ length: 8 }, () => world.run(['history', '--json'])));

  expect(new Set(runs.map(({ code, stdout, stderr }) => `${code} ${stderr} ${stdout}`)).size).toBe(1);
  expect(await survey(world)).toEqual(await survey(sample()));
});

test('an upgrade that is killed again and again, at ever later points, loses and doubles nothing', async () => {
  const world = sample();
  const NODE_OPTIONS = `--require ${world.write('../killer.cjs', KILLER)}`;
  let kills = 0;
  while ((await world.run(['history'], { env: { NODE_OPTIONS, KILL_AT: String(kills + 1) } })).signal) {
    kills++;
    ageLocks(world);
  }

  expect(kills).toBeGreaterThan(10);
  expect(await survey(world)).toEqual({ ...(await survey(sample())), environments: [] });
});
