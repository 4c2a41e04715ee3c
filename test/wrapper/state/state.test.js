import { existsSync, readFileSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DAY_MS, FORMAT } from '../../../base/store/files.ts';
import { callsFile, readCalls } from '../../../wrapper/state/calls.ts';
import { ASK, ASK_JSON, filesUnder, says, turns } from '../../bin/calls.js';
import { createContext } from '../../support/context.js';
import { createWorld } from '../../support/world.js';

const read = (path) => readFileSync(path, 'utf8');

test('a key in an error reaches no file and no output, and every file is private', async () => {
  const key = `AIza${'x1'.repeat(17)}`;
  const world = createWorld(turns({ error: `the frobnicator rejected ${key}`, stderr: `using ${key}` }));
  const { json, stdout, stderr } = await world.run([...ASK_JSON, '--debug']);
  const shown = await world.run(['show']);
  const files = filesUnder(world.state);
  expect(files).toContain(json.run_log);
  expect(shown.stdout).toContain('rejected [scrubbed]');
  expect([stdout, stderr, shown.stdout, ...files.map(read)].join()).not.toContain(key);
  expect(new Set(files.map((path) => statSync(path).mode & 0o777))).toEqual(new Set([0o600]));
});

test('files of a newer format are left alone', async () => {
  const world = createWorld();
  const newer = '{"format":99}';
  const paths = ['versions', 'walls'].map((kind) =>
    world.write(join(world.state, `records/memos/${kind}.agy.json`), newer),
  );
  expect((await world.run(ASK)).code).toBe(0);
  expect(await world.run(['show', paths[0]])).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('newer'),
  });
  expect(paths.map(read)).toEqual([newer, newer]);
});

test('an unwritable state folder costs a warning, not the answer', async () => {
  const answer = 'word '.repeat(3000).trim();
  const world = createWorld(turns(says(answer)));
  const { code, json, stderr } = await world.run(ASK_JSON, {
    env: { AGY_DISPATCH_HOME: world.write('../file', '') },
  });
  expect([code, json.answer.trim(), json.answer_file]).toEqual([0, answer, null]);
  expect(stderr).toContain('warning: could not');
});

test('the read audit goes where the caller asks, and a stale one does not survive a usage error', async () => {
  const world = createWorld();
  const path = join(world.root, 'audit/read.json');
  const env = { TRIAD_READ_AUDIT_FILE: path };
  await world.run(ASK, { env });
  expect(JSON.parse(read(path)).meta.classification).toBe('ok');
  await world.run(['--nonsense'], { env });
  expect(existsSync(path)).toBe(false);
});

async function createCallWorld() {
  const world = createWorld(turns(says('Because.')));
  const context = await createContext(world);
  return Object.assign(world, { call: (request) => context.call({ prompt: 'Why?', ...request }, context) });
}

test("a call that is no user's question leaves one line, which holds none of its text", async () => {
  const world = await createCallWorld();
  const { report } = await world.call();

  expect(readCalls()).toMatchObject([{ classification: 'ok', conversation_id: report.conversation_id }]);
  expect(filesUnder(world.state).map(read).join()).not.toMatch(/Why\?|Because/);
});

test('texts are kept for a month and counts for a year, and read audits for two weeks', async () => {
  const world = await createCallWorld();
  const [week, season, years] = [7, 90, 800].map((days) => {
    const ts = new Date(Date.now() - days * DAY_MS).toISOString();
    const question = { id: `q-${days}`, prompt: 'Old words', answer: 'Old reply' };
    const line = JSON.stringify({ format: FORMAT, id: String(days), ts, question });
    return world.write(callsFile(ts), `${line}\n{"question":{"prompt":"Old torn`);
  });
  const audit = world.write(join(world.state, '_logs/antigravity/read-audit/old.json'), '{}');
  utimesSync(audit, 0, 0);
  await world.call();

  expect(read(week)).toContain('Old words');
  expect(read(season)).not.toContain('Old');
  expect(readCalls().map(({ question }) => question?.id)).toEqual([undefined, 'q-7', 'q-90']);
  expect([years, audit].filter(existsSync)).toEqual([]);
});
