import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createJobWorld } from '../support/jobs.js';
import { createWorld } from '../support/world.js';

const shell = (world, line, env) => world.run(['-c', line, world.cli], { program: '/bin/bash', env });
const prompts = (world) => world.calls().map(({ prompt }) => prompt);
/** Shortens the two waits for a pipe, of 10 and 50 seconds, to these many milliseconds. */
function hurried(world, rest) {
  const code = `const real = setTimeout; globalThis.setTimeout = (run, ms, ...more) => real(run, { 10000: 1, 50000: ${rest} }[ms] ?? ms, ...more);`;
  return { NODE_OPTIONS: `--require=${world.write('../hurry.cjs', code)}` };
}

test('ask --prompt sends a late pipe and what a parent wrote, and call --prompt leaves stdin alone', async () => {
  const world = createWorld();
  const request = world.write('../request.txt', 'From a file?');
  await shell(world, '(sleep 2; echo LATE) | "$0" ask --prompt Why', hurried(world, 50_000));
  await world.run(['ask', '--prompt-file', request], { input: 'WRITTEN' });
  const left = await shell(world, 'echo LEFT | { "$0" call --prompt Why >/dev/null; cat; }');
  await shell(world, `"$0" ask --prompt-file /dev/stdin <${request}`);

  const [late, written, alone, once] = prompts(world);
  expect(late).toContain('LATE');
  expect(written).toContain('WRITTEN');
  expect([left.stdout, alone.includes('LEFT')]).toEqual(['LEFT\n', false]);
  expect(once.match(/From a file/g)).toHaveLength(1);
});

test('a silent socket is no input, and a silent pipe is refused', async () => {
  const world = createWorld();
  const idle = await world.run(['ask', '--json', '--prompt', 'Why?'], { input: null });
  expect(idle.json).toMatchObject({ classification: 'ok', warnings: [] });
  const silent = await shell(world, 'mkfifo ../pipe; "$0" ask --prompt Why 0<>../pipe', hurried(world, 1));
  expect(silent.code).toBe(3);
  expect(silent.stderr).toMatch(/--file -.*<\/dev\/null/);
  expect(world.calls()).toHaveLength(1);
});

test('a job from a subfolder, and its next turn, get the repository and the piped input', async () => {
  const world = createJobWorld();
  world.initRepo({ 'lib/a.js': 'a', 'tests/t.js': 't' });
  const options = { cwd: join(world.project, 'tests'), input: 'PIPED' };
  const { job_id } = (await world.run(['ask', '--background', '--json', '--prompt', 'Why?'], options)).json;
  await world.job('continue', job_id, '--prompt', 'And?');
  expect((await world.finish(job_id)).code).toBe(0);
  expect(prompts(world)[0]).toContain('PIPED');
  expect(prompts(world).at(-1)).toContain('And?');
  for (const prompt of prompts(world)) {
    expect(prompt).toContain(`The workspace root is ${JSON.stringify(world.project)}`);
    expect(prompt).toContain('current folder is "tests"');
  }
});
