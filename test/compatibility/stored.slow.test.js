import { appendFileSync, cpSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { envelope } from '../support/envelope.js';
import { restoreSample, SAMPLES } from '../support/samples.js';
import { createWorld } from '../support/world.js';

// Each sample is what that release's own build left after the same day's work with the stand-in.

const edit = (file, content) => ({
  steps: [{ write: file, content }],
  structured: envelope({ [file]: 'modified' }),
});

describe.for(['release-1.0.0', 'release-1.6'])('what %s stored', (release) => {
  /** The sample was taken while one job ran and one was queued. */
  async function upgrade() {
    const world = restoreSample(createWorld(), release);
    await world.run(['on']);
    const folder = join(world.home, '.config/agy-dispatch');
    mkdirSync(folder, { recursive: true });
    appendFileSync(join(folder, 'config.yaml'), '\ndelegate: { confine: false }\n');
    return world;
  }

  test('setup replaces its launcher and rule, and removes all that it wrote', async () => {
    const world = await upgrade();
    await world.run(['setup']);
    const { code, stdout } = await world.run(['doctor']);

    expect(code, stdout).toBe(0);
    expect(readFileSync(join(world.home, '.local/bin/agy-dispatch'), 'utf8')).toContain(world.cli);
    expect(stdout).not.toMatch(/^note +(setup|agents)/m);
    await world.run(['setup', '--undo']);
    expect(world.git('-C', world.home, 'grep', '--no-index', '-l', '')).not.toMatch(/agents|rules|bin/);
  });

  test('its rules, logs and drift snapshot do their work', async () => {
    const world = await upgrade();
    const { run_log, read_audit_file } = await world.finish(await world.jobNamed('Fail.'));
    const read = await world.finish(await world.jobNamed('Read a.txt.'));
    const [{ rule_id }] = await world.json('rules', 'list');

    expect((await world.run(['show', run_log])).stdout).toContain('the lantern pool ran dry');
    expect(await world.json('classify', run_log)).toMatchObject({ classification: 'unknown' });
    expect((await world.run(['audit', 'check', read.read_audit_file, 'a.txt'])).code).toBe(0);
    expect((await world.run(['audit', 'check', read_audit_file, 'a.txt'])).code).not.toBe(0);
    expect((await world.json('stats')).calls).toBeGreaterThan(7);
    world.script({ version: '1.7.0', turns: [{ error: 'allotment drained for today' }] });
    expect(await world.json('--prompt', 'Why?')).toMatchObject({ classification: 'oauth-env', rule_id });
    expect(await world.json('drift')).toMatchObject({ first_run: false, version: '1.7.0' });
  });

  test('its jobs are read, continued and retried', async () => {
    const world = await upgrade();
    const jobs = await world.json('job', 'list');
    const named = (title) => jobs.find((job) => job.title === title);

    expect(named('Wait in the queue.')).toMatchObject({ state: 'lost' });
    expect(named('HOLD on.')).toMatchObject({ state: 'lost' });
    expect((await world.run(['job', 'result', named('one').group_id])).stdout).toMatch(
      /one.*It says broken.*two.*It says broken/s,
    );
    world.script({ turns: [{ steps: [{ say: 'Again.' }] }] });
    const { job_id, conversation_id } = named('Read a.txt.');
    await world.json('job', 'continue', job_id, 'And then?');
    expect(await world.finish(job_id)).toMatchObject({ answer: 'Again.\n', conversation_id });
    for (const title of ['Fail.', 'HOLD on.', 'Wait in the queue.']) {
      const retried = await world.json('job', 'retry', named(title).job_id);
      expect(await world.finish(retried.job_id)).toMatchObject({ answer: 'Again.\n' });
      expect(world.calls().at(-1).prompt).toContain(title);
    }
  });

  test('its blocker stands and its waiver holds, until the code is fixed', async () => {
    const world = await upgrade();
    const review = (...flags) => world.json('review', '--legs', 'agy', ...flags);
    const job = (await world.json('job', 'list')).find(({ kind }) => kind === 'review');
    const findings = [{ waived: { reason: 'The list is never empty.' } }, { waived: null, blocking: true }];
    world.script({ turns: [{ findings: [] }] });

    expect(await world.finish(job.job_id)).toMatchObject({ verdict: 'blocked' });
    expect(await world.json('review', 'check')).toMatchObject({ verdict: 'blocked' });
    expect(await world.json('review', 'show')).toMatchObject({ findings });
    expect(await review('--continue')).toMatchObject({ verdict: 'blocked', round: 2 });
    const app = readFileSync(join(world.project, 'app.js'), 'utf8');
    world.write('app.js', app.replace('[0].name', '[0]?.name'));
    expect(await review('--continue')).toMatchObject({ verdict: 'pass' });
  });

  test('its blocker can be waived', async () => {
    const world = await upgrade();
    const { findings } = await world.json('review', 'show');
    await world.run(['waive', findings[1].id, '--reason', 'Every item has a name.']);

    expect(await world.json('review', 'check')).toMatchObject({ verdict: 'pass' });
  });

  test("its delegation's job goes on with the same scope and verifier, and the task lands", async () => {
    const world = await upgrade();
    const job = await world.jobNamed('Fix a.txt');
    world.script({ turns: [edit('a.txt', 'fixed twice\n')] });
    await world.json('job', 'continue', job, 'Say twice.');
    const { delegation_id, ...result } = await world.finish(job);

    expect(result).toMatchObject({ outcome: 'verified', checks: [{ command: 'grep -q fixed a.txt' }] });
    const record = JSON.parse(readFileSync(join(world.state, `records/tasks/${delegation_id}.json`), 'utf8'));
    expect(record.task.request.only).toEqual(['a.txt']);
    expect(await world.json('delegate', 'land', delegation_id)).toMatchObject({ outcome: 'landed' });
    expect(world.git('show', 'main:a.txt')).toBe('fixed twice\n');
  });

  test('a verifier that is given since is not undone by continuing that job', async () => {
    const world = await upgrade();
    const job = await world.jobNamed('Fix a.txt');
    await world.json(
      'delegate',
      'continue',
      await world.taskNamed('Fix a.txt'),
      '--verify',
      'grep -q fix a.txt',
    );
    world.script({ turns: [edit('a.txt', 'fixed twice\n')] });
    await world.json('job', 'continue', job, 'Say twice.');

    expect(await world.finish(job)).toMatchObject({ checks: [{ command: 'grep -q fix a.txt' }] });
  });

  test('its kept worktree is shown and discarded', async () => {
    const world = await upgrade();
    const id = await world.taskNamed('Fix b.txt');

    expect((await world.run(['delegate', 'diff', id])).stdout).toMatch(
      /^diff --git a\/b\.txt.*-broken\n\+half\n$/s,
    );
    expect((await world.run(['delegate', 'discard', id])).code).toBe(0);
    expect(world.git('worktree', 'list')).not.toContain(id);
  });
});

test('the kept worktree of release 1.0.0 is finished and landed, with the edits that it held', async () => {
  const world = restoreSample(createWorld(), 'release-1.0.0');
  const id = await world.taskNamed('Fix b.txt');
  world.script({ turns: [{ when: 'Keep', structured: envelope({ 'b.txt': 'modified' }) }] });

  const continued = await world.json(
    'delegate',
    'continue',
    id,
    'Keep it.',
    '--no-confine',
    '--verify',
    'grep -q half b.txt',
  );

  expect(continued).toMatchObject({ outcome: 'verified' });
  expect(await world.json('delegate', 'land', id)).toMatchObject({ outcome: 'landed' });
  expect(world.git('show', 'main:b.txt')).toBe('half\n');
});

test('a state folder and receipts of format 1 still do their work', async () => {
  const world = createWorld({ turns: [{ error: 'the lantern pool ran dry' }] });
  cpSync(join(SAMPLES, 'format-1/state'), world.state, { recursive: true });
  world.git('init', '--initial-branch=main');
  world.write('app.js', 'export const answer = 42;\n');
  cpSync(join(SAMPLES, 'format-1/receipts.jsonl'), join(world.project, '.git/agy-dispatch/receipts.jsonl'));
  const json = async (...args) => (await world.run([...args, '--json'])).json;

  expect(await json('show')).toMatchObject({ classification: 'unknown' });
  expect(await json('--prompt', 'Hello')).toMatchObject({
    classification: 'oauth-env',
    rule_id: expect.any(String),
  });
  expect(await json('review', 'check')).toMatchObject({ verdict: 'pass' });
  expect(await json('delegate', 'list')).toMatchObject([{ state: 'verified' }]);
  const results = await Promise.all(
    (await json('job', 'list')).map(({ job_id }) => json('job', 'result', job_id)),
  );
  expect(results).toMatchObject([{ outcome: 'verified' }, { verdict: 'pass' }, { answer: 'OK\n' }]);
});
