import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { until } from '../../../support/processes.js';
import { createQueueWorld } from '../../../support/queue.js';

test.each([
  ['an answer', { steps: [{ say: 'Forty-two.' }] }, 'done'],
  ['a failure', { error: 'authentication required' }, 'failed'],
])('the result of %s is what the foreground call gives', async (_, turn, state) => {
  const world = createQueueWorld([{ when: 'Why', ...turn }]);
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
  const world = createQueueWorld([{ when: 'Long', steps: [{ say: answer.trim() }] }]);
  const id = await world.startJob('Long');
  await world.job('wait', id);
  rmSync(join(world.state, '_logs'), { recursive: true });

  expect(readFileSync((await world.job('result', id)).answer_file, 'utf8')).toBe(answer);
  const pages = [];
  for (const page of ['1', '2', '3']) pages.push(await world.job('result', id, '--page', page));
  expect(pages.map((page) => page.answer).join('')).toBe(answer);
  expect(await world.job('result', id, '--page', '4')).toMatchObject({ exit_code: 3 });
});

test.each([
  ['is written', false],
  ['cannot be written after all', true],
])('a long answer is never lost when its --output %s', async (_, removed) => {
  const world = createQueueWorld();
  const [gate, answer] = [join(world.root, 'go'), `${'word '.repeat(5000)}\n`];
  world.script({ turns: [{ steps: [{ awaitFile: gate }, { say: answer }] }] });
  const output = world.write('out/answer.md', '');
  const id = await world.startJob('Go', '--output', 'out/answer.md');
  const running = world.drain();
  await until(() => world.calls().length === 1);
  if (removed) rmSync(join(world.project, 'out'), { recursive: true });
  writeFileSync(gate, '');

  await running;
  const { stdout } = await world.start(['job', 'result', id], { cwd: world.home }).done;
  expect([stdout, removed ? '' : readFileSync(output, 'utf8')]).toEqual(
    removed ? [answer, ''] : ['', answer],
  );
});

test('a background review gives the report and exit of a foreground one', async () => {
  const world = createQueueWorld([{ when: 'reviewers', error: 'authentication required' }]);
  world.initRepo();
  expect((await world.run(['review', '--background'])).code).toBe(3);
  world.write('new.txt', 'text\n');
  const id = (await world.run(['review', '--background', '--format', 'markdown'])).stdout.trim();

  expect(await world.finish(id)).toMatchObject({
    code: 2,
    stdout: expect.stringMatching(/^## Review: inconclusive/),
  });
});

test("a damaged member is named, and costs none of its group's other results", async () => {
  const world = createQueueWorld();
  const { group_id, jobs } = await world.job(
    'start',
    '--batch',
    world.write('batch', 'objective: Look\ntargets: [{name: a}, {name: b}]'),
  );
  await world.job('wait', group_id);
  writeFileSync(world.recordPath(jobs[0].job_id), '');

  expect((await world.finish(group_id, '--json')).json).toMatchObject({
    state: 'failed',
    exit_code: 3,
    damaged: [{ name: 'a' }],
    jobs: [{ answer: 'OK\n' }],
  });
});
