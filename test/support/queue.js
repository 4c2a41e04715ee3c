import { writeFileSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { onTestFinished } from 'vitest';
import { identify } from '../../base/os/processes/identity.ts';
import { superviseJob } from '../../workflows/jobs/job.ts';
import { dueJobs, readActive, withQueue } from '../../workflows/jobs/queue/queue.ts';
import { saveJob } from '../../workflows/jobs/store/jobs.ts';
import { createServer } from '../../workflows/mcp/server.ts';
import { enter } from './context.js';
import { createInProcessWorld } from './in-process-world.js';
import { createJobWorld } from './jobs.js';

/**
 * Like `createJobWorld`, but its commands and its jobs run in this process, one at a time. The source has no program
 * to start as a supervisor, so a job stays queued until `drain` runs it. `job wait` and the tool `wait` drain first.
 */
export function createQueueWorld(turns, env) {
  const world = createJobWorld(turns, env, createInProcessWorld());
  const { job } = world;
  const running = () => ({
    state: 'running',
    supervisor: identify(process.pid),
    started_at: new Date().toISOString(),
  });
  return Object.assign(world, {
    /** The ids of the jobs that may start now. */
    due() {
      enter(world);
      return dueJobs(readActive()).map(({ job_id }) => job_id);
    },
    async drain() {
      for (let [id] = world.due(); id; [id] = world.due()) {
        await withQueue(() => saveJob({ ...world.record(id), ...running() }));
        await superviseJob(id, {}, {});
      }
    },
    edit: (id, fields) =>
      writeFileSync(world.recordPath(id), JSON.stringify({ ...world.record(id), ...fields })),
    /** Makes a job look as if it were running. Such a job must not be cancelled, which would signal this process. */
    occupy: (id, fields) => world.edit(id, { ...running(), ...fields }),
    async job(...args) {
      if (args[0] === 'wait') await world.drain();
      return job(...args);
    },
    async finish(id, ...flags) {
      await world.drain();
      return world.run(['job', 'result', id, ...flags]);
    },
    connect: (settings) => connect(world, settings),
  });
}

/** The SDK's own client, which checks each result against its tool's output schema. */
async function connect(world, settings) {
  enter(world);
  const [near, far] = InMemoryTransport.createLinkedPair();
  await createServer({ allowWrites: false, cwd: world.project, ...settings }).connect(far);
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(near);
  onTestFinished(() => client.close());
  const { tools } = await client.listTools();
  async function call(name, input, options) {
    if (name === 'wait') await world.drain();
    const { content, isError } = await client.callTool({ name, arguments: input }, undefined, options);
    return { isError, ...JSON.parse(content[0].text) };
  }
  return { tools, call };
}
