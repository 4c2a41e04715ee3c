import { expect, test } from 'vitest';
import { createQueueWorld } from '../../support/queue.js';
import { FIXED, HONEST, optOut } from '../delegate/delegate-world.js';

test('every tool has schemas, and says honestly whether it can write', async () => {
  const world = createQueueWorld();
  const [plain, writing] = [await world.connect(), await world.connect({ allowWrites: true })];
  const writers = ({ tools }) =>
    tools.filter(({ annotations }) => !annotations.readOnlyHint).map(({ name }) => name);

  expect(plain.tools.map(({ name }) => name).sort()).toEqual([
    'ask',
    'cancel',
    'continue',
    'delegate',
    'delegate_continue',
    'delegate_diff',
    'delegate_list',
    'doctor',
    'fix',
    'history',
    'history_show',
    'job_list',
    'result',
    'retry',
    'review',
    'review_check',
    'review_show',
    'roles',
    'start',
    'start_group',
    'status',
    'wait',
  ]);
  for (const tool of plain.tools)
    expect(tool).toMatchObject({ inputSchema: { type: 'object' }, outputSchema: { type: 'object' } });
  expect(writers(plain).sort()).toEqual(['cancel', 'delegate', 'delegate_continue', 'fix']);
  expect(writers(writing)).toEqual(expect.arrayContaining(['start', 'continue']));
});

test('ask answers and reports progress; a failure is an error result with its token', async () => {
  const world = createQueueWorld([{ when: 'Fail', error: 'authentication required' }]);
  const { call } = await world.connect();
  const progress = [];

  expect(await call('ask', { prompt: 'Hello' }, { onprogress: (note) => progress.push(note) })).toMatchObject(
    { isError: false, answer: 'OK\n' },
  );
  expect(progress).not.toHaveLength(0);
  expect(await call('ask', { prompt: 'Fail' })).toMatchObject({
    isError: true,
    classification: 'oauth-env',
    advice: expect.stringContaining('login'),
  });
  expect(await call('ask', { prompt: 'Hello', sandbox: 'permissive' })).toMatchObject({
    isError: true,
    exit_code: 3,
  });
  expect(await call('doctor', {})).toMatchObject({ ok: true });
  world.initRepo();
  world.write('new.txt', 'text\n');
  expect(await call('review', { dry_run: true })).toMatchObject({ files: ['new.txt'] });
});

test('without --allow-writes it neither starts nor continues a job that can write', async () => {
  const world = createQueueWorld();
  const [plain, writing] = [await world.connect(), await world.connect({ allowWrites: true })];
  const input = { prompt: 'Edit', sandbox: 'workspace-write' };
  const refused = { isError: true, advice: expect.stringContaining('--allow-writes') };

  expect(await plain.call('start', input)).toMatchObject(refused);
  expect(await plain.call('delegate', { prompt: 'Edit' })).toMatchObject(refused);
  const { job_id } = await writing.call('start', input);
  await plain.call('wait', { job_id });
  expect(await plain.call('continue', { job_id, prompt: 'More' })).toMatchObject(refused);
  expect(world.calls()).toHaveLength(1);
});

test("a client that cannot read files gets ask's long answer by page, and no other file", async () => {
  const answer = `${'é word '.repeat(1500)}\n`;
  const world = createQueueWorld([{ steps: [{ say: answer }] }]);
  const { call } = await world.connect();
  const { answer_file, read_audit_file } = await call('ask', { prompt: 'Go' });

  const pages = [await call('result', { answer_file }), await call('result', { answer_file, page: 2 })];
  expect(pages.map((page) => page.answer).join('')).toBe(answer);
  for (const input of [{ answer_file: read_audit_file }, { answer_file: world.write('a', 'mine') }, {}])
    expect(await call('result', input)).toMatchObject({ isError: true, exit_code: 3 });
});

test('ask takes force and max_tool_calls', async () => {
  const world = createQueueWorld([
    { when: 'Wall', error: 'Individual quota reached. Resets in 3h.' },
    { steps: [{ read: 'a' }, { read: 'a' }, { say: 'Read.' }] },
  ]);
  world.write('a', 'text');
  const { call } = await world.connect();
  await call('ask', { prompt: 'Wall' });

  expect(await call('ask', { prompt: 'Go', force: true, max_tool_calls: 1 })).toMatchObject({
    classification: 'vendor-error',
    attempts: 1,
  });
});

