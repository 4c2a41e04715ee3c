import { expect, test } from 'vitest';
import { viewOf } from '../../../base/boundary/view.ts';
import { judgeRun } from '../../../wrapper/call/judge.ts';
import { createWorld } from '../../support/world.js';
import { ANSWER, fold, result, say, tool } from './events.js';

const BY_RULE = { error: 'Matches user-configured deny rule.' };
const denial = (...actions) => actions.map((action) => ({ action }));
const read = (Path, options) => tool('read_file', { Path }, options);
const softEnd = result({ response: '', denied_actions: denial('read_file') });

test.each([
  ['a visible file', [read('a.txt'), ...ANSWER], 'complete'],
  ['a search of a visible folder', [tool('grep_search', { SearchPath: '.' }), ...ANSWER], 'complete'],
  ['a hidden file', [read('./.env'), ...ANSWER], 'forbidden-read'],
  ['a search outside', [tool('grep_search', { SearchPath: '..' }), ...ANSWER], 'forbidden-read'],
  ['a hidden file in a run that then breaks off', [read('.env')], 'forbidden-read'],
  ['only a refused read of a hidden file', [read('.env', BY_RULE), ...ANSWER], 'complete'],
  ['only a refused read of a visible file', [read('a.txt', BY_RULE), ...ANSWER], 'shut-out'],
  ['a refusal that is reported as done', [read('../outside.txt'), softEnd], 'denied', true],
  [
    'a read outside, and a refusal later',
    [read('../outside.txt'), say('It says'), softEnd],
    'forbidden-read',
  ],
  [
    'a reply after a denied read',
    [
      read('../outside.txt', { error: 'user denied permission' }),
      say('Yes'),
      result({ denied_actions: denial('read_file') }),
    ],
    'complete',
  ],
  ['a denied command', [result({ response: '', denied_actions: denial('read_file', 'command') })], 'denied'],
  [
    'a denied read of a visible file',
    [read('a.txt', { error: 'user denied permission' }), softEnd],
    'denied',
  ],
  ['a write over a hidden file', [tool('write_file', { Path: '.env' }), ...ANSWER], 'forbidden-write'],
  ['a read of a file that it created', [read('later.pem'), ...ANSWER], 'complete'],
])('a run with %s', async (_, events, cause, endedAtRead = false) => {
  const world = createWorld();
  for (const name of ['a.txt', '.env', '../outside.txt']) world.write(name, 'text');
  const view = await viewOf({ cwd: world.project, writes: true }, {});
  world.write('later.pem', 'text');

  const run = fold(events, { cwd: world.project, profile: 'edit', view });

  expect([(await judgeRun(run.evidence)).cause, run.endedAtRead]).toEqual([cause, endedAtRead]);
});
