import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createWorld } from './world.js';

/** A world with short ways to run job commands. A prompt that holds "HOLD" runs until `release()`. */
export function createJobWorld(turns = [], env = {}, world = createWorld()) {
  const gate = join(world.root, 'gate');
  world.script({ turns: [{ when: 'HOLD', steps: [{ awaitFile: gate }, { say: 'Released.' }] }, ...turns] });
  Object.assign(world.env, env);
  const job = async (...args) => (await world.run(['job', ...args, '--json'])).json;
  const recordPath = (id) => join(world.state, 'records/jobs', id, 'job.json');
  return Object.assign(world, {
    job,
    recordPath,
    record: (id) => JSON.parse(readFileSync(recordPath(id), 'utf8')),
    startJob: async (prompt, ...flags) => (await job('start', '--prompt', prompt, ...flags)).job_id,
    async finish(id, ...flags) {
      await job('wait', id);
      return world.run(['job', 'result', id, ...flags]);
    },
    release: () => writeFileSync(gate, ''),
  });
}
