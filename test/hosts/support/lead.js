import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject } from 'vitest';

const LEADERS = {
  claude: { sigil: '/', args: ['-p', '--permission-mode', 'manual'] },
  codex: { sigil: '$', args: ['exec', '--skip-git-repo-check', '--sandbox', 'workspace-write', '-'] },
};

export const DONE = { text: 'Done.' };

/**
 * Runs `host` as the leader, after `installPlugin`, for a user who calls `skill` by name and approves nothing.
 * With no skill, `prompt` is all that the user says. Returns the host's `stdout`, the model's `requests`, and the
 * leader's tool `results` in order.
 */
export async function lead(world, host, skill, modelScript, { prompt = 'Go ahead.', flags = [] } = {}) {
  const { sigil, args } = LEADERS[host];
  const before = world.model.requests.length;
  world.model.script(modelScript);

  const input = skill ? `${sigil}agy-dispatch:${skill} ${prompt}` : prompt;
  const { code, stdout, stderr } = await world.run([...args, ...flags], { program: host, input });

  expect(code, stdout + stderr).toBe(0);
  const requests = world.model.requests.slice(before);
  expect(requests, stdout + stderr).not.toHaveLength(0);
  return { stdout, requests, results: requests.at(-1).toolResults };
}

/** A leader's shell call, which waits as long as the host allows. */
export const SHELL = {
  claude: (command) => ({ tool: 'Bash', input: { command, timeout: 600_000 } }),
  codex: (cmd) => ({ tool: 'exec_command', input: { cmd, yield_time_ms: 30_000 } }),
};

/** The first code block or span of a skill that starts with `start`, so that tests run the skill's own words. */
export function skillCommand(skill, start) {
  const text = readFileSync(join(inject('plugin'), 'skills', skill, 'SKILL.md'), 'utf8');
  const commands = [...text.matchAll(/(`{3,})sh\n(.*?)\n\1|`([^`\n]+)`/gs)].map(
    ([, , block, span]) => block ?? span,
  );
  const command = commands.find((candidate) => candidate.startsWith(start));
  if (!command) throw new Error(`The skill ${skill} has no command that starts with "${start}".`);
  return command;
}

/** The JSON object in a shell result, which also holds stderr and the host's own lines. */
export function jsonIn(result) {
  const json = result.match(/^\{".*\}$/m) ?? result.match(/^\{$.*?^\}$/ms);
  if (!json) throw new Error(`There is no JSON object in this result:\n${result}`);
  return JSON.parse(json[0]);
}
