import { expect, test } from 'vitest';
import { VERSION } from '../../base/installation.ts';
import { COMMANDS } from '../../bin/commands/index.ts';
import { runInProcess } from '../support/command-line.js';
import { createWorld } from '../support/world.js';

const overview = async (args = ['--help']) => (await runInProcess(createWorld(), args)).stdout;
const commandsIn = (text) => [...text.matchAll(/^ {2}(\w+(?: \w+)?) {2,}[A-Z]/gm)].map(([, name]) => name);

test('the overview groups the commands, everyday ones first', async () => {
  const text = await overview();

  expect(text.match(/^\S.*:$/gm)).toEqual([
    'Everyday:',
    'Review and delegation:',
    'Set-up and health:',
    'When a run fails:',
    'For scripts and other tools:',
    'Examples:',
  ]);
  expect(commandsIn(text)[0]).toBe('ask');
});

test('the overview has one line, within 80 columns, for every command and for nothing else', async () => {
  const text = await overview();
  const listed = commandsIn(text);
  const firstWords = (names) => new Set(names.map((name) => name.split(' ')[0]));

  expect(firstWords(listed)).toEqual(firstWords([...Object.keys(COMMANDS), 'completion']));
  expect(listed).toEqual([...new Set(listed)]);
  expect(text).not.toContain('undefined');
  expect(text.split('\n').filter((line) => line.length > 80)).toEqual([]);
});

test.each([[['-h']], [['help']], [['help', 'help']], [['help', '--help']], [['--help', '--json']]])(
  '%j prints the same overview',
  async (args) => expect(await overview(args)).toBe(await overview()),
);

test("a subcommand's help lists its own positionals, and not its parent's", async () => {
  const { stdout: text } = await createWorld().run(['delegate', 'diff', '--help']);

  expect(text.match(/^ {2}[a-z]+(?= {2})/gm)).toEqual(['  id']);
});

test("a subcommand's help has none of its parent's flags", async () => {
  const { stdout } = await createWorld().run(['review', 'check', '--help']);
  expect(stdout.match(/^ +--[\w-]+/gm).map((flag) => flag.trim())).toEqual([
    '--help',
    '--base',
    '--staged',
    '--pushed',
    '--cwd',
    '--json',
    '--strict',
  ]);
});

test.each([
  [['completion', '--help'], 'Example:'],
  [['completion'], 'agy-dispatch'],
  [['--version'], VERSION],
  [['help', 'job', 'wait'], '--any'],
  [['ask', '-h'], '--prompt-file'],
  [['help', 'call'], '--trust-workspace'],
])('%j prints help', async (args, text) => {
  expect(await createWorld().run(args)).toMatchObject({ code: 0, stdout: expect.stringContaining(text) });
});
