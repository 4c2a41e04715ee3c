import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { envelope } from '../support/envelope.js';
import { leadCodexApproving } from './support/approve.js';
import { createHostWorld } from './support/host-world.js';
import { DONE, jsonIn, SHELL } from './support/lead.js';
import { inTurn } from './support/model-server.js';
import { installPlugin } from './support/plugin.js';

function escalated(command) {
  const { tool, input } = SHELL.codex(command);
  return { tool, input: { ...input, sandbox_permissions: 'require_escalated', justification: 'It writes.' } };
}

test.each(['', '--background'])(
  "in Codex's sandbox, a delegation %s from uncommitted work says how to get out",
  async (flag) => {
    const world = await createHostWorld();
    world.useSandbox().initRepo({ 'notes.txt': 'notes\n' });
    world.write('notes.txt', 'more\n');
    await installPlugin(world, 'codex');
    const start = SHELL.codex(`agy-dispatch delegate --json ${flag} --prompt Add`);

    const { results } = await leadCodexApproving(world, inTurn(start, DONE));

    expect(jsonIn(results[0]).advice).toContain('escalated permissions');
  },
);

test('in Codex, a delegation starts and lands with escalated permissions, and only those two steps ask', async () => {
  const steps = [{ write: 'src/new.txt', content: 'new\n' }];
  const world = await createHostWorld({
    agy: { turns: [{ steps, structured: envelope({ 'src/new.txt': 'created' }) }] },
  });
  world.useSandbox();
  world.initRepo({ 'notes.txt': 'notes\n' });
  world.git('config', 'user.name', 'Test');
  world.git('config', 'user.email', 'test@example.invalid');
  await installPlugin(world, 'codex');
  const start = "agy-dispatch delegate --json --background --verify 'test -f src/new.txt' --prompt Add";

  const { asked, results } = await leadCodexApproving(
    world,
    inTurn(
      SHELL.codex(start),
      escalated(start),
      ({ toolResults }) => SHELL.codex(`agy-dispatch job wait ${jsonIn(toolResults[1]).job_id}`),
      SHELL.codex('agy-dispatch job result --json'),
      ({ toolResults }) => escalated(`agy-dispatch delegate land ${jsonIn(toolResults[3]).delegation_id}`),
      DONE,
    ),
  );

  expect(jsonIn(results[0]).advice).toContain('escalated permissions');
  expect(jsonIn(results[3])).toMatchObject({ outcome: 'verified' });
  expect(asked).toEqual([
    expect.stringContaining('delegate --json'),
    expect.stringContaining('delegate land'),
  ]);
  expect(existsSync(join(world.project, 'src/new.txt')), results[4]).toBe(true);
});
