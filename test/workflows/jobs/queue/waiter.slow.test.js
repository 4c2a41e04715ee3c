import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tryOr } from '../../../../base/errors.ts';
import { createJobWorld } from '../../../support/jobs.js';
import { isAlive, until } from '../../../support/processes.js';

const ONE_SLOT = { AGY_DISPATCH_MAX_PARALLEL: '1' };
/** Nothing about this name or this value looks like a secret. */
const as = (who) => ({ env: { FLAVOUR: `flavour of ${who}` } });
const flavours = (world) => world.calls().map(({ env }) => env.FLAVOUR?.replace('flavour of ', ''));
const waiterOf = (world, id, turn = 1) => world.record(id).waiters[turn].pid;

function storedText(world) {
  return readdirSync(world.state, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => tryOr(() => readFileSync(join(entry.parentPath, entry.name), 'utf8'), ''))
    .join('\n');
}

/** The command lines of this world's processes, where the system shows them. */
function commandLines(world) {
  const read = (pid, file) => tryOr(() => readFileSync(`/proc/${pid}/${file}`, 'utf8'), '');
  return (existsSync('/proc') ? readdirSync('/proc') : [])
    .filter((pid) => read(pid, 'environ').includes(`HOME=${world.home}\0`))
    .map((pid) => read(pid, 'cmdline'));
}

async function kill(pid) {
  process.kill(pid, 'SIGKILL');
  await until(() => !isAlive(pid));
}

test("each turn runs with its own submitter's environment, which is in no file and on no command line", async () => {
  const world = createJobWorld([], ONE_SLOT);
  const job = async (who, ...args) => (await world.run(['job', ...args, '--json'], as(who))).json;
  const batch = world.write('batch.yaml', 'objective: Look\ntargets: {one: a, two: b}\n');
  const held = await job('ann', 'start', '--prompt', 'HOLD');
  await job('bob', 'continue', held.job_id, 'And then?');
  const single = await job('cy', 'start', '--prompt', 'Same');
  expect(await job('cy', 'start', '--prompt', 'Same')).toMatchObject({ job_id: single.job_id, reused: true });
  expect(await job('di', 'start', '--prompt', 'Same')).toMatchObject({ reused: false });
  const { group_id } = await job('ed', 'start', '--batch', batch);
  await job('flo', 'start', '--group', group_id, 'One more');
  const waiters = [waiterOf(world, held.job_id, 2), waiterOf(world, single.job_id)];
  expect([storedText(world), ...commandLines(world)].join()).not.toContain('flavour of');

  world.release();
  // No command looks at the queue meanwhile.
  await until(() => world.calls().length === 7, 90_000);
  await job('a bystander', 'wait', group_id);
  await job('a bystander', 'wait', (await job('gus', 'retry', single.job_id)).job_id);

  expect(flavours(world)).toEqual(['ann', 'bob', 'cy', 'di', 'ed', 'ed', 'flo', 'gus']);
  expect(storedText(world)).not.toContain('flavour of');
  await until(() => !waiters.some(isAlive));
}, 120_000);

test('a queued job gets odd names and values as they were, and no variable of anybody else', async () => {
  const world = createJobWorld([], ONE_SLOT);
  const env = { 'odd.name': 'a', held: "it's $(a) `b` \\n %s\n\n", LONG: 'é'.repeat(50_000) };
  await world.run(['job', 'start', '--prompt', 'HOLD'], as('ann'));
  const args = [world.cli, 'job', 'start', '--prompt', 'Mine', '--json'];
  const { job_id } = (await world.run(args, { env, program: process.execPath })).json;
  // The stand-in's launcher is a shell, which would drop an odd name.
  const seen = join(world.root, 'seen.json');
  await until(() => world.calls().length === 1);
  const dump = `require('fs').writeFileSync(${JSON.stringify(seen)}, JSON.stringify(process.env))`;
  rmSync(join(world.bin, 'agy'));
  writeFileSync(join(world.bin, 'agy'), `#!/usr/bin/env node\n${dump}`, { mode: 0o755 });
  world.release();
  await world.run(['job', 'wait', job_id], as('bob'));

  const got = JSON.parse(readFileSync(seen, 'utf8'));
  expect(got).toMatchObject(env);
  expect(got).not.toHaveProperty('FLAVOUR');
});

