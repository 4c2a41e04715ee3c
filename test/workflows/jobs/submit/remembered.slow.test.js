import { rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { ASK, createOperationWorld, DELEGATE, REVIEW } from '../../../support/operations.js';
import { createQueueWorld } from '../../../support/queue.js';

/** Queues a command, does `meanwhile`, and gives its result and the calls that it made. */
async function runQueued(world, args, meanwhile) {
  const { job_id, state } = await world.submit(args);
  expect(state).toBe('queued');
  meanwhile();
  const { json } = await world.finish(job_id, '--json');
  return { json, sent: world.calls() };
}

function commit(world, name, content) {
  world.write(name, content);
  world.git('add', '--all');
  world.git('commit', '--message=Change');
}

test.each([
  ['the checkout switches branches', [], ['switch', '--create', 'other']],
  ['the branch that --base names moves', ['--base', 'main'], ['switch', 'main']],
])('a delegation builds on the commit of its submission when %s', async (_, flags, move) => {
  const world = createOperationWorld({}, createQueueWorld);
  const submitted = world.git('rev-parse', 'HEAD');
  const { json } = await runQueued(world, [...DELEGATE, ...flags, '--verify', 'grep fixed src/a.txt'], () => {
    world.git(...move);
    commit(world, 'later.txt', 'later\n');
  });

  expect(json.outcome).toBe('verified');
  expect(world.git('rev-parse', `${json.branch}^`)).toBe(submitted);
});

test.each([
  ['a committed change', []],
  ['a range', ['--range', 'main..feature']],
])('a review of %s reviews what was submitted, though the branch moves', async (_, flags) => {
  const world = createOperationWorld({}, createQueueWorld);
  world.git('switch', '--create', 'feature');
  commit(world, 'app.js', 'export const submitted = 1;\n');
  const { json, sent } = await runQueued(world, [...REVIEW, ...flags], () =>
    commit(world, 'app.js', 'export const afterwards = 2;\n'),
  );

  expect(json.verdict).toBe('pass');
  expect(sent).toHaveLength(1);
  expect(sent[0].prompt).toContain('const submitted');
  expect(sent[0].prompt).not.toContain('const afterwards');
  // The pass is for the old commit, and says nothing of the new one.
  expect((await world.run(['review', 'check'])).code).not.toBe(0);
});

const diffOf = (line) => `diff --git a/x.js b/x.js\n--- a/x.js\n+++ b/x.js\n@@ -1 +1 @@\n-old\n+${line}\n`;

test.each([
  ['its --diff file', ['--diff', '../input'], '../input'],
  ['its --plan file', ['--plan', '../input'], '../input'],
  ['its --facts file', ['--facts', '../input'], '../input'],
])('a queued review sends nothing once %s has changed', async (_, flags, file) => {
  const world = createOperationWorld({}, createQueueWorld);
  world.write('../input', diffOf('first'));
  const { json, sent } = await runQueued(world, [...REVIEW, ...flags], () =>
    world.write(file, diffOf('second')),
  );

  expect(json).toMatchObject({
    exit_code: 3,
    verdict: null,
    reason: expect.stringMatching(/changed.*queued/),
  });
  expect(sent).toEqual([]);
});

test('a queued review and its reviewers see the uncommitted files as they were', async () => {
  const world = createOperationWorld({}, createQueueWorld);
  world.write('app.js', 'const submitted = true;\n');
  const { json, sent } = await runQueued(world, REVIEW, () => world.write('app.js', 'const later = true;\n'));

  expect(json).toMatchObject({
    verdict: 'pass',
    warnings: expect.arrayContaining([expect.objectContaining({ code: 'review-outdated' })]),
  });
  expect(sent[0].prompt).toContain('const submitted');
  expect(sent[0].cwd).not.toBe(world.project);
  expect((await world.run(['review', 'check', '--json'])).json.verdict).toBe('stale');
  world.write('app.js', 'const submitted = true;\n');
  expect((await world.run([...REVIEW, '--dry-run', '--json'])).json.calls).toBe(0);
});

test('a --cwd link means the folder that it led to at submission', async () => {
  const world = createOperationWorld({}, createQueueWorld);
  const link = join(world.root, 'link');
  symlinkSync(world.project, link);
  const { json, sent } = await runQueued(world, [...ASK, '--cwd', link], () => {
    rmSync(link);
    symlinkSync(dirname(world.write('../other/file', '')), link);
  });

  expect(json.classification).toBe('ok');
  expect(sent.map(({ cwd }) => cwd)).toEqual([world.project]);
});

test('a default from the config file is the one of the submission', async () => {
  const world = createOperationWorld({}, createQueueWorld);
  const choose = (model) => world.configure(`vendors: {agy: {model: ${model}}}\n`);
  choose('gemini-stand-in-low');
  const { sent } = await runQueued(world, ASK, () => choose('gemini-stand-in-high'));

  expect(sent).toHaveLength(1);
  expect(sent[0].argv.join(' ')).toContain('gemini-stand-in-low');
});

test.each([ASK, REVIEW, DELEGATE])(
  'never_send holds for a queued %s, though it was added later',
  async (...args) => {
    const world = createOperationWorld({}, createQueueWorld);
    const { json, sent } = await runQueued(world, args, () =>
      world.configure(`never_send: [${world.project}]\n`),
    );

    expect(json).toMatchObject({ exit_code: 3, reason: expect.stringContaining('never_send') });
    expect(sent).toEqual([]);
  },
);
