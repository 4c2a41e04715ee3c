import { appendFileSync, existsSync, readdirSync, readFileSync, statSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import * as z from 'zod/mini';
import { prune } from '../../../base/store/expiry.ts';
import { DAY_MS, FORMAT } from '../../../base/store/files.ts';
import { defineKind } from '../../../base/store/kind.ts';
import { appendToLog, parseLine, readLog } from '../../../base/store/log.ts';
import { forget, memoKeys, recall, remember } from '../../../base/store/memos.ts';
import { format, readStored } from '../../../base/store/record.ts';
import { enter, withItsWarnings } from '../../support/context.js';
import { createWorld } from '../../support/world.js';

const schema = z.object({ format, ended: z.optional(z.string()), count: z.optional(z.int()) });
const daysAgo = (days) => new Date(Date.now() - days * DAY_MS).toISOString();

function enterWorld() {
  const world = createWorld();
  enter(world);
  return world;
}

describe.for([
  ['a file', undefined],
  ['a folder', 'note.json'],
])('a record that is %s', ([, file]) => {
  const expiry = { files: 2, bytes: 1 << 20, days: 7, since: ({ ended }) => ended };
  const notes = defineKind({ folder: 'notes', file, id: /^n\d$/, schema, wayOut: 'Delete it.', expiry });

  test('is written privately, read, listed and removed', () => {
    enterWorld();
    const note = notes.write('n1', { count: 1 });

    expect(note).toEqual({ format: FORMAT, count: 1 });
    expect([notes.read('n1'), notes.read('n2'), notes.list()]).toEqual([note, undefined, [note]]);
    expect(statSync(notes.path('n1')).mode & 0o777).toBe(0o600);
    notes.remove('n1');
    expect(readdirSync(dirname(notes.within('n1')))).toEqual([]);
  });

  test('cannot be reached by an id of another shape', () => {
    const world = enterWorld();
    const path = world.write(notes.path('../other'), JSON.stringify({ format: FORMAT }));
    notes.remove('../other');

    expect([notes.read('../other'), existsSync(path)]).toEqual([undefined, true]);
  });

  test('that is damaged or newer is reported, hides no other, and never expires', async () => {
    const world = enterWorld();
    notes.write('n1', {});
    world.write(notes.path('n2'), '{"format": 2, "cou');
    world.write(notes.path('n3'), JSON.stringify({ format: FORMAT + 1, ended: daysAgo(9) }));

    expect(() => notes.read('n2')).toThrow('not valid JSON');
    expect(() => notes.read('n3')).toThrow('newer than this build');
    expect(await withItsWarnings(() => ({ listed: notes.list(), expired: notes.expired() }))).toMatchObject({
      listed: [{ format: FORMAT }],
      expired: [],
      warnings: [{ code: 'damaged-file' }, { code: 'damaged-file' }],
    });
  });

  test('expires by age and by number, unless it must stay', () => {
    enterWorld();
    const ends = { n1: undefined, n2: daysAgo(1), n3: daysAgo(8) };
    for (const [id, ended] of Object.entries(ends)) notes.write(id, { ended });
    expect(notes.expired()).toEqual(['n3']);

    for (const id of ['n4', 'n5']) notes.write(id, { ended: daysAgo(0) });
    expect(notes.expired()).toEqual(['n2', 'n3']);
  });

  test('loses no change that is made under its lock', async () => {
    enterWorld();
    const add = () =>
      notes.lock('n1', async () => {
        const count = notes.read('n1')?.count ?? 0;
        await new Promise(setImmediate);
        notes.write('n1', { count: count + 1 });
      });
    await Promise.all([add(), add(), add()]);

    expect(notes.read('n1').count).toBe(3);
  });
});

test("a file and a line of an earlier format are read as today's, and the file is not changed", () => {
  const path = enterWorld().write('kept.json', '{"format":1,"count":4}');

  expect(readStored(path, schema, '')).toEqual({ format: FORMAT, count: 4 });
  expect(parseLine(readFileSync(path, 'utf8'))).toEqual({ format: FORMAT, count: 4 });
  expect(readFileSync(path, 'utf8')).toBe('{"format":1,"count":4}');
});

test('a torn line in a log does not spoil the next one', () => {
  const path = join(enterWorld().state, 'log/a.jsonl');
  appendToLog(path, [{ n: 1 }]);
  appendFileSync(path, '{"n":');
  appendToLog(path, [{ n: 3 }]);

  expect(readLog(path).map(parseLine)).toEqual([{ n: 1 }, {}, { n: 3 }]);
  expect(readLog(path, '3')).toEqual(['{"n":3}']);
  expect(readLog(`${path}.missing`)).toEqual([]);
});

test('a memo is recalled until it expires or is forgotten', () => {
  enterWorld();
  remember('walls', 'agy-a/b.c', 'soon', 60_000);
  remember('walls', 'past', 'gone', -1);
  remember('versions', 'agy', '1', 60_000);

  expect([recall('walls', 'agy-a/b.c'), recall('walls', 'past')]).toEqual(['soon', undefined]);
  expect(memoKeys('walls').sort()).toEqual(['agy-a/b.c', 'past']);
  forget('walls', 'agy-a/b.c');
  expect(recall('walls', 'agy-a/b.c')).toBeUndefined();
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
