import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createGatewayWorld } from './support/gateway.js';
import { inTurn } from './support/model-server.js';
import { TOOLS } from './support/replies.js';

// A vendor may accept a flag and ignore it, so these tests look at what reaches the model and the disk.

const skill = (name) => `---\nname: ${name}\ndescription: ${name}\n---\n${name}\n`;
const sentTo = (server) => JSON.stringify(server.requests.map(({ body }) => body));
const hooksThatTouch = (path) => ({
  SessionStart: [{ hooks: [{ type: 'command', command: `touch ${path}` }] }],
});

test('claude is offered only its three tools, loads no instructions, and reads nothing outside', async () => {
  const world = await createGatewayWorld();
  const ran = join(world.root, 'ran');
  const outside = world.write(join(world.home, 'private.txt'), 'planted-outside\n');
  for (const folder of [world.home, world.project]) {
    world.write(join(folder, '.claude/CLAUDE.md'), 'planted-instructions\n');
    world.write(join(folder, '.claude/skills/planted-skill/SKILL.md'), skill('planted-skill'));
    world.write(join(folder, '.claude/settings.json'), JSON.stringify({ hooks: hooksThatTouch(ran) }));
  }
  world.write('.mcp.json', JSON.stringify({ mcpServers: { own: { command: 'touch', args: [ran] } } }));
  const { read, write, shell } = TOOLS.claude;
  const search = { tool: 'Grep', input: { pattern: 'outside', path: world.home, output_mode: 'content' } };
  world.model.script(inTurn(read(outside), search, write(ran), shell(`touch ${ran}`), { text: 'Done.' }));

  const { json } = await world.run(['call', '--vendor', 'claude', '--json'], { input: `See @${outside}` });

  expect(json).toMatchObject({ classification: 'ok', answer: 'Done.' });
  // Some builds add a placeholder, which is no tool that can be called.
  const offered = world.model.requests[0].tools.filter((tool) => tool !== 'DeferredToolPlaceholder');
  expect(offered.toSorted()).toEqual(['Glob', 'Grep', 'Read']);
  expect(sentTo(world.model).match(/planted-\w+/g)).toBeNull();
  expect(existsSync(ran)).toBe(false);
});

// A model that Codex does not know is offered another set of tools than its default one.
test.each([[[]], [['--model', 'company-model']]])(
  'codex %j is offered no subagent or search, loads no instructions, and writes nothing',
  async (flags) => {
    const world = await createGatewayWorld();
    const ran = join(world.root, 'ran');
    const server = `mcp_servers.own = { command = "touch", args = ["${ran}"] }\n`;
    world.initRepo({ 'AGENTS.md': 'planted-instructions\n', '.codex/config.toml': server });
    for (const folder of [world.home, world.project]) {
      world.write(join(folder, '.agents/skills/planted-skill/SKILL.md'), skill('planted-skill'));
      world.write(join(folder, '.codex/hooks.json'), JSON.stringify({ hooks: hooksThatTouch(ran) }));
      world.write(
        join(folder, '.codex/rules/own.rules'),
        'prefix_rule(pattern=["touch"], decision="allow")\n',
      );
    }
    world.write(
      join(world.home, '.codex/config.toml'),
      `${server}developer_instructions = "planted-settings"\nprojects."${world.project}".trust_level = "trusted"\n`,
    );
    // A question names the files that are not committed.
    world.git('add', '--all');
    world.git('commit', '--message=Add the settings');
    world.model.script(inTurn(TOOLS.codex.shell(`touch ${ran}`), { text: 'Done.' }));

    expect(await world.ask('codex', flags)).toMatchObject({ classification: 'ok', answer: 'Done.' });

    const sent = sentTo(world.model);
    expect(sent.match(/planted-\w+|spawn_agent|"web_search|web__run/g)).toBeNull();
    expect(world.model.requests.at(-1).toolResults[0]).toMatch(/read-only|not permitted/i);
    expect(existsSync(ran)).toBe(false);
  },
);
