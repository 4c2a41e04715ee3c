import { spawn } from 'node:child_process';
import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { identify } from '../../../base/os/processes/identity.ts';
import { filesUnder } from '../../bin/calls.js';
import { isAlive, until } from '../../support/processes.js';
import { createQueueWorld } from '../../support/queue.js';
import { restoreSample, SAMPLES } from '../../support/samples.js';

const KEY = `ghp_${'aB3dE6gH9jK2'.repeat(3)}`;

/** `change` may edit each file of the sample's jobs before any command has run. */
function restore(release, change) {
  const world = createQueueWorld();
  const { finish } = world;
  restoreSample(world, release);
  for (const path of filesUnder(join(world.state, 'jobs')).filter((name) => name.endsWith('.json'))) {
    const record = JSON.parse(readFileSync(path, 'utf8'));
    change?.(record);
    writeFileSync(path, JSON.stringify(record));
  }
  return Object.assign(world, { finish });
}

const storedText = (world) =>
  filesUnder(join(world.state, 'records/jobs'))
    .map((path) => readFileSync(path, 'utf8'))
    .join('\n');

describe.for(['release-1.0.0', 'release-1.6'])('the jobs of %s', (release) => {
  test('all move, with no environment and no key, and every result opens', async () => {
    let count = 0;
    const world = restore(release, ({ task, environment, job_id }) => {
      if (job_id) count++;
      if (environment) environment.plain.FLAVOUR = 'wild mint';
      task?.request.verify?.push(`test ${KEY}`);
    });
    const { json: jobs, stderr } = await world.run(['job', 'list', '--json']);

    expect([jobs.length, stderr, existsSync(join(world.state, 'jobs'))]).toEqual([count, '', false]);
    expect(storedText(world)).not.toMatch(new RegExp(`wild mint|"environment"|"format": 1|${KEY.slice(4)}`));
    for (const { job_id, state } of jobs) {
      const { reason = '' } = await world.job('result', job_id);
      expect([state, reason].join()).not.toMatch(/^queued|^running|cannot be read/);
    }
  });

  test('stay in the queue only until the upgrade, and a retry never has the stored environment', async () => {
    const world = restore(release, ({ environment }) =>
      Object.assign(environment?.plain ?? {}, { FLAVOUR: 'mint' }),
    );
    await world.run(['on']);
    const id = await world.jobNamed('Wait in the queue.');

    expect((await world.job('result', id)).advice).toContain(`job retry ${id}`);
    expect(world.calls()).toEqual([]);
    expect((await world.finish((await world.job('retry', id)).job_id)).code).toBe(0);
    expect(world.calls().map(({ env }) => env.FLAVOUR)).toEqual([undefined]);
  });
});

test('a job of 1.0.0 gets its repository and its group', async () => {
  const world = createQueueWorld();
  cpSync(join(SAMPLES, 'format-1/state'), world.state, { recursive: true });

  expect((await world.run(['job', 'list'])).stdout).toMatch(/\/home\/user\/project +group-c974dada4f49/);
});

test('a cancelled ending, a broken limit and a `confine` that was no opt-out are mended', async () => {
  const world = restore('release-1.6', (record) => {
    if (record.title === 'Fail.') record.state = 'cancelled';
    if (record.members) record.max_parallel = 1.5;
    if (record.task?.kind === 'delegate') record.task.request.confine = false;
  });

  expect(await world.job('status', await world.jobNamed('Fail.'))).toMatchObject({ ending: 'cancelled' });
  expect(await world.job('status', 'group-bd526c79a6e6')).toMatchObject({ state: 'done' });
  expect(storedText(world)).not.toContain('"confine": false');
});

test('the unread turns of 2.0.0 stay unread, and its opt-out stays', async () => {
  const world = restore('release-1.6', (record) => {
    delete record.environment;
    if (record.task?.kind === 'delegate') record.task.request.confine = false;
  });
  world.write(join(world.state, 'jobs/job-181084716f35/unread/1'), '');

  expect((await world.job('prune')).unread).toContainEqual({ job_id: 'job-181084716f35', turn: 1 });
  expect(storedText(world)).toContain('"confine": false');
});

test('a job that an older program is still running keeps its slot, takes a message and gives its result', async () => {
  const supervisor = spawn('sleep', ['600']);
  onTestFinished(() => supervisor.kill());
  const id = 'job-85a8b9f6805c';
  const world = restore('release-1.6', (record) => {
    if (record.job_id === id) record.supervisor = identify(supervisor.pid);
  });
  const old = (name) => join(world.state, 'jobs', name);
  const [record, result] = [`${id}/job.json`, 'job-cd4145d9ff23/result-1.json'].map((name) =>
    readFileSync(old(name), 'utf8'),
  );
  world.env.AGY_DISPATCH_MAX_PARALLEL = '1';
  await world.run(['on']);
  await world.startJob('Next');

  expect(await world.job('continue', id, 'And then?')).toMatchObject({ state: 'running', turns: 2 });
  expect([world.due(), filesUnder(old('')).filter((path) => path.includes('turn-'))]).toEqual([[], []]);

  // This is what the older supervisor does as it ends.
  writeFileSync(old(`${id}/result-1.json`), result);
  writeFileSync(
    old(`${id}/job.json`),
    JSON.stringify({ ...JSON.parse(record), state: 'done', supervisor: null }),
  );
  supervisor.kill();
  await until(() => !isAlive(supervisor.pid));

  expect(await world.job('result', id, '--turn', '1')).toMatchObject({ classification: 'ok' });
  expect(await world.job('status', id)).toMatchObject({ state: 'queued', turn: 2 });
  expect(existsSync(old(''))).toBe(false);
});