test('a group is started, added to, limited, continued and retried as a whole', async () => {
  const world = createQueueWorld();
  const { call } = await world.connect();
  const first = { objective: 'HOLD', targets: [{ name: 'a' }], max_parallel: 1 };
  const { group_id: job_id } = await call('start_group', first);
  const added = await call('start_group', { objective: 'Look', targets: [{ name: 'b' }], group: job_id });
  expect(world.due()).toEqual([added.jobs[0].job_id]);

  await call('cancel', { job_id: added.jobs[1].job_id });
  world.release();
  await call('wait', { job_id });
  const retried = await call('retry', { job_id });
  expect(retried.jobs[1].job_id).not.toBe(added.jobs[1].job_id);
  await call('wait', { job_id });
  expect(await call('retry', { job_id })).toMatchObject({ exit_code: 3, next_action: 'fix-call' });
  expect(await call('continue', { job_id, prompt: 'More', now: true })).toMatchObject({
    jobs: [{ turns: 2 }, { turns: 2 }],
  });
  await call('wait', { job_id });
  expect(await call('job_list', { limit: 1 })).toMatchObject({ jobs: [{ group_id: job_id }], total: 3 });
});

test('without --allow-writes, one writer in a group stops a request before anything changes', async () => {
  const world = createQueueWorld();
  const plain = await world.connect();
  const writing = await world.connect({ allowWrites: true });
  const refused = { advice: expect.stringContaining('--allow-writes') };
  const { group_id } = await plain.call('start_group', { objective: 'Look', targets: [{ name: 'reader' }] });
  const writer = { objective: 'Edit', targets: [{ name: 'w' }], sandbox: 'workspace-write', group: group_id };
  expect(await plain.call('start_group', writer)).toMatchObject(refused);
  const { jobs } = await writing.call('start_group', writer);
  await plain.call('wait', { job_id: group_id });
  const before = await plain.call('job_list', {});

  for (const job_id of [group_id, jobs[1].job_id]) {
    expect(await plain.call('continue', { job_id, prompt: 'More', now: true })).toMatchObject(refused);
    expect(await plain.call('retry', { job_id })).toMatchObject(refused);
  }
  expect(await plain.call('job_list', {})).toEqual(before);
});

test('history, roles and reviews can be looked up, and what only the user may do is no tool', async () => {
  const world = createQueueWorld();
  world.initRepo();
  world.write('new.txt', 'text\n');
  const { call, tools } = await world.connect({ allowWrites: true });
  await call('ask', { prompt: 'Why?' });

  expect(await call('history', {})).toMatchObject({ questions: [{ prompt: 'Why?' }] });
  expect(await call('history_show', {})).toMatchObject({ answer: 'OK\n' });
  expect((await call('roles', {})).roles).toEqual((await world.run(['roles', '--json'])).json);
  expect(await call('review_check', {})).toMatchObject({ verdict: 'none' });
  expect((await call('review_show', {})).reason).toContain('no review yet');
  expect(tools.filter(({ name }) => /waive|land|comment|setup/.test(name))).toEqual([]);
  expect(JSON.stringify(tools)).not.toContain('"type":[');
});

test('without --allow-writes, a delegation is not continued, steered or retried', async () => {
  const world = createQueueWorld([HONEST]);
  optOut(world);
  world.initRepo({ 'src/a.txt': 'broken\n' });
  const { call } = await world.connect();
  const { json } = await world.run(['delegate', '--background', '--json', '--prompt', 'Fix', ...FIXED]);
  await call('wait', { job_id: json.job_id });
  const before = await call('job_list', {});

  const refused = { advice: expect.stringContaining('--allow-writes') };
  for (const job_id of [json.job_id, json.job_id.slice(0, -2)]) {
    for (const now of [false, true])
      expect(await call('continue', { job_id, prompt: 'More', now })).toMatchObject(refused);
    expect(await call('retry', { job_id })).toMatchObject(refused);
  }
  expect(await call('job_list', {})).toEqual(before);
});

test('an unknown tool is a protocol error', async () => {
  const { call } = await createQueueWorld().connect();

  await expect(call('land', {})).rejects.toMatchObject({ code: -32602 });
});

test('every list comes a page at a time', async () => {
  const world = createQueueWorld();
  const { call } = await world.connect();
  const targets = Array.from({ length: 51 }, (_, index) => ({ name: `part ${index}` }));
  const { group_id: job_id } = await call('start_group', { objective: 'Look', targets });
  const sizeOf = async (name, input) => {
    const { jobs, total, pages } = await call(name, input);
    return [jobs.length, total, pages];
  };

  expect(await sizeOf('job_list', {})).toEqual([20, 51, 3]);
  expect(await sizeOf('job_list', { limit: 25, page: 3 })).toEqual([1, 51, 3]);
  for (const name of ['status', 'result'])
    expect(await sizeOf(name, { job_id, page: 2 })).toEqual([1, 51, 2]);
  for (const name of ['delegate_list', 'history', 'roles']) {
    expect(await call(name, { limit: 1 })).toMatchObject({ page: 1, total: expect.any(Number) });
    expect(await call(name, { page: 99 })).toMatchObject({ isError: true, reason: 'there is no page 99' });
    expect(await call(name, { limit: 0 })).toMatchObject({ isError: true, exit_code: 3 });
  }
});
