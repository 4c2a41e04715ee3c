import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { createDelegateWorld, FIXED, landIn, turn, write } from './delegate-world.js';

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
