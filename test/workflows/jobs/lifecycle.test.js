import { spawn } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createJobWorld } from '../../support/jobs.js';
import { isAlive, until } from '../../support/processes.js';

const ONE_SLOT = { AGY_DISPATCH_MAX_PARALLEL: '1' };
const QUOTA = { when: 'quota', error: 'Individual quota reached. Resets in 3h0m0s.' };

test.each([
  ['an answer', { steps: [{ say: 'Forty-two.' }] }, 'done'],
  ['a failure', { error: 'authentication required' }, 'failed'],
])('the result of %s is what the foreground call gives', async (_, turn, state) => {
  const world = createJobWorld([{ when: 'Why', ...turn }]);
  const { code, stdout } = await world.run(['--prompt', 'Why?']);
  const id = (await world.run(['ask', '--background', '--prompt', 'Why?'])).stdout.trim();

  expect(await world.finish(id)).toMatchObject({ code, stdout });
  expect(await world.job('status', id)).toMatchObject({ state });
  expect(Object.keys(await world.job('result', id))).toEqual(
    Object.keys((await world.run(['--json', '--prompt', 'Why?'])).json),
  );
});

test('a long answer outlives the logs, and its pages join to the whole', async () => {
  const answer = `${'é€😀'.repeat(2000)}\n`;
  const world = createJobWorld([{ when: 'Long', steps: [{ say: answer.trim() }] }]);
  const id = await world.startJob('Long');
  await world.job('wait', id);
  rmSync(join(world.state, '_logs'), { recursive: true });

  expect(readFileSync((await world.job('result', id)).answer_file, 'utf8')).toBe(answer);
  const pages = await Promise.all(['1', '2', '3'].map((page) => world.job('result', id, '--page', page)));
  expect(pages.map((page) => page.answer).join('')).toBe(answer);
  expect(await world.job('result', id, '--page', '4')).toMatchObject({ exit_code: 3 });
});

test("a job survives SIGKILL of its caller's whole process group", async () => {
  const world = createJobWorld();
  const caller = spawn('/bin/sh', ['-c', '"$0" job start --prompt HOLD; exec sleep 60', world.cli], {
    env: world.env,
    cwd: world.project,
    detached: true,
  });
  const id = String(await new Promise((resolve) => caller.stdout.once('data', resolve))).trim();
  process.kill(-caller.pid, 'SIGKILL');

  expect((await world.run(['job', 'wait', id, '--timeout', '0.2'])).code).toBe(2);
  expect((await world.run(['job', 'result', id])).code).toBe(2);
  world.release();
  expect((await world.finish(id)).stdout).toBe('Released.\n');
});

test('SIGKILL of a supervisor gives lost, frees its slot and leaves no agy', async () => {
  const world = createJobWorld([], ONE_SLOT);
  const [held, next] = [await world.startJob('HOLD'), await world.startJob('Next')];
  await until(() => world.calls().length === 1);
  const { pid } = world.record(held).supervisor;
  expect(world.record(next)).toMatchObject({ state: 'queued', supervisor: null });
  process.kill(pid, 'SIGKILL');
  await until(() => !isAlive(pid) && !isAlive(world.calls()[0].pid));

  expect(await world.job('status', held)).toMatchObject({ state: 'lost' });
  expect(await world.job('result', held)).toMatchObject({ classification: 'vendor-error', exit_code: 65 });
  expect((await world.finish(next)).stdout).toBe('OK\n');
});

test('cancel ends a running job and a queued one, which never spends', async () => {
  const world = createJobWorld([], ONE_SLOT);
  const [held, queued] = [await world.startJob('HOLD'), await world.startJob('Next')];
  await until(() => world.calls().length === 1);

  expect(await world.job('cancel', queued)).toMatchObject({ state: 'cancelled' });
  expect(await world.job('cancel', held)).toMatchObject({ state: 'cancelled' });
  expect(world.calls().map(({ pid }) => isAlive(pid))).toEqual([false]);
});

