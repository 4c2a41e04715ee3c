import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DAY_MS } from '../../../base/store/files.ts';
import { recall } from '../../../base/store/memos.ts';
import { makeCall } from '../../../workflows/call/call.ts';
import { listQuestions } from '../../../workflows/conversation/history.ts';
import { collectStats } from '../../../workflows/repair/stats.ts';
import { upgradeIfNeeded } from '../../../workflows/upgrade/upgrade.ts';
import { agentOfConversation } from '../../../wrapper/state/calls.ts';
import { filesUnder } from '../../bin/calls.js';
import { createContext, enter, withItsWarnings } from '../../support/context.js';
import { readSample, restoreSample } from '../../support/samples.js';
import { createWorld } from '../../support/world.js';

const RELEASE = 'release-1.6';
const AUDIT = '_logs/antigravity/audit.jsonl';
const HISTORY = 'history/2026-12-29.jsonl';

const read = (path) => readFileSync(path, 'utf8');
const linesOf = (name) => readSample(RELEASE, `state/${name}`).split('\n').filter(Boolean);
const upgrade = async () => (await withItsWarnings(upgradeIfNeeded)).warnings;
const counts = async () => [(await collectStats()).calls, listQuestions({ all: true }).length];

const rows = [AUDIT, '_logs/gemini/audit.jsonl'].flatMap(linesOf);
const COUNTS = [rows.filter((row) => !row.includes('"analysis"')).length, linesOf(HISTORY).length];

function enterSample(release = RELEASE) {
  const world = restoreSample(createWorld(), release);
  enter(world);
  return Object.assign(world, { at: (name) => join(world.state, name) });
}

function writeMemo(world, id, value, daysAgo = 0) {
  const memo = { format: 1, value, expires: Date.now() + (30 - daysAgo) * DAY_MS };
  return world.write(join(world.state, `conversations/${id}.json`), JSON.stringify(memo));
}

test('with nothing old, nothing is written', async () => {
  const world = createWorld();
  enter(world);

  expect([await upgrade(), readdirSync(world.state)]).toEqual([[], []]);
});

test('every call, question and wall is carried over, and no environment is left', async () => {
  const world = enterSample();

  expect(await upgrade()).toEqual([]);
  expect(await counts()).toEqual(COUNTS);
  expect(recall('walls', 'agy-gemini-stand-in-low')).toBeDefined();
  expect([AUDIT, 'history', 'jobs', 'delegations', 'walls'].map(world.at).filter(existsSync)).toEqual([]);
  expect(filesUnder(world.state).filter((path) => read(path).includes('STAND_IN_SCRIPT'))).toEqual([]);
});

test('once it has settled, it writes nothing more', async () => {
  const world = enterSample();
  const survey = () =>
    [world.at('records'), ...filesUnder(world.state)].map((path) => statSync(path).ctimeMs);
  await upgrade();
  await upgrade();
  const settled = survey();
  await upgrade();

  expect(survey()).toEqual(settled);
});

test('what was copied before a kill is not copied twice, and what an older program adds later follows', async () => {
  const world = enterSample();
  const [audit, history] = [AUDIT, HISTORY].map((name) => read(world.at(name)));
  const again = (text) => text.trim().split('\n')[0].replace('"id":"', '"id":"again-');
  await upgrade();
  await upgrade();
  world.write(world.at(AUDIT), `${audit}${again(audit)}\n`);
  world.write(world.at(HISTORY), `${history}${again(history)}\n`);
  await upgrade();

  expect(await counts()).toEqual(COUNTS.map((count) => count + 1));
});

test('damaged and unknown files are kept as they are, and a torn line moves with its log', async () => {
  const world = enterSample();
  const strays = {
    'history/notes.txt': 'Mine.',
    'history/2026-12-01.jsonl': '{"format":1,"id":"q-',
    'conversations/broken.json': '{"format":',
    'jobs/job-000000000000/job.json': '{"format":1,"job_',
    'jobs/notes.txt': 'Mine.',
    'delegations/task-00000000.json': '{"format":99}',
  };
  for (const [name, text] of Object.entries(strays)) world.write(world.at(name), text);
  world.write(world.at('jobs/job-704247bbc4fd/notes.txt'), 'Mine.');
  appendFileSync(world.at(HISTORY), '{"format":1,"id":"q-torn');
  await upgrade();

  expect(await counts()).toEqual(COUNTS);
  for (const [name, text] of Object.entries(strays)) expect(read(world.at(name)), name).toBe(text);
  expect(read(world.at('records/jobs/job-704247bbc4fd/notes.txt'))).toBe('Mine.');
  expect(filesUnder(world.at('records/calls')).map(read).join()).toContain('q-torn');
});

test.for(['records', 'records/calls'])(
  'if %s cannot be written, that is a warning, and a later command does the work',
  async (name) => {
    const world = enterSample();
    world.write(world.at(name), '');

    expect(await upgrade()).toContainEqual(expect.objectContaining({ code: 'bookkeeping' }));
    rmSync(world.at(name));
    expect(await upgrade()).toEqual([]);
    expect(await counts()).toEqual(COUNTS);
  },
);

test("a closed conversation stays closed, and only the last day's memos stay for an older program", async () => {
  const world = createWorld();
  enter(world);
  const memos = [writeMemo(world, 'new', 'closed'), writeMemo(world, 'old', 'claude:review', 2)];
  await upgrade();

  expect(['new', 'old'].map(agentOfConversation)).toEqual(['closed', 'claude:review']);
  expect(memos.map(existsSync)).toEqual([true, false]);
});

test("a conversation of release 1.0.0's research agent goes on, but only as research", async () => {
  const world = createWorld({ turns: [{ steps: [{ web: 'news' }, { say: 'OK' }] }] });
  const context = await createContext(world);
  const call = async (task) => (await makeCall({ prompt: 'Go', ...task }, context)).report;
  const { conversation_id: conversation } = await call({ web: true });
  rmSync(join(world.state, 'records/calls'), { recursive: true });
  writeMemo(world, conversation, 'agy-dispatch-research-1b51ba40');
  await upgrade();

  expect((await call({ conversation })).exit_code).not.toBe(0);
  expect((await call({ conversation, web: true })).exit_code).toBe(0);
});
