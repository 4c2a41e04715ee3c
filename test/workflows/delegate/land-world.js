import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { createDelegateWorld, delegateIn, FIXED, landIn, turn, write } from './delegate-world.js';

export const ADDS = turn([write('src/a.txt'), write('lib/new.txt')], {
  'src/a.txt': 'modified',
  'lib/new.txt': 'created',
});
export const USERS_WORK = ' M notes.txt\nA  staged.txt\n';

export async function delegated(flags = FIXED) {
  const world = createDelegateWorld(ADDS);
  const task = await world.delegate(...flags);
  const id = task.delegation_id;
  const state = () => [world.git('rev-parse', 'HEAD'), world.git('status', '--porcelain', '--ignored')];
  const land = (...more) => landIn(world, id, ...more);
  const path = join(world.state, 'records/tasks', `${id}.json`);
  return Object.assign(world, {
    task,
    id,
    land,
    async refuses(cause, ...more) {
      const before = state();
      const result = await land(...more);
      expect(result).toMatchObject({ cause });
      expect(state()).toEqual(before);
      return result;
    },
    commit(name, content) {
      world.git('add', world.write(name, content));
      world.git('commit', '--message=Mine', name);
    },
    editRecord(edit) {
      const record = JSON.parse(readFileSync(path, 'utf8'));
      edit(record);
      writeFileSync(path, JSON.stringify(record));
    },
  });
}

/** Nine numbered lines, with these in place of some. */
export const lines = (edits = {}) =>
  Array.from({ length: 9 }, (_, at) => `${edits[at + 1] ?? at + 1}\n`).join('');

/** A task that edits, creates and deletes files. The one that it edits holds an uncommitted line of the user's. */
export async function onOwnWork(more = []) {
  const created = ['lib/new.txt', ...more];
  const steps = [write('list.txt', lines({ 1: 'mine', 9: 'fixed' })), ...created.map((path) => write(path))];
  const files = Object.fromEntries(created.map((path) => [path, 'created']));
  const world = createDelegateWorld(
    turn(steps, { 'list.txt': 'modified', 'src/old.txt': 'deleted', ...files }),
  );
  world.git('add', world.write('list.txt', lines()));
  world.git('commit', '--message=Add a list', 'list.txt');
  world.write('list.txt', lines({ 1: 'mine' }));
  const { delegation_id: id, outcome } = await delegateIn(
    world,
    'Fix the list',
    '--verify',
    'grep -q fixed list.txt',
  );
  expect(outcome).toBe('verified');
  return Object.assign(world, { id, land: (...flags) => landIn(world, id, ...flags) });
}