test('a batch shares one waiter, which ends when the batch is cancelled', async () => {
  const world = createJobWorld([], ONE_SLOT);
  const targets = Array.from({ length: 40 }, (_, index) => ({ name: `part ${index}` }));
  const batch = world.write('batch.json', JSON.stringify({ objective: 'HOLD', targets }));
  const { group_id, jobs } = await world.job('start', '--batch', batch);
  const waiters = [...new Set(jobs.map(({ job_id }) => waiterOf(world, job_id)))];

  expect(waiters.map(isAlive)).toEqual([true]);
  expect(commandLines(world).length).toBeLessThan(12);
  await world.job('cancel', group_id);
  await until(() => !waiters.some(isAlive));
});

test('a job whose waiter is gone says so at once, and a retry runs it with every message', async () => {
  const world = createJobWorld([], ONE_SLOT);
  await world.startJob('HOLD');
  const id = await world.startJob('First');
  await world.job('continue', id, 'Second');
  const [first, second] = [1, 2].map((turn) => waiterOf(world, id, turn));
  await kill(first);

  expect((await world.run(['job', 'status', id])).stdout).toMatch(/lost\n.*never started.*job retry/s);
  expect(await world.job('result', id)).toMatchObject({
    exit_code: 65,
    reason: expect.stringContaining('turn 1 never started'),
    advice: expect.stringContaining(`job retry ${id}`),
  });
  await until(() => !isAlive(second));
  const { job_id } = (await world.run(['job', 'retry', id, '--json'], as('bob'))).json;
  world.release();
  expect((await world.finish(job_id)).code).toBe(0);
  expect(flavours(world)).toEqual([undefined, 'bob', 'bob']);
  expect(world.calls()[2].prompt).toContain('Second');
});

test('a follow-up whose waiter is gone costs nothing of the turn before it', async () => {
  const world = createJobWorld();
  const id = await world.startJob('HOLD');
  await world.job('continue', id, 'And then?');
  await kill(waiterOf(world, id, 2));
  world.release();

  expect((await world.job('wait', id)).jobs).toMatchObject([{ state: 'lost', undelivered: [2] }]);
  expect((await world.job('result', id, '--turn', '1')).answer).toContain('Released.');
  const again = (await world.finish((await world.job('retry', id)).job_id, '--json')).json;
  expect(again).toMatchObject({ classification: 'ok', conversation_id: world.record(id).conversation_id });
});

test('a waiter ends when its state folder is deleted', async () => {
  const world = createJobWorld([], ONE_SLOT);
  await world.startJob('HOLD');
  const waiter = waiterOf(world, await world.startJob('Next'));
  expect(isAlive(waiter)).toBe(true);
  rmSync(join(world.state, 'records/jobs'), { recursive: true });
  await until(() => !isAlive(waiter), 30_000);
});

test('a group takes concurrent additions, keeps to its limit, and holds up no other job', async () => {
  const world = createJobWorld([{ steps: [{ say: 'Fine.' }] }]);
  const batch = world.write('batch.yaml', 'objective: HOLD\ntargets: [{name: a}, {name: b}]\n');
  const { group_id } = await world.job('start', '--batch', batch, '--max-parallel', '1');
  const add = (name, prompt) => world.job('start', '--group', group_id, '--name', name, '--prompt', prompt);
  const added = await Promise.all([add('c', 'One'), add('d', 'Two'), add('d', 'Three')]);
  expect(added.flatMap(({ reason }) => reason ?? [])).toEqual(['two targets are named "d"']);
  expect((await world.finish(await world.startJob('Outside'))).code).toBe(0);

  const { jobs } = await world.job('status', group_id);
  const states = Object.fromEntries(jobs.map(({ name, state }) => [name, state]));
  expect(states).toEqual({ a: 'running', b: 'queued', c: 'queued', d: 'queued' });
  world.release();
  expect((await world.finish(group_id)).code).toBe(0);
});
