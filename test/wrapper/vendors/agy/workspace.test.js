import { join } from 'node:path';
import { expect, test } from 'vitest';
import { agentName, findWorkspaceHazard } from '../../../../wrapper/vendors/agy/agents.ts';
import { createWorld } from '../../../support/world.js';

const OURS = agentName('review');
const agent = (frontmatter) => `---\n${frontmatter}\n---\n`;

function repository() {
  const world = createWorld();
  world.write('.git/HEAD', '');
  world.write('sub/file', '');
  return { ...world, hazard: () => findWorkspaceHazard(join(world.project, 'sub')) };
}

test.each([
  ['.agents/hooks.json', ''],
  ['sub/.agent/mcp_config.json', ''],
  ['_agents/plugins.json', ''],
  ['_agent/agents.json', ''],
  ['.agents/plugins/p/hooks.json', ''],
  ['.gemini/config.json', 'not JSON'],
  ['.agents/agents/plain.md', agent(`name: ${OURS}`)],
  ['.agents/agents/escaped/agent.md', agent(`name: "\\x61${OURS.slice(1)}"`)],
  ['.agents/agents/former.md', agent('name: agy-dispatch-review-92dcf9aa')],
  ['.agents/agents/wide.md', Buffer.from(`\ufeff${agent(`name: ${OURS}`)}`, 'utf16le')],
  ['.agents/agents/merged.md', agent(`<<: {name: ${OURS}}`)],
  ['.agents/agents/doubled.md', agent(`name: ${OURS}\nname: other`)],
])('%s is a hazard', async (name, content) => {
  const { write, hazard } = repository();
  const path = write(name, content);
  expect(await hazard()).toBe(path);
});

test('a personal customization folder is searched too', async () => {
  const { write, hazard } = repository();
  write('.gemini/config.json', '{"personal_customization_dir":"mine"}');
  const path = write('mine/hooks.json', '');
  expect(await hazard()).toBe(path);
});

test('text, other agents and whatever is above the repository are no hazard', async () => {
  const { write, hazard } = repository();
  for (const name of [
    '.agents/skills/s/SKILL.md',
    '.agents/plugins/marketplace.json',
    '../.agents/hooks.json',
  ])
    write(name, '');
  write('.agents/agents/theirs.md', agent('name: theirs'));
  expect(await hazard()).toBeUndefined();
});

test('a hazard is named before agy starts, and --trust-workspace goes on', async () => {
  const world = createWorld();
  const path = world.write('.agents/hooks.json', '{}');
  const { json } = await world.run(['--prompt', 'Go', '--json']);
  expect(json).toMatchObject({ classification: 'config-conflict', reason: expect.stringContaining(path) });
  expect(world.calls()).toEqual([]);
  expect((await world.run(['--prompt', 'Go', '--trust-workspace'])).code).toBe(0);
});
