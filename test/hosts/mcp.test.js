import { expect, test } from 'vitest';
import { createHostWorld } from './support/host-world.js';
import { DONE, lead } from './support/lead.js';
import { inTurn } from './support/model-server.js';

const input = { prompt: 'What is the answer?' };

const CLIENTS = {
  claude: {
    add: ['--scope', 'user'],
    flags: ['--allowedTools', 'mcp__agy-dispatch__ask'],
    call: { tool: 'mcp__agy-dispatch__ask', input },
  },
  codex: {
    add: [],
    // Codex waits only briefly for an optional server, and the scripted model calls the tool at once.
    flags: [
      '-c',
      'mcp_servers.agy-dispatch.required=true',
      '-c',
      'mcp_servers.agy-dispatch.startup_timeout_sec=60',
    ],
    call: { tool: 'exec', input: `text(await tools.mcp__agy_dispatch__ask(${JSON.stringify(input)}))` },
  },
};

test.each(Object.entries(CLIENTS))(
  "%s gets an answer through the server, added with the manual's line",
  async (host, { add, flags, call }) => {
    const world = await createHostWorld({ agy: { turns: [{ steps: [{ say: 'Forty-two.' }] }] } });
    await world.run(['setup']);
    // Codex gives a server a bare environment, and the stand-in needs its script.
    const env = ['--env', `STAND_IN_SCRIPT=${world.env.STAND_IN_SCRIPT}`];
    const added = await world.run(
      ['mcp', 'add', ...add, 'agy-dispatch', ...env, '--', `${world.home}/.local/bin/agy-dispatch`, 'mcp'],
      { program: host },
    );
    expect(added.code, added.stderr).toBe(0);

    const { results } = await lead(world, host, null, inTurn(call, DONE), { flags });

    expect(results[0]).toContain('Forty-two.');
    expect(world.calls()).toHaveLength(1);
  },
);
