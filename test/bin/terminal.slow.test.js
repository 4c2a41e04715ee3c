import { expect } from 'vitest';
import { fakeHost } from '../support/fake-hosts.js';
import { reviewerTurn } from '../support/reviewer.js';
import { openTerminal, terminalTest } from '../support/terminal.js';
import { createWorld } from '../support/world.js';
import { OVERLOAD, QUOTA, says, turns } from './calls.js';
import { linesAfter, screenOf, steady } from './screens.js';

terminalTest('an error of several lines is shown once', async () => {
  const said = (await screenOf({}, 'ask --model absent "Why?"')).join('\n');
  expect([said.match(/invalid model/g).length, said.match(/Available models/g).length]).toEqual([1, 1]);
});

terminalTest("--debug shows the vendor's stderr as it came", async () => {
  const lines = await screenOf(QUOTA, 'ask --debug "Why?"');
  expect(lines).toContain(`vendor| error: ${QUOTA.error}`);
  expect(lines).toContainEqual(expect.stringMatching(/^vendor\| AGY_ERROR: \{/));
});

const UNKNOWN = { error: 'inference pool is draining for maintenance' };

terminalTest('an unknown failure shows its error, and commands that work as printed', async () => {
  const world = createWorld(turns(UNKNOWN));
  const lines = steady(await linesAfter(world, 'ask "Why?"'));
  expect(lines).toEqual([
    '✗ agy failed with an error that is not known yet:  N s · 1.2k tokens',
    `  │ ${UNKNOWN.error}`,
    '',
    '  agy-dispatch show     # see the run',
    '  agy-dispatch repair   # have a model learn this error',
    'exit 1',
  ]);
  expect((await world.run(['show'])).stdout).toContain(UNKNOWN.error);
  await world.run(['repair']);
  expect(world.calls()[1].prompt).toContain('You study one failed run');
});

terminalTest('a known failure has plain words, and nothing that is meant for an agent', async () => {
  expect(await screenOf(QUOTA, 'ask "Why?"')).toEqual([
    "✗ The plan's quota is used up  agy · N s · 1.2k tokens",
    expect.stringMatching(/^ {2}Wait for the reset, or use another model or vendor\. The limit resets/),
    expect.any(String),
    '',
    '  agy-dispatch show   # see the run',
    'exit 65',
  ]);
});

terminalTest(
  "an agent on a terminal gets the documented lines, and none of a failed run's text",
  async () => {
    const screen = (
      await screenOf({ ...UNKNOWN, stderr: 'draining' }, 'ask "Why?"', { CODEX_THREAD_ID: '1' })
    ).join('\n');
    expect(screen).toMatch(/read-audit \{.*\] \[wrapper\] antigravity unknown exit=1 .*\] run-log: /s);
    expect(screen).not.toContain('draining');
  },
);

terminalTest('stdout and stderr each get a screen only if they are the terminal', async () => {
  const closing = '✓ agy · N s · 1.2k tokens';
  expect(await screenOf(says('Because.'), 'ask Why >out; cat out')).toEqual([closing, 'Because.', 'exit 0']);
  const logged = await screenOf(says('Because.'), 'ask Why 2>log; tail -n 1 log');
  expect(logged).toEqual([
    'Because.',
    expect.stringContaining('] [wrapper] antigravity ok exit=0 '),
    'exit 0',
  ]);
});

terminalTest('a warning has a symbol and plain words, and no time', async () => {
  const world = createWorld(turns(QUOTA));
  fakeHost(world, 'claude', [{ answer: 'Because.' }]);
  const lines = steady(await linesAfter(world, 'ask --fallback claude Why'));
  expect(lines[0]).toMatch(/^! agy has used up its quota, /);
  expect(lines.slice(-4)).toEqual(['Because.', '', '✓ claude · N s · 1.3k tokens', 'exit 0']);
});

