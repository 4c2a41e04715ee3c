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

/** What one command prints when agy plays this turn, without the typed line and the prompt. */
export async function screenOf(turn, command, env) {
  const world = createWorld(turns(turn));
  world.write('src/retry.js', '');
  Object.assign(world.env, env);
  return steady(await linesAfter(world, command));
}

/** Times and the gap before a note differ from run to run. */
export const steady = (lines) =>
  lines
    .slice(
      lines.findIndex((line) => line.endsWith('echo "exit $?"')) + 1,
      lines.findLastIndex((line) => /^exit \d+$/.test(line)) + 1,
    )
    .map((line) => line.replace(/\b\d+ s\b/, 'N s').replace(/ {2,}(?=N s|agy ·)/, '  '));
