import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runInProcess } from '../support/command-line.js';
import { createWorld } from '../support/world.js';
import { ASK, flagOf, writeConfig } from './calls.js';

async function expectRefusal(world, args, cause, env, run = (...given) => runInProcess(world, ...given)) {
  const { code, stdout, stderr } = await run(args, { env });
  expect(stderr).toContain(cause);
  expect(stderr).toMatch(/^agy-dispatch: .+\n.+\n$/);
  expect([code, stdout, world.calls(), world.probes()]).toEqual([3, '', [], []]);
}

test('the real program refuses a mistake in two lines, before spending', () => {
  const world = createWorld();
  return expectRefusal(world, [...ASK, '--timeout', '9999999'], '--timeout cannot be 9999999', {}, world.run);
});

test.each([
  [[], 'the prompt is empty'],
  [['call', '--vendor', 'nobody'], '--vendor cannot be "nobody"'],
  [['call', '--web=yes'], '--web takes no value'],
  [['call', '--model', 'a', '--model', 'b'], '--model is given twice'],
  [['delegate', '--confine', '--no-confine'], 'contradicts an earlier flag'],
  [['job', 'start', '--batch', 'b.yaml', '--max-parallel', '1.5'], '--max-parallel cannot be 1.5'],
  [['delegate', 'land', 'task-1a2b3c4d', '--timeout', '9999999'], '--timeout cannot be 9999999'],
  [['frob'], 'no command "frob"'],
  [['delegate', '--verify', 'npm', 'test', 'Fix it'], "A flag's value needs quotes too"],
  [['delegate', 'continue', 'Add a test'], 'there is no delegation in'],
  [['--prompt'], 'needs a value'],
  [[...ASK, '--prompt-file', 'a'], 'both'],
  [['--prompt-file', 'absent'], 'cannot read'],
  [[...ASK, '--pydantic', 'a:B'], 'Use --schema'],
  [[...ASK, '--timeout', '0'], '--timeout cannot be 0'],
  [[...ASK, '--model=--yolo'], "not a model's name"],
  [[...ASK, '--cwd', 'absent'], 'not a folder'],
  [[...ASK, '--output', 'absent/a'], 'cannot write'],
  [[...ASK, '--web', '--sandbox', 'permissive'], 'cannot be combined'],
  [['ask', ...ASK, '--sandbox', 'permissive'], 'cannot be "permissive"'],
  [['ask', ...ASK, '--output', 'a'], 'no flag --output'],
  [['ask', ...ASK, '--trust-workspace'], 'no flag --trust-workspace'],
  [['ask', ...ASK, '--schema', 'a.mjs:b'], 'does not load a schema module'],
])('%j is refused before spending', (args, cause) => expectRefusal(createWorld(), args, cause));

test.each([
  [['--sandbox', 'workspace-write'], { AGY_DISPATCH_HARDENED: '1' }],
  [['--output', 'a'], { AGY_DISPATCH_HARDENED: '1' }],
  [['--trust-workspace'], { TRIAD_WRAPPER_HARDENED: '1' }],
  [['--schema', 'a.mjs:b'], { AGY_DISPATCH_HARDENED: 'yes' }],
])('%j is refused under %j', (args, env) => expectRefusal(createWorld(), [...ASK, ...args], 'HARDENED', env));

test.each(['--cwd', '--schema', '--output'])('%s cannot leave the allowed roots by a link', (flag) => {
  const world = createWorld();
  symlinkSync(world.home, join(world.project, 'link'));
  return expectRefusal(world, [...ASK, flag, 'link/a'], 'is outside', {
    AGY_DISPATCH_ALLOWED_ROOTS: world.project,
  });
});

test.each([
  [[...ASK, '--cwd', '../home']],
  [['--prompt-file', '../home/private/a']],
  [[...ASK, '--schema', '../home/private/a.mjs:b']],
])('never_send stops %j', (args) => {
  const world = createWorld();
  writeConfig(world, 'never_send: [~/private]');
  return expectRefusal(world, args, 'listed under never_send');
});

test('a misspelt config file, or a broken link to one, does not pass for none', async () => {
  const world = createWorld();
  const path = writeConfig(world, 'never_sent: [~/private]');
  await expectRefusal(world, ASK, 'never_sent');
  rmSync(path);
  symlinkSync(join(world.home, 'moved.yaml'), path);
  await expectRefusal(world, ASK, 'cannot read the config file');
});