terminalTest('Ctrl-C takes the progress away', async () => {
  const world = createWorld(turns({ steps: [{ read: 'a.js' }, { hang: true }] }));
  world.write('a.js', '');
  const terminal = openTerminal(world);
  terminal.run('ask "Why?"');
  await terminal.shows(/^· agy is working +\d+ s\n {2}reading a\.js$/m);
  terminal.press('C-c');
  await terminal.shows(/^✗ Interrupted/m);
  expect(terminal.screen()).not.toMatch(/working|reading|\^C/);
});

terminalTest('each reviewer has a line while it works, and none afterwards', async () => {
  const world = createWorld();
  world.initRepo({ 'a.js': 'one();\n' });
  world.write('a.js', 'two();\n');
  world.script(turns({ steps: [{ awaitFile: `${world.root}/gate` }], findings: [] }));
  fakeHost(world, 'claude', [reviewerTurn(world)]);
  const terminal = openTerminal(world, 40);
  terminal.run('review');
  await terminal.shows(/^✓ claude: gave its verdict +\d+ s$/m);
  await terminal.shows(/^· agy: reviewing.* \d+ s$/m);
  world.write('../gate', '');
  await terminal.shows(/^exit 0$/m);
  expect(terminal.screen()).not.toMatch(/agy: reviewing|gave its verdict/);
});

terminalTest('the wait before a retry is announced', async () => {
  const world = createWorld(turns(OVERLOAD));
  world.env.AGY_NO_BACKOFF = undefined;
  const terminal = openTerminal(world, 60);
  terminal.run('ask "Why?"');
  await terminal.shows(/^ {2}waiting 1[3-7] s, then trying again$/m);
});

terminalTest.each([40, 80])('a command in backticks is whole at %i columns', async (columns) => {
  const lines = await linesAfter(createWorld(), 'waive', columns);
  const command = '`agy-dispatch waive f-1a2b3c4d --reason "The caller holds the lock"`';
  expect(lines).toContainEqual(expect.stringContaining(command));
  expect(lines).toContain('  For example, run');
});

terminalTest("backticks cannot carry a vendor's words past the bar", async () => {
  const world = createWorld(turns({ error: `\`${'forged '.repeat(40)}\`` }));
  await world.run(['ask', 'Why?']);
  const lines = (await linesAfter(world, 'show')).filter((line) => line.includes('forged'));
  expect(lines.length).toBeGreaterThan(3);
  for (const line of lines) expect(line).toMatch(/^ {2}\| .{1,76}$/);
});

terminalTest("a model's escape codes are text on a terminal, and bytes in a pipe", async () => {
  const said = 'a\x1b[2J\x1b[31mb\x9b1mc';
  const shown = String.raw`a\u001b[2J\u001b[31mb\u009b1mc`;
  const turn = { steps: [{ say: said }], stderr: said };
  const world = createWorld({ turns: [turn, turn, turn, turn, { error: said }] });
  expect((await world.run(['ask', 'Why?'])).stdout).toContain(said);
  await world.run(['job', 'wait', (await world.run(['job', 'start', '--prompt', 'Why?'])).stdout.trim()]);
  const terminal = openTerminal(world, 120);
  const commands = ['ask --debug Why', 'ask --json Why', 'job result', 'history show', 'ask Fail', 'show'];
  for (const command of commands) {
    terminal.run(`${command}; echo "after ${command}"`);
    await terminal.shows(new RegExp(`^after ${command}\nexit`, 'm'));
  }
  const screens = terminal.tmux('capture-pane', '-p', '-J', '-S', '-').split(/^after .*$/m);
  expect(screens[0]).toContain(`vendor| ${shown}`);
  for (const index of [0, 1, 2, 3, 4, 5])
    expect(screens[index].replace(/^vendor.*/gm, ''), commands[index]).toContain(shown);
  // Our own colours still work.
  expect(screens[5]).not.toContain('u001b[1m');
  expect(terminal.tmux('capture-pane', '-p', '-e')).toContain('\x1b[31m');
});
