import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../../../scripts/compile.js';
import { createJobWorld } from '../../support/jobs.js';
import { until } from '../../support/processes.js';

/** A shallow clone does not have these commits. */
const RELEASES = [
  ['1.6.2', '8c3c15d'],
  ['2.0.0', '037d6f7'],
];
const hasHistory = spawnSync('git', ['cat-file', '-e', '8c3c15d^{commit}'], { cwd: ROOT }).status === 0;

test.runIf(hasHistory).each(RELEASES)(
  'the jobs that release %s is running are continued, cancelled and waited for, and its queued job is lost',
  async (_, commit) => {
    const world = createJobWorld([{ when: 'More', steps: [{ say: 'Heard.' }] }], {
      AGY_DISPATCH_MAX_PARALLEL: '2',
    });
    const input = execFileSync('git', ['archive', commit, 'plugin'], { cwd: ROOT, maxBuffer: 1 << 26 });
    execFileSync('tar', ['-x'], { cwd: world.root, input });
    const program = join(world.root, 'plugin/bin/agy-dispatch');
    const start = async (prompt) =>
      (await world.run(['job', 'start', '--prompt', prompt, '--json'], { program })).json.job_id;
    const [continued, cancelled] = [await start('HOLD one'), await start('HOLD two'), await start('Queued')];
    await until(() => world.calls().length === 2);

    expect((await world.job('list')).map(({ state }) => state)).toEqual(['lost', 'running', 'running']);
    await world.job('continue', continued, 'More');
    expect(await world.job('cancel', cancelled)).toMatchObject({ state: 'cancelled', ending: 'cancelled' });
    world.release();

    expect((await world.finish(continued)).stdout).toBe('Heard.\n');
    expect(await world.job('result', continued, '--turn', '1')).toMatchObject({
      answer: 'Released.\n',
      warnings: [],
    });
    expect(world.calls()).toHaveLength(3);
    expect(existsSync(join(world.state, 'jobs', continued))).toBe(false);
  },
);
