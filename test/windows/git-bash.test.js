import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { createWorld, toWindows } from './support/world.js';

/** Claude Code runs its commands in Git Bash, which sets these. Neither is a path that Windows can open. */
function createBashWorld(script) {
  const world = createWorld(script);
  const HOME = toWindows(world.home).replace(/^(.):/, (_, letter) => `/${letter.toLowerCase()}`);
  Object.assign(world.env, { SHELL: '/bin/bash.exe', HOME: HOME.replaceAll('\\', '/') });
  return world;
}

test('a job whose supervisor was killed is settled by a cancel, and nothing keeps its workspace open', async () => {
  const world = createBashWorld({ turns: [{ steps: [{ hang: true }] }] });
  const elsewhere = { cwd: world.home };
  const { job_id } = (await world.run(['job', 'start', '--json', '--prompt', 'Go'])).json;
  const { pid } = await vi.waitUntil(() => world.calls()[0], { timeout: 120_000 });
  const record = readdirSync(world.state, { recursive: true }).find((path) => path.endsWith('job.json'));
  const { supervisor } = JSON.parse(world.read(join(world.state, record)));

  await world.node(`process.kill(${supervisor.pid})`, elsewhere);
  await vi.waitUntil(async () => (await world.alive([pid])).length === 0, { timeout: 60_000 });
  await world.run(['job', 'cancel', job_id], elsewhere);

  const { json } = await world.run(['job', 'status', job_id, '--json'], elsewhere);
  expect(json.state).toMatch(/^(failed|cancelled|lost)$/);
  expect(readdirSync(world.project)).toEqual([]);
  const removal = await world.node(`fs.rmdirSync(${JSON.stringify(toWindows(world.project))})`, elsewhere);
  expect(removal).toMatchObject({ code: 0, stderr: '' });
});

test("the start of a session adds nothing to the host's file of variables, which goes on every command line", async () => {
  const world = createBashWorld();
  const file = world.write('../variables.sh', '');
  const input = JSON.stringify({ session_id: 'one', source: 'compact', cwd: toWindows(world.project) });

  const { code } = await world.run(['hook', 'session-start'], {
    input,
    env: { CLAUDE_ENV_FILE: toWindows(file) },
  });

  expect([code, world.read(file)]).toEqual([0, '']);
});
