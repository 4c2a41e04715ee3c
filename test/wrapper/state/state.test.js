import { existsSync, readFileSync, statSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { prune } from '../../../base/store/expiry.ts';
import { ASK, ASK_JSON, filesUnder, says, turns } from '../../bin/calls.js';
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

test.each([
  [{ files: 2, bytes: 99, days: 99 }, [true, true, false]],
  [{ files: 99, bytes: 5, days: 99 }, [true, false, false]],
  [{ files: 99, bytes: 99, days: 1.5 }, [true, true, false]],
])('pruning to %j keeps the newest files, and passes over a folder', (cap, kept) => {
  const world = createWorld();
  const paths = [0, 1, 2].map((days) => {
    const [path, time] = [world.write(`${days}.json`, '0123456789'), Date.now() / 1000 - days * 86_400];
    utimesSync(path, time, time);
    return path;
  });
  utimesSync(dirname(world.write('stray/a', '')), 1, 1);
  prune(world.project, cap);
  expect(paths.map(existsSync)).toEqual(kept);
});

test('files of a newer format are left alone', async () => {
  const world = createWorld();
  const newer = '{"format":99}';
  const paths = ['versions', 'walls'].map((kind) => world.write(join(world.state, kind, 'agy.json'), newer));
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

test('32 calls at once in a fresh home all succeed, and the audit holds none of their text', async () => {
  const world = createWorld(turns(says('Because.')));
  world.env.AGY_ADC_AUTH = 'true';
  const runs = await Promise.all(Array.from({ length: 32 }, () => world.run(ASK)));
  expect(runs.filter(({ code, stderr }) => code !== 0 || stderr.includes('warning'))).toEqual([]);
  const audit = read(join(world.state, '_logs/antigravity/audit.jsonl'));
  expect(
    new Set(
      audit
        .trimEnd()
        .split('\n')
        .map((line) => JSON.parse(line).id),
    ).size,
  ).toBe(32);
  expect(audit).not.toMatch(/Why\?|Because/);
});
