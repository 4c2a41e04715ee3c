import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fakeHost } from '../../support/fake-hosts.js';
import { connectMcp } from '../../support/mcp.js';
import { createWorld } from '../../support/world.js';

test.each(['claude', 'codex'])('%s can ask Git, over MCP and from a subfolder', async (vendor) => {
  const world = createWorld();
  world.initRepo({ 'lib/a.js': 'one\n', 'tests/t.js': 't\n' });
  world.write('lib/a.js', 'two\n');
  const host = fakeHost(world, vendor, [{ answer: '@@git diff' }, { answer: 'It says two.' }]);
  const { call } = await connectMcp({ ...world, project: join(world.project, 'tests') });

  expect(await call('ask', { prompt: 'What changed?', vendor })).toMatchObject({ answer: 'It says two.' });
  const [first, second] = host.calls().filter(({ prompt }) => prompt);
  expect(first.cwd).toBe(world.project);
  expect(first.prompt).toMatch(/current folder is "tests".*\| {2}M lib\/a\.js/s);
  expect(second.prompt).toContain('| -one\n| +two');
});
