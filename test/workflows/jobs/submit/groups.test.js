import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createQueueWorld } from '../../../support/queue.js';

test.each([
  [
    'YAML with a BOM and CRLF',
    '\uFEFFobjective: Find bugs\r\ntargets:\r\n  - name: good\r\n  - name: bad\r\n    prompt: Fail\r\n',
  ],
  [
    'a JSON map in a fence',
    '```json\n{"objective": "Find bugs", "targets": {"good": {}, "bad": "Fail"}}\n```\n',
  ],
])('a batch in %s runs as a group', async (_, text) => {
  const world = createQueueWorld([{ when: 'Fail', error: 'authentication required' }]);
  const { group_id } = await world.job('start', '--batch', world.write('batch', text));

  const { code, json } = await world.finish(group_id, '--json');
  expect(code).toBe(65);
  expect(json.jobs).toMatchObject([
    { name: 'good', answer: 'OK\n' },
    { name: 'bad', classification: 'oauth-env' },
  ]);
  expect(world.calls().every(({ prompt }) => prompt.includes('Find bugs'))).toBe(true);
  expect((await world.job('prune')).removed).toHaveLength(2);
  expect(await world.job('status', group_id)).toMatchObject({ exit_code: 3 });
});

test('cancelling a group ends all of its jobs', async () => {
  const world = createQueueWorld([], { AGY_DISPATCH_MAX_PARALLEL: '1' });
  const { group_id } = await world.job(
    'start',
    '--batch',
    world.write('batch', 'objective: HOLD\ntargets: [{name: a}, {name: b}]'),
  );

  expect(await world.job('cancel', group_id)).toMatchObject({
    state: 'cancelled',
    jobs: [{ state: 'cancelled' }, { state: 'cancelled' }],
  });
});

test.each([
  ['{name: b, cwd: nowhere}', /target "b": .*not a folder/],
  ['{name: a}', /two targets/],
  ['{name: b, promt: x}', /promt/],
])('a batch with the target %s starts nothing', async (target, reason) => {
  const world = createQueueWorld();
  const batch = world.write('batch', `objective: Look\ntargets: [{name: a}, ${target}]`);

  expect(await world.job('start', '--batch', batch)).toMatchObject({
    exit_code: 3,
    reason: expect.stringMatching(reason),
  });
  expect(await world.job('list')).toEqual([]);
});

test.each(['1.5', '0', '-1'])('--max-parallel %s is refused before anything starts', async (limit) => {
  const world = createQueueWorld();
  const batch = world.write('batch', 'objective: Look\ntargets: [{name: a}]');

  expect(await world.job('start', '--batch', batch, `--max-parallel=${limit}`)).toMatchObject({
    exit_code: 3,
  });
  expect(readdirSync(world.state)).toEqual([]);
});

test.each([
  ['[{name: 2024}, {name: 1.10, prompt: 7}]', ['2024', '1.10']],
  ['{2024: , b: 7}', ['2024', 'b']],
])('the numbers in the targets %s are read as text', async (targets, names) => {
  const world = createQueueWorld();
  const { jobs } = await world.job(
    'start',
    '--batch',
    world.write('batch', `objective: Look\ntargets: ${targets}`),
  );
  await world.drain();

  expect(jobs.map(({ name }) => name)).toEqual(names);
  expect(world.calls()[1].prompt).toContain(`Your target: ${names[1]}\n7`);
});

test('a job joins a group only under a name that is free', async () => {
  const world = createQueueWorld();
  const { group_id } = await world.job(
    'start',
    '--batch',
    world.write('batch', 'objective: Go\ntargets: [{name: a}]'),
  );
  const add = (name) => world.job('start', '--group', group_id, '--name', name, 'One more');

  expect((await add('a')).reason).toBe('two targets are named "a"');
  expect((await add('b')).jobs).toMatchObject([{ name: 'a' }, { name: 'b' }]);
});

test('starting a batch that is still active returns its group', async () => {
  const world = createQueueWorld();
  const batch = world.write('batch.yaml', 'objective: Go\ntargets: {a: Quick, b: Slow}');
  const { group_id, jobs } = await world.job('start', '--batch', batch);
  world.occupy(jobs[1].job_id);
  await world.drain();

  expect(await world.job('start', '--batch', batch)).toMatchObject({ group_id, reused: true });
  world.edit(jobs[1].job_id, { state: 'queued', supervisor: null });
  await world.job('wait', group_id);
  expect(world.calls()).toHaveLength(2);
  const again = await world.job('start', '--batch', batch);
  expect(again.reused).toBe(false);
  await world.job('wait', again.group_id);
});

test('a batch whose targets would write in one worktree starts only if they take turns', async () => {
  const world = createQueueWorld();
  world.initRepo({ 'src/a': '' });
  const batch = world.write('batch.yaml', 'objective: Edit\ntargets: [{name: a}, {name: b, cwd: src}]');

  expect(await world.job('start', '--batch', batch, '--sandbox', 'workspace-write')).toMatchObject({
    exit_code: 3,
    reason: expect.stringContaining('"a" and "b" would both write'),
  });
  expect((await world.run(['job', 'list'])).stdout).not.toContain('job-');
  world.env.AGY_DISPATCH_MAX_PARALLEL = '1';
  const { group_id } = await world.job('start', '--batch', batch, '--sandbox', 'workspace-write');
  expect((await world.finish(group_id)).code).toBe(0);
});
