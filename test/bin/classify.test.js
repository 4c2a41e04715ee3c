import { describe, expect, test } from 'vitest';
import { createInProcessWorld } from '../support/in-process-world.js';
import { failure, read, result, say, stream, tool, typedError } from '../support/streams.js';
import { createWorld } from '../support/world.js';

const QUOTA = 'Individual quota reached. Resets in 2h.';

describe('classify', () => {
  test('judges a stream with its stderr and exit code, and starts no vendor', async () => {
    const world = createWorld();
    const files = [world.write('run.ndjson', stream()), '--stderr', world.write('err', typedError(QUOTA))];
    const { code, json } = await world.run(['classify', ...files, '--exit-code', '3', '--json']);
    expect(code).toBe(65);
    expect(json).toMatchObject({
      classification: 'cli-subscription-cap',
      retry_after_seconds: 7200,
      vendor_exit_code: 3,
    });
    expect([...world.calls(), ...world.probes()]).toEqual([]);
  });

  test.each([
    [[], 'ok', 0],
    [['--sandbox', 'read-only'], 'vendor-error', 65],
  ])('with %j, a run that used the shell is %s', async (flags, token, exit) => {
    const world = createWorld();
    const saved = stream(tool('run_command', { CommandLine: 'ls' }), say('Hi'), result({ response: 'Hi' }));
    const file = world.write('run.ndjson', `\uFEFF${saved.replaceAll('\n', '\r\n')}`);
    const { code, stdout } = await world.run(['classify', file, ...flags]);
    expect([code, stdout.split('\n')[0]]).toEqual([exit, token]);
  });

  test('a pipe gives what the file gives, for a long stream and for a run-log', async () => {
    const world = createWorld({ turns: [{ error: QUOTA }] });
    const reads = Array.from({ length: 1500 }, (_, index) => read(`/${index}`, { output: 'x'.repeat(999) }));
    const long = world.write('run.ndjson', stream(...reads, say('Hi'), result({ response: 'Hi' })));
    const { run_log } = (await world.run(['--prompt', 'Go', '--json'])).json;
    const piped = async (file) =>
      (
        await world.run(['-c', 'cat "$1" | "$0" classify /dev/stdin --json', world.cli, file], {
          program: '/bin/sh',
        })
      ).json;

    expect(await piped(long)).toMatchObject({ classification: 'ok', files_read: 1500 });
    expect(await piped(run_log)).toMatchObject({ classification: 'cli-subscription-cap' });
  });
});

test.each([
  [['classify', 'gone.ndjson'], 'gone.ndjson'],
  [['classify', 'notes.txt', '--exit-code', '1.5'], '--exit-code'],
  [['show'], 'no failed run'],
  [['show', 'notes.txt'], 'notes.txt'],
])('%j is a usage error that names "%s"', async (args, named) => {
  const world = createInProcessWorld();
  world.write('notes.txt', 'hello');
  expect(await world.run(args)).toMatchObject({
    code: 3,
    stdout: '',
    stderr: expect.stringContaining(named),
  });
});

test('a failed call can be judged again and shown, with no control characters', async () => {
  const stdout = stream(read('/project/a.js'), failure(`${QUOTA}\u001b[2J`));
  const world = createWorld({ turns: [{ raw: { stdout, exit: 3 } }] });
  const call = await world.run(['call', '--prompt', 'Go', '--sandbox', 'permissive', '--json']);
  const [again, shown] = await Promise.all([
    world.run(['classify', call.json.run_log, '--json']),
    world.run(['show']),
  ]);
  expect(again.json).toMatchObject({ classification: 'cli-subscription-cap', retry_after_seconds: 7200 });
  expect(shown.code).toBe(0);
  expect(shown.stdout).toMatch(
    /^cli-subscription-cap\n[\s\S]*"quota reached" in result[\s\S]*read_file.*a\.js/,
  );
  expect(shown.stdout).not.toContain('\u001b');
});

describe('models', () => {
  test('lists the ids', async () => {
    const { code, json } = await createInProcessWorld({ models: ['one', 'two'] }).run(['models', '--json']);
    expect([code, json.map(({ id }) => id)]).toEqual([0, ['one', 'two']]);
  });

  test('classifies a listing that fails', async () => {
    const world = createInProcessWorld({
      probes: { models: { stderr: 'Error: Please sign in.\n', exit: 1 } },
    });
    const { code, json } = await world.run(['models', '--json']);
    expect([code, json.classification]).toEqual([65, 'oauth-env']);
  });
});
