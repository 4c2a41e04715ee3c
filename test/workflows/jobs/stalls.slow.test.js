import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createJobWorld } from '../../support/jobs.js';

test('a wait names the job that has stalled, and leaves it running', async () => {
  const world = createJobWorld();
  const id = await world.startJob('HOLD');
  const waited = await world.job('wait', id, '--stalled', '0.5');
  expect(waited).toMatchObject({
    exit_code: 2,
    timed_out: false,
    stalled: [id],
    jobs: [{ state: 'running' }],
  });
  world.release();
  expect((await world.job('wait', id)).jobs).toMatchObject([{ state: 'done', idle_s: null }]);
  expect(
    JSON.parse(readFileSync(world.recordPath(id).replace('job.json', 'progress.json'))).active_at,
  ).toBeDefined();
});

test('the idle timeout ends a silent run, and keeps its text and conversation', async () => {
  const world = createJobWorld([{ steps: [{ say: 'So far.' }, { hang: true }] }]);
  const { json } = await world.run(['call', '--prompt', 'Go', '--idle-timeout', '3', '--json']);
  expect(json).toMatchObject({ classification: 'timeout', conversation_id: expect.any(String) });
  expect(json.advice).toContain('--idle-timeout');
  expect(readFileSync(json.partial_answer_file, 'utf8')).toContain('So far.');
});
