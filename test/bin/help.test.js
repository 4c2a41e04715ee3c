import { expect, test } from 'vitest';
import { VERSION } from '../../base/installation.ts';
import { flagsOf } from '../../base/options.ts';
import { GROUPS, visibleCommands } from '../../bin/commands/index.ts';
import { runInProcess } from '../support/command-line.js';
import { createWorld } from '../support/world.js';

const help = async (line, world = createWorld()) => (await runInProcess(world, line.split(' '))).stdout;
const commandsIn = (text) =>
  [...text.matchAll(/^ {2}([a-z]+(?: [a-z-]+)?) {2,}[A-Z]/gm)].map(([, name]) => name);
const flagsIn = (text) => text.match(/(?<=^ {2}(?:-\w, )?)--[a-z-]+/gm);
const tooWide = (text) => text.split('\n').filter((line) => line.length > 80);

test('--help is one screen of everyday commands, with a line left for the prompt', async () => {
  const { code, stdout } = await createWorld().run(['--help']);

  expect([code, tooWide(stdout)]).toEqual([0, []]);
  expect(stdout.split('\n').length).toBeLessThanOrEqual(24);
  expect(commandsIn(stdout)).toEqual(expect.arrayContaining(['ask', 'review', 'delegate land', 'job']));
  expect(stdout).toContain('agy-dispatch help --all');
});

test.each(['-h', 'help', 'help help', 'help --help', '--help --json'])(
  '%s prints that screen',
  async (line) => expect(await help(line)).toBe(await help('--help')),
);

test.each(['help --all', '--help --all'])('%s lists each command once, and nothing else', async (line) => {
  const text = await help(line);
  const names = (await visibleCommands()).map(([name]) => name);

  expect(commandsIn(text).sort()).toEqual([...names, 'completion'].sort());
  expect(tooWide(text)).toEqual([]);
});

test("each command's help fits 80 columns, and has all of its own flags and no other", async () => {
  const world = createWorld();
  for (const [name, { options }] of await visibleCommands()) {
    const text = await help(`help ${name}`, world);
    const listed = flagsIn(text).filter((flag) => name !== 'ask' || flag !== '--sandbox');

    expect(listed.sort(), name).toEqual(flagsOf(options).sort());
    expect(tooWide(text), name).toEqual([]);
    expect(text, name).not.toContain('undefined');
  }
});

test('flags come in groups, the usual ones first', async () => {
  const text = await help('delegate --help');
  const under = (title) => flagsIn(text.split('\n\n').find((block) => block.startsWith(title)));

  expect(text.match(/^\S.*:$/gm).slice(0, 4)).toEqual(['Example:', 'Commands:', 'Arguments:', 'Flags:']);
  expect(under('Flags:')).toContain('--verify');
  expect(under('Permissions:')).toContain('--allow-network');
});

test.each([
  ['delegate --help', '(default: 2). Give a whole number from 1 to 10.'],
  ['delegate --help', '--confine, --no-confine'],
  ['delegate continue --help', "to pass the checks (default: the task's)"],
  ['ask -h', '-c, --continue'],
  ['help call', 'Give read-only, workspace-write or permissive.'],
  ['help job wait', 'Usage: agy-dispatch job wait ID... [FLAGS]'],
  ['help waive', 'Usage: agy-dispatch waive FINDING --reason '],
  ['completion --help', 'Example: agy-dispatch completion'],
  ['job --help', `${GROUPS.job}. Usage: agy-dispatch job COMMAND`],
  ['--version', VERSION],
])('%s says "%s"', async (line, text) => {
  expect((await help(line)).replace(/\s+/g, ' ')).toContain(text);
});

test('the completion script calls back, and is told of commands, flags and choices', async () => {
  const world = createWorld();
  const complete = async (...words) =>
    (await world.run(['--get-yargs-completions', 'agy-dispatch', ...words])).stdout.split('\n');

  expect((await world.run(['completion'])).stdout).toContain('--get-yargs-completions');
  expect(await complete('delegate', 'land', '--')).toContain('--accept');
  expect(await complete('ask', '--vendor', '')).toContain('codex');
});
