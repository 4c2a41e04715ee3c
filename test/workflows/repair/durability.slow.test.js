import { existsSync, mkdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createWorld } from '../../support/world.js';
import { learningWorld, propose } from './learning.js';

/** Makes distinct failures from one real run-log, which is cheaper than a call for each. */
async function lessons(world) {
  const path = await world.fail();
  const text = readFileSync(path, 'utf8');
  return (index) => {
    const substring = `allotment ${['red', 'blue', 'green', 'grey', 'pink', 'gold', 'teal', 'plum'][index % 8]} ${['north', 'south', 'east', 'west'][index >> 3]}`;
    const runLog = path.replace(/\.json$/, `-${index}.json`);
    writeFileSync(runLog, text.replaceAll('allotment drained', substring));
    return [runLog, propose(substring)];
  };
}

test('32 applies at once keep 32 rules, even behind the lock of a killed process', async () => {
  const world = learningWorld(createWorld());
  const lesson = await lessons(world);
  mkdirSync(`${world.rulesFile}.lock`);
  const results = await Promise.all(
    Array.from({ length: 32 }, (_, index) => world.apply(...lesson(index), '--json')),
  );
  expect(results.map(({ json }) => json.outcome)).toEqual(Array(32).fill('applied'));
  const ids = (rules) => rules.map(({ rule_id }) => rule_id).sort();
  expect(ids(await world.rules())).toEqual(ids(results.map(({ json }) => json)));
});

// Kills the process after its Nth change to the disk.
const KILLER = `
const fs = require('node:fs');
let left = Number(process.env.KILL_AFTER);
const step = () => --left === 0 && process.kill(process.pid, 'SIGKILL');
for (const name of ['mkdirSync', 'renameSync', 'rmSync', 'writeFileSync']) {
  const real = fs[name];
  fs[name] = (...args) => {
    if (name === 'writeFileSync' && left === 1) args[1] = args[1].slice(0, 50);
    const result = real(...args);
    step();
    return result;
  };
}
require('node:module').syncBuiltinESMExports();`;

test('a SIGKILL at any step of an apply leaves the old rules or the new, and blocks nothing', async () => {
  const world = learningWorld(createWorld());
  const lesson = await lessons(world);
  const NODE_OPTIONS = `--require ${world.write('killer.cjs', KILLER)}`;
  const count = () => JSON.parse(world.stored()).rules.length;
  await world.apply(...lesson(0));
  const gains = new Set();
  for (let step = 1; ; step++) {
    const [before, [runLog, reply]] = [count(), lesson(step)];
    const env = { NODE_OPTIONS, KILL_AFTER: String(step) };
    const { signal } = await world.run(['apply', runLog], { input: JSON.stringify(reply), env });
    if (signal === null) break;
    gains.add(count() - before);
    // Stands for the seconds after which a lock is taken over.
    if (existsSync(`${world.rulesFile}.lock`)) utimesSync(`${world.rulesFile}.lock`, 1, 1);
    if (existsSync(runLog)) expect((await world.apply(runLog, reply)).code).toBe(0);
    expect(count()).toBe(before + 1);
  }
  expect([...gains]).toEqual([0, 1]);
});
