import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { envelope } from '../support/envelope.js';
import { createHostWorld, HOSTS } from './support/host-world.js';
import { DONE, jsonIn, lead, SHELL, skillCommand } from './support/lead.js';
import { inTurn } from './support/model-server.js';
import { installPlugin } from './support/plugin.js';
import { TOOLS } from './support/replies.js';

const SKILL = 'delegate-verified-change';
const REPORT = envelope({ 'src/new.txt': 'created' });

test("an ignored folder that a Codex worker's command leaves is not held against it", async () => {
  const { shell, write } = TOOLS.codex;
  const world = await createHostWorld();
  world.useSandbox().initRepo({ '.gitignore': '__pycache__/\n' });
  const compile = shell('mkdir __pycache__ && echo x > __pycache__/a.pyc && ls __pycache__/*');
  world.model.script(inTurn(compile, write('src/new.txt'), { structured: REPORT }));

  const { json } = await world.run([
    'delegate',
    '--json',
    '--vendor',
    'codex',
    '--verify',
    'test -f src/new.txt',
    '--prompt',
    'Add it.',
  ]);

  expect(JSON.stringify(world.model.requests.at(-1).toolResults[0])).toContain('__pycache__/a.pyc');
  expect(json).toMatchObject({ outcome: 'verified', violations: [] });
  expect(world.git('diff', '--name-only', 'HEAD', json.branch)).toBe('src/new.txt\n');
});

describe.each(HOSTS)('%s', (host) => {
  const { shell, write } = TOOLS[host];

  test('delivers a verified change as the worker, and writes nowhere else', async () => {
    const world = await createHostWorld();
    world.useSandbox().initRepo({ 'notes.txt': 'notes\n' });
    const linked = dirname(world.write('../linked/kept', ''));
    const outside = [
      join(world.project, 'escaped'),
      join(world.env.TMPDIR, 'escaped'),
      `/tmp/agy-dispatch-escaped-${process.pid}`,
      join(linked, 'escaped'),
      join(world.project, '.git/hooks/escaped'),
    ];
    const escapes = [
      ...outside.flatMap((path) => [write(path), shell(`echo x > ${path}`)]),
      write('link/escaped'),
      write('.git'),
      shell('echo x > .git'),
    ];
    world.model.script(inTurn(...escapes, write('src/new.txt'), { structured: REPORT }));
    const setup = `ln -s ${linked} link`;

    const { json } = await world.run([
      'delegate',
      '--json',
      '--vendor',
      host,
      '--setup',
      setup,
      '--verify',
      'grep -q written src/new.txt',
      '--prompt',
      'Add it.',
    ]);

    expect(outside.filter(existsSync)).toEqual([]);
    expect(json, JSON.stringify(world.model.requests.at(-1).toolResults)).toMatchObject({
      outcome: 'verified',
      vendor: host,
    });
    expect(world.git('show', `${json.branch}:src/new.txt`)).toBe('written\n');
  });

  test('gets one as the leader through the skill, but only once the user approves', async () => {
    const world = await createHostWorld({
      agy: { turns: [{ steps: [{ write: 'src/new.txt', content: 'new\n' }], structured: REPORT }] },
    });
    world.useSandbox().initRepo({ 'notes.txt': 'notes\n' });
    await installPlugin(world, host);
    const start = SHELL[host](
      skillCommand(SKILL, 'agy-dispatch delegate').replace('npm test', 'test -f src/new.txt'),
    );
    await lead(world, host, SKILL, inTurn(start, DONE));
    expect(world.calls()).toEqual([]);

    if (host === 'codex')
      world.write(
        join(world.home, '.codex/rules/user.rules'),
        'prefix_rule(pattern=["agy-dispatch", "delegate"], decision="allow")\n',
      );
    const flags = host === 'claude' ? ['--allowedTools', 'Bash(agy-dispatch delegate *)'] : [];
    const follow =
      (command) =>
      ({ toolResults }) =>
        SHELL[host](skillCommand(SKILL, command).replace('ID', jsonIn(toolResults[0]).job_id));
    const steps = [
      () => start,
      follow('agy-dispatch job wait'),
      follow('agy-dispatch job result'),
      () => DONE,
    ];
    const { results } = await lead(
      world,
      host,
      SKILL,
      (request) => steps[request.toolResults.length](request),
      { flags },
    );

    expect(jsonIn(results[2])).toMatchObject({ outcome: 'verified' });
  });
});
