import { openTerminal } from '../support/terminal.js';
import { createWorld } from '../support/world.js';
import { turns } from './calls.js';

/** What a terminal shows once a command has ended. */
export async function linesAfter(world, command, columns = 80) {
  const terminal = openTerminal(world, 60);
  terminal.resize(columns, 60);
  terminal.run(command);
  await terminal.shows(/^exit \d+$/m);
  const joined = terminal.tmux('capture-pane', '-p', '-J');
  return joined.split('\n').map((line) => line.trimEnd());
}

export const vendorLines = async (turn, command) =>
  (await linesAfter(createWorld(turns(turn)), command)).filter((line) => line.startsWith('vendor| '));
