import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { envelope } from '../support/envelope.js';
import { createHostWorld, HOSTS } from './support/host-world.js';
import { DONE, jsonIn, lead, SHELL, skillCommand } from './support/lead.js';
import { inTurn } from './support/model-server.js';
import { installPlugin } from './support/plugin.js';

const ANSWER = 'No, each request is sent once.';
const ANSWERING = { turns: [{ steps: [{ say: ANSWER }] }] };
const QUESTION = "Why doesn't `echo $HOME` or $(echo a) work?";

/** Stands in for the user's approval of one command, and returns the flags that the host needs for it. */
function approve(world, host, command) {
  if (host === 'claude') return ['--allowedTools', `Bash(agy-dispatch ${command} *)`];
  const pattern = JSON.stringify(['agy-dispatch', ...command.split(' ')]);
  world.write(
    join(world.home, '.codex/rules/user.rules'),
    `prefix_rule(pattern=${pattern}, decision="allow")\n`,
  );
  return [];
}

describe.each(HOSTS)('the commands in %s', (host) => {
  async function installed(agy = ANSWERING) {
    const world = await createHostWorld({ agy });
    const root = await installPlugin(world, host);

    /** The user types `/agy-dispatch:NAME`, and the model runs that command's line which begins with `start`. */
    async function type(name, start, { fill = {}, first = [], ...options } = {}) {
      const written = skillCommand(name, `agy-dispatch ${start}`);
      const line = written.replace(/\b[A-Z]{2,}\b/g, (word) => fill[word]);
      const led = await lead(world, host, name, inTurn(...first, SHELL[host](line), DONE), options);

      expect(led.requests[0].user).toContain(written);
      return { ...led, result: led.results.at(-1) };
    }
    return { world, root, type };
  }

  test("ask reads its skill and passes on the user's words, with no approval", async () => {
    const { world, root, type } = await installed();
    const file_path = join(root, 'skills/dispatch-to-agy/SKILL.md');
    const read = { claude: { tool: 'Read', input: { file_path } }, codex: SHELL.codex(`cat ${file_path}`) };

    const { requests, results, result } = await type('ask', 'ask', {
      prompt: QUESTION,
      first: [read[host]],
      fill: { QUESTION: QUESTION.replaceAll("'", `'"'"'`) },
    });

    expect(requests[0].user).toContain(QUESTION);
    expect(results[0]).toContain('# Dispatch to agy');
    expect(jsonIn(result).answer).toContain(ANSWER);
    expect(JSON.stringify(world.calls())).toContain(QUESTION);
    // The model is told of the skills, but of no command that the user did not type.
    expect(requests[0].system + requests[0].user).toContain('agy-dispatch:cross-family-review');
    expect(requests[0].system + requests[0].user).not.toContain('agy-dispatch:cancel');
  });

  test('status and result show a job with no approval', async () => {
    const { world, type } = await installed();
    const started = await world.run(['ask', '--background', '--json', '--prompt', 'Hello']);
    const ID = JSON.parse(started.stdout).job_id;
    await world.run(['job', 'wait', ID]);

    expect((await type('status', 'job list')).result).toContain(ID);
    expect(jsonIn((await type('result', 'job result', { fill: { ID } })).result).answer).toContain(ANSWER);
  });

  test('review runs with no approval', async () => {
    const { world, type } = await installed();
    world.initRepo({ 'notes.txt': 'notes\n' });

    expect(jsonIn((await type('review', 'review')).result).reason).toMatch(/nothing|no change|empty/i);
  });

  test('fix runs once it is approved', async () => {
    const { world, type } = await installed();
    world.initRepo({ 'notes.txt': 'notes\n' });
    const fill = { CHECK: 'true' };

    if (host === 'claude') expect((await type('fix', 'fix', { fill })).result).toContain('approval');
    const { result } = await type('fix', 'fix', { fill, flags: approve(world, host, 'fix') });
    expect(jsonIn(result).reason).toBe('this branch has no review to fix');
  });

  test('delegate starts a worker only with approval', async () => {
    const steps = [{ write: 'src/new.txt', content: 'new\n' }];
    const { world, type } = await installed({
      turns: [{ steps, structured: envelope({ 'src/new.txt': 'created' }) }],
    });
    const fill = { GLOB: 'src/**', CHECK: 'test -f src/new.txt', TASK: 'Add a file.' };
    world.useSandbox().initRepo({ 'notes.txt': 'notes\n' });

    await type('delegate', 'delegate', { fill });
    expect((await world.run(['job', 'list', '--json'])).stdout).not.toContain('job_id');

    const { result } = await type('delegate', 'delegate', { fill, flags: approve(world, host, 'delegate') });
    const { job_id } = jsonIn(result);
    await world.run(['job', 'wait', job_id]);
    const { outcome, reason, delegation_id } = (await world.run(['job', 'result', job_id, '--json'])).json;
    expect(outcome, reason).toBe('verified');

    rmSync(join(world.home, '.codex/rules/user.rules'), { force: true });
    const [diff, discard] = ['diff', 'discard'].map((word) =>
      SHELL[host](`agy-dispatch delegate ${word} ${delegation_id}`),
    );
    const { results } = await lead(world, host, 'delegate', inTurn(diff, discard, DONE));
    expect(results).toEqual([expect.stringContaining('+new'), expect.stringContaining('approval')]);
  });

  test('cancel stops a job only with approval', async () => {
    const { world, type } = await installed({ turns: [{ steps: [{ hang: true }] }] });
    const started = await world.run(['ask', '--background', '--json', '--prompt', 'Hello']);
    const ID = JSON.parse(started.stdout).job_id;
    const state = async () => JSON.parse((await world.run(['job', 'status', ID, '--json'])).stdout).state;

    await type('cancel', 'job cancel', { fill: { ID } });
    expect(await state()).toMatch(/queued|running/);

    await type('cancel', 'job cancel', { fill: { ID }, flags: approve(world, host, 'job cancel') });
    expect(await state()).toBe('cancelled');
  });
});
