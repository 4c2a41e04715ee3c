import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import manifest from './package.json';
import { createHostWorld, HOSTS } from './support/host-world.js';
import { inTurn } from './support/model-server.js';
import { TOOLS } from './support/replies.js';

const PACKAGES = { claude: '@anthropic-ai/claude-code', codex: '@openai/codex' };
const WRITABLE = {
  claude: ['-p', '--permission-mode', 'manual', '--allowedTools', 'Bash Write'],
  codex: ['exec', '--skip-git-repo-check', '--sandbox', 'workspace-write', '-'],
};

describe.each(HOSTS)('bare %s', (host) => {
  test('is the pinned version', async () => {
    const world = await createHostWorld();
    const { stdout } = await world.run(['--version'], { program: host });
    expect(stdout).toContain(manifest.dependencies[PACKAGES[host]]);
  });

  // The control for every test that says a scripted write did not happen.
  test('carries out the scripted writes when it is allowed to', async () => {
    const world = await createHostWorld();
    const { shell, write } = TOOLS[host];
    const [byShell, byTool] = ['by-shell', 'by-tool'].map((name) => join(world.project, name));
    world.model.script(inTurn(shell(`echo written > ${byShell}`), write(byTool), { text: 'Both done.' }));

    const run = await world.run(WRITABLE[host], { program: host, input: 'Write two files.' });

    expect(run).toMatchObject({ code: 0, stdout: 'Both done.\n' });
    for (const path of [byShell, byTool]) expect(readFileSync(path, 'utf8')).toBe('written\n');
    expect(world.model.requests[0]).toMatchObject({
      system: expect.stringMatching(new RegExp(host, 'i')),
      user: expect.stringContaining('Write two files.'),
      tools: expect.arrayContaining([host === 'claude' ? 'Bash' : 'exec']),
      schema: null,
    });
  });
});
