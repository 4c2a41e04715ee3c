import { expect } from 'vitest';
import { openTerminal, terminalTest } from '../support/terminal.js';
import { createWorld } from '../support/world.js';
import { OVERLOAD, QUOTA, turns } from './calls.js';
import { linesAfter, vendorLines } from './screens.js';

terminalTest('an error of several lines is shown once', async () => {
  const said = (await vendorLines({}, 'ask --model absent "Why?"')).join('\n');
  expect([said.match(/invalid model/g).length, said.match(/Available models/g).length]).toEqual([1, 1]);
});

terminalTest("--debug shows the vendor's stderr as it came", async () => {
  const lines = await vendorLines(QUOTA, 'ask --debug "Why?"');
  expect(lines).toContain(`vendor| error: ${QUOTA.error}`);
  expect(lines).toContainEqual(expect.stringMatching(/^vendor\| AGY_ERROR: \{/));
});

terminalTest('the wait before a retry is announced', async () => {
  const world = createWorld(turns(OVERLOAD));
  world.env.AGY_NO_BACKOFF = undefined;
  const terminal = openTerminal(world, 60);
  terminal.run('ask "Why?"');
  await terminal.shows(/^· waiting 1[3-7] s, then trying again$/m);
});

terminalTest.each([40, 80])('a command in backticks is whole at %i columns', async (columns) => {
  const lines = await linesAfter(createWorld(), 'waive', columns);
  const command = '`agy-dispatch waive f-1a2b3c4d --reason "The caller holds the lock"`';
  expect(lines).toContainEqual(expect.stringContaining(command));
  expect(lines).toContain('For example, run');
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
  for (const index of [0, 1, 2, 3, 5])
    expect(screens[index].replace(/^vendor.*/gm, ''), commands[index]).toContain(shown);
  // Our own colours still work.
  expect(screens[5]).not.toContain('u001b[1m');
  expect(terminal.tmux('capture-pane', '-p', '-e')).toContain('\x1b[31m');
});
