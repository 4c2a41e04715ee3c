import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readSample, restoreSample, SAMPLES } from '../support/samples.js';
import { createWorld } from '../support/world.js';

// stored.slow.test.js opens what every release stores. These are the files that only the sample of 1.6 has.

const RELEASE = 'release-1.6';

async function upgrade() {
  const world = restoreSample(createWorld(), RELEASE);
  await world.run(['on']);
  return world;
}

test('the kill switch, a quota wall and the custody of a killed call hold', async () => {
  const world = restoreSample(createWorld(), RELEASE);

  expect(await world.json('--prompt', 'Why?')).toMatchObject({ classification: 'config-conflict' });
  await world.run(['on']);
  expect(await world.json('--model', 'gemini-stand-in-low', '--prompt', 'Why?')).toMatchObject({
    classification: 'cli-subscription-cap',
    attempts: 0,
  });
  const writer = await world.json('call', '--sandbox', 'workspace-write', '--cwd', world.project, 'Go on.');
  expect(writer.warnings.map(({ code }) => code)).toContain('orphaned-edits');
});

test('the history is listed and shown, and a conversation in it is followed up', async () => {
  const world = await upgrade();
  const questions = await world.json('history');
  const asked = (prompt) => questions.find((question) => question.prompt === prompt);

  expect(await world.json('history', 'show', asked('Name a fruit.').id)).toMatchObject({
    vendor: 'gemini',
    answer: expect.stringContaining('plum'),
  });
  const { conversation_id } = asked('What does a.txt say?');
  expect(await world.json('ask', '--conversation', conversation_id, 'And?')).toMatchObject({
    classification: 'ok',
    conversation_id,
  });
});

test('long and partial answers, and a message that a running job took in, are read', async () => {
  const world = await upgrade();
  const resultOf = async (title) => world.finish(await world.jobNamed(title));

  expect(readFileSync((await resultOf('Answer at length.')).answer_file, 'utf8')).toHaveLength(8400);
  expect(readFileSync((await resultOf('Break off.')).partial_answer_file, 'utf8')).toContain('The file says');
  const steered = await world.jobNamed('HOLD the brush.');
  expect(await world.json('job', 'result', steered, '--turn', '2')).toMatchObject({
    answer: expect.stringContaining('It is blue.'),
  });
});

test('a leader is told of the job that it has not heard of, and the unread drift report is read', async () => {
  const world = await upgrade();
  const input = JSON.stringify({ session_id: 'session-1', cwd: world.project, stop_hook_active: true });
  const { stdout, stderr } = await world.run(['hook', 'stop'], { input });

  expect(stdout + stderr).toContain(await world.jobNamed('Break off.'));
  expect(stdout + stderr).not.toContain(await world.jobNamed('Fail.'));
  expect(
    JSON.parse(readFileSync(join(world.state, 'records/memos/blocks.session-1.json'), 'utf8')).value,
  ).toBe('2');
  expect((await world.run(['drift', '--read'])).stdout).toContain('claude-stand-in');
});

test("the salt gives a key's finding the id that it had", async () => {
  const world = await upgrade();
  const [, id] = /"id":"(f-\w+)","file":"key\.js"/.exec(readSample(RELEASE, 'receipts.jsonl'));
  world.write('key.js', `export const key = 'AIzaSy${'B7qX2mK9vL4'.repeat(3)}';\n`);
  world.script({ turns: [{ findings: [] }] });

  const { findings } = await world.json('review', '--legs', 'agy');

  expect(findings).toContainEqual(expect.objectContaining({ id, file: 'key.js' }));
});

test("a pull request's review is posted over the comment that the release left there", async () => {
  const world = await upgrade();
  const [marker] = readSample(RELEASE, 'github/comment.md').split('\n');
  const gh = `#!/bin/sh
case "$*" in
  *pulls/7) cat '${world.root}/github/pull-request.json' ;;
  'api user') echo '{"login": "me"}' ;;
  *'startswith("${marker}")'*) echo 41 ;;
  *PATCH*comments/41*|*comments/41*PATCH*) cat > '${world.root}/posted.json'; echo '{"html_url": "the-url"}' ;;
esac`;
  chmodSync(world.write('../bin/gh', gh), 0o755);

  expect(await world.json('comment', '--pr', '7')).toMatchObject({ action: 'updated', verdict: 'blocked' });
  expect(readFileSync(join(world.root, 'posted.json'), 'utf8')).toContain('Nothing reads this flag.');
});

test('exported rules are imported', async () => {
  const world = createWorld({ turns: [{ error: 'allotment drained for today' }] });
  await world.run(['rules', 'import', join(SAMPLES, RELEASE, 'rules-export.json')]);

  expect((await world.run(['--prompt', 'Why?', '--json'])).json).toMatchObject({
    classification: 'oauth-env',
    rule_id: expect.any(String),
  });
});
