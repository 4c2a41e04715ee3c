import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { compactDigest, ReadAudit } from '../../../wrapper/call/read-audit.ts';
import { createWorld } from '../../support/world.js';
import { ANSWER, fold, result, tool, update } from '../stream/events.js';

const read = (Path) => tool('read_file', { Path });

function digestOf(...attempts) {
  const audit = new ReadAudit('/project');
  for (const events of attempts)
    audit.endAttempt(fold(events, { profile: 'permissive', onFact: (fact) => audit.observe(fact) }));
  return audit.digest();
}

test('each finished step goes to its list', () => {
  const digest = digestOf([
    read('src/../a'),
    tool('write_to_file', { TargetFile: '/project/b', Nested: {} }),
    tool('run_command', { CommandLine: 'ls' }),
    tool('search_web', { query: 'q' }),
    tool('read_file', { Path: '/c' }, { error: 'user denied permission' }),
    update({ step_type: 'tool', tool_name: 'read_file', state: 'ACTIVE' }),
    update({ step_type: 'subagent', subagent_info: { subagents: [{}, {}] } }),
    ...ANSWER,
  ]);
  expect(digest).toMatchObject({
    event_count: 9,
    tool_steps: 6,
    error_steps: 1,
    files_read: [{ tool: 'read_file', params: { Path: 'src/../a' }, path: '/project/a' }],
    commands: ['ls'],
    web: [{ params: { query: 'q' }, path: null }],
    denied: [{ path: '/c' }],
    read_attempts: [{ path: '/c', outcome: 'denied', class: 'read' }],
    subagents_unaudited: 2,
  });
  expect(digest.writes[0].params).toEqual({ TargetFile: '/project/b' });
});

test('attempts merge: counts add up, and entries are kept once in first-seen order', () => {
  const digest = digestOf([read('b'), result({ status: 'ERROR' })], [read('a'), read('b'), result()]);
  expect(digest.files_read.map(({ path }) => path)).toEqual(['/project/b', '/project/a']);
  expect(digest).toMatchObject({
    tool_steps: 3,
    status: 'SUCCESS',
    attempts: [
      { attempt: 1, status: 'ERROR', files_read: 1 },
      { attempt: 2, status: 'SUCCESS', files_read: 2 },
    ],
  });
});

test('a list keeps 2,000 whole paths, and a shortened one counts all that it leaves out', () => {
  const paths = Array.from({ length: 2005 }, (_, index) => `/${'p'.repeat(300)}/${index}`);
  const digest = digestOf(paths.map(read));
  expect(digest.files_read.map(({ params }) => params.Path)).toEqual(paths.slice(0, 2000));
  expect(digest.files_read_omitted).toBe(5);
  const short = JSON.parse(compactDigest(digest, 4000));
  expect(short.files_read.length + short.files_read_omitted).toBe(2005);
});

test('the stderr line stays within 4 KB, and the file has every read', async () => {
  const names = Array.from({ length: 60 }, (_, index) => `${'é'.repeat(20)}${index}`);
  const world = createWorld({
    turns: [{ steps: [...names.map((name) => ({ read: name })), { say: 'Yes' }] }],
  });
  for (const name of names) world.write(name, '');
  const { stderr } = await world.run(['--prompt', 'Go']);
  const [line] = /^.* read-audit \{.*$/m.exec(stderr);
  expect(Buffer.byteLength(line)).toBeLessThanOrEqual(4096);
  const [, file] = /read-audit-file: (.*)/.exec(stderr);
  expect(JSON.parse(readFileSync(file, 'utf8')).digest.files_read).toHaveLength(60);
});