test('a reused process id is never signalled', async () => {
  const world = createJobWorld();
  const id = await world.startJob('HOLD');
  const record = world.record(id);
  process.kill(record.supervisor.pid, 'SIGKILL');
  await until(() => !isAlive(record.supervisor.pid));
  const stranger = spawn('sleep', ['60']);
  onTestFinished(() => stranger.kill());
  writeFileSync(
    world.recordPath(id),
    JSON.stringify({ ...record, supervisor: { ...record.supervisor, pid: stranger.pid } }),
  );

  expect(await world.job('cancel', id)).toMatchObject({ state: 'lost' });
  expect(isAlive(stranger.pid)).toBe(true);
});

test('the queue is first come first served, joins identical requests, and stops at a quota wall', async () => {
  const world = createJobWorld([QUOTA], ONE_SLOT);
  const ids = [];
  for (const prompt of ['HOLD', 'quota one', 'quota two']) ids.push(await world.startJob(prompt));
  ids.push(await world.startJob('Other model', '--model', 'gemini-stand-in-low'));
  expect(await world.job('start', '--prompt', 'quota two')).toMatchObject({ job_id: ids[2], reused: true });
  expect(await world.job('wait', ...ids, '--any', '--timeout', '0')).toMatchObject({ timed_out: true });
  world.release();

  const { jobs } = await world.job('wait', ...ids);
  expect(jobs.map(({ ending }) => ending)).toEqual([
    'ok',
    'cli-subscription-cap',
    'cli-subscription-cap',
    'ok',
  ]);
  expect(world.calls().map(({ prompt }) => prompt.split('\n').at(-1))).toEqual([
    'HOLD',
    'quota one',
    'Other model',
  ]);
});

test('bad ids and a damaged job are named, and the other jobs still list and prune', async () => {
  const world = createJobWorld();
  const [broken, whole, held] = [
    await world.startJob('One'),
    await world.startJob('Two'),
    await world.startJob('HOLD'),
  ];
  await world.job('wait', broken, whole);
  writeFileSync(world.recordPath(broken), '{"format": 1, "job_');

  for (const [id, reason] of [
    ['../x', /not a job's id/],
    ['job-000000000000', /there is no/],
    [broken, /cannot be read/],
  ]) {
    expect(await world.job('status', id)).toMatchObject({
      exit_code: 3,
      reason: expect.stringMatching(reason),
    });
  }
  const list = await world.run(['job', 'list', '--json']);
  expect(list.json.map(({ job_id }) => job_id)).toEqual([held, whole]);
  expect(list.stderr).toContain(broken);
  expect(await world.job('prune', '--older-than', '1h')).toMatchObject({
    removed: [],
    warnings: [{ code: 'damaged-file' }],
  });
  await world.job('result', whole);
  expect(await world.job('prune')).toMatchObject({ removed: [whole] });
  await world.job('cancel', held);
});

test("watch shows the steps and none of the model's text", async () => {
  const world = createJobWorld([
    { when: 'Read', steps: [{ say: 'Musing.' }, { read: 'a.txt' }, { say: 'Answer.' }] },
  ]);
  world.write('a.txt', 'text');
  const { stdout } = await world.run(['job', 'watch', await world.startJob('Read it')]);

  expect(stdout).toMatch(/read_file .*a\.txt\n.*done \(ok\), \d+ s, 1 step, 1 file read\n$/);
  expect(stdout).not.toMatch(/Musing|Answer/);
});

test.each([
  ['is written', false],
  ['cannot be written after all', true],
])('a long answer is never lost when its --output %s', async (_, removed) => {
  const world = createJobWorld();
  const [gate, answer] = [join(world.root, 'go'), `${'word '.repeat(5000)}\n`];
  world.script({ turns: [{ steps: [{ awaitFile: gate }, { say: answer }] }] });
  const output = world.write('out/answer.md', '');
  const id = await world.startJob('Go', '--output', 'out/answer.md');
  await until(() => world.calls().length === 1);
  if (removed) rmSync(join(world.project, 'out'), { recursive: true });
  writeFileSync(gate, '');

  await world.job('wait', id);
  const { stdout } = await world.run(['job', 'result', id], { cwd: world.home });
  expect([stdout, removed ? '' : readFileSync(output, 'utf8')]).toEqual(
    removed ? [answer, ''] : ['', answer],
  );
});
