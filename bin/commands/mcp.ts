import { currentFolder } from '../../base/os/path.ts';
import { upgradeIfNeeded } from '../../workflows/upgrade/upgrade.ts';
import { defineCommand } from '../cli/command.ts';

export const command = defineCommand({
  summary: 'Run an MCP server on stdio, with these commands as its tools',
  example: 'mcp',
  json: false,
  options: {
    allowWrites: { type: 'boolean', describe: 'Also allow calls that can change files or run commands' },
  },
  async run({ allowWrites = false }, { strict }) {
    // The server is loaded only here, since help loads every command.
    const { serve } = await import('../../workflows/mcp/server.ts');
    serve({ allowWrites, strict, cwd: currentFolder(), beforeEach: upgradeIfNeeded });
    return 0;
  },
});