test('a flag wins over the environment, which wins over the file', async () => {
  const world = createWorld();
  writeConfig(world, 'vendors: {agy: {model: gemini-stand-in-low}}');
  const env = { AGY_DISPATCH_AGY_MODEL: 'claude-stand-in' };
  await world.run(ASK);
  await world.run(ASK, { env });
  await world.run([...ASK, '--model', 'gpt-stand-in'], { env });
  expect(world.calls().map((call) => flagOf(call, '--model'))).toEqual([
    'gemini-stand-in-low',
    'claude-stand-in',
    'gpt-stand-in',
  ]);
});

test.each(['\n', '\r\n', '\r'])('never_send holds below a comment when lines end in %j', (end) => {
  const world = createWorld();
  writeConfig(world, ['\ufeff# Mine', 'never_send:', `  - ${world.project}`].join(end));
  return expectRefusal(world, ['--prompt', 'Go'], 'listed under never_send');
});

test('a glob under never_send holds in the real program, from a file that PowerShell saved', () => {
  const world = createWorld();
  const text = `\ufeffreview:\r\n  legs:\r\n    # - agy\r\nnever_send:\r\n  - ${world.root}/proj*\r\n`;
  writeConfig(world, Buffer.from(text, 'utf16le'));
  return expectRefusal(world, ASK, 'listed under never_send', {}, world.run);
});

test('a hardened call may write its --output inside the allowed roots', async () => {
  const world = createWorld();
  const env = { AGY_DISPATCH_HARDENED: '1', AGY_DISPATCH_ALLOWED_ROOTS: world.project };
  expect(await world.run([...ASK, '--output', 'a'], { env })).toMatchObject({ code: 0, stdout: '' });
});

test.each([
  ['model', '--yolo'],
  ['effort', 'extreme'],
  ['timeout', '-1'],
])('a bad default %s is blamed on where it stands, by a call and by doctor', async (key, value) => {
  const world = createWorld();
  const variable = `AGY_DISPATCH_AGY_${key.toUpperCase()}`;
  await expectRefusal(world, ASK, variable, { [variable]: value });
  const origin = `vendors.agy.${key} in ${writeConfig(world, `vendors: {agy: {${key}: ${value}}}`)}`;
  await expectRefusal(world, ASK, origin);
  expect(await runInProcess(world, ['doctor'])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(origin),
  });
});

test.each([
  [['ask', 'audit.yaml'], 'put --prompt-file before it'],
  [['delegate', 'audit.yaml'], 'put --prompt-file before it'],
  [['job', 'start', 'audit.yaml'], 'put --batch or --prompt-file before it'],
])('%j is a forgotten flag, and makes no call', (args, advice) => {
  const world = createWorld();
  world.write('audit.yaml', 'objective: Look.\n');
  return expectRefusal(world, args, advice);
});

test.each([
  [['review', 'main'], '`agy-dispatch review --base main'],
  [['waive', 'f-1a2b3c4d', 'It', 'cannot'], '`agy-dispatch waive f-1a2b3c4d --reason "'],
  [['hook', 'install'], '`agy-dispatch hook install pre-push`'],
])('%j is shown an example', (args, example) => expectRefusal(createWorld(), args, example));

test.each([
  ['reveiw', '`review`'],
  ['docter', '`doctor`'],
  ['status', '`job status`'],
  ['delegate lsit', 'delegate list`'],
  ['review chekc', 'review check`'],
  ['job reslut', '`job result`'],
  ['help reveiw', '`review`'],
  ['help job wiat', '`job wait`'],
  ['help nosuch', '--help'],
  ['reveiw --help', '`review`'],
  ['ask --promt Hello', '`--prompt`'],
])('the slip "%s" exits 3 and points to %s', async (line, suggestion) => {
  const world = createWorld();
  const { code, stdout, stderr } = await runInProcess(world, line.split(' '));

  expect({ code, stdout }).toEqual({ code: 3, stdout: '' });
  expect(stderr).toContain(suggestion);
  expect(world.calls()).toEqual([]);
});

test.each([['gate'], ['audit', 'check']])(
  'a mistake in %s exits 64, as its callers expect',
  async (...words) => {
    expect((await runInProcess(createWorld(), [...words, '--nonsense'])).code).toBe(64);
  },
);
