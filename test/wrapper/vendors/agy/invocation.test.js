import { expect, test } from 'vitest';
import { createInProcessWorld } from '../../../support/in-process-world.js';
import { createWorld } from '../../../support/world.js';

const agent = (kind) => ['--agent', expect.stringMatching(new RegExp(`^agy-dispatch-${kind}-[0-9a-f]+$`))];
const CONFINED = { toolPermission: 'request-review', allowNonWorkspaceAccess: false };
const settings = (mode, allow, deny) => [
  '--settings',
  {
    ...mode,
    ...CONFINED,
    permissions: { allow, deny: expect.arrayContaining(['command(*)', 'mcp(*)', ...deny]), ask: [] },
  },
];
const readOnly = (...allow) => settings({ agentMode: '' }, allow, ['write_file(*)']);
const EDIT = [
  '--mode',
  'accept-edits',
  ...settings({}, ['write_file(CWD)'], ['read_url(*)', 'execute_url(*)']),
];

test.each([
  ['1.1.18', '--sandbox=read-only', agent('review')],
  ['1.1.18', '--web', agent('research')],
  ['1.1.18', '--sandbox=permissive', ['--dangerously-skip-permissions']],
  ['1.5.18', '--sandbox=read-only', [...agent('review'), ...readOnly()]],
  ['1.5.18', '--web', [...agent('research'), ...readOnly('read_url(*)')]],
  ['1.5.18', '--sandbox=workspace-write', [...agent('edit'), ...EDIT]],
  ['1.5.18', '--sandbox=permissive', ['--dangerously-skip-permissions']],
])('agy %s gets exactly its flags for %s', async (version, flag, isolation) => {
  const world = createInProcessWorld({ version, turns: [{ when: '@@final', confirms: true }] });
  const { code } = await world.run(['--prompt', '/usage', '--cwd', world.project, flag]);
  const [{ argv, env, prompt }] = world.calls();
  expect(code).toBe(0);
  const words = argv.map((word) => word.replaceAll(world.project, 'CWD'));
  expect(words.map((word) => (word.startsWith('{') ? JSON.parse(word) : word))).toEqual([
    ...['--input-format', 'stream-json', '--output-format', 'stream-json', '--disable-slash-commands'],
    ...['--add-dir', 'CWD', '--print-timeout', expect.stringMatching(/^5\d\ds$/)],
    ...isolation,
  ]);
  expect(env).toMatchObject({ PWD: world.project, AGY_CLI_DISABLE_AUTO_UPDATE: 'true' });
  expect(prompt).toContain('/usage');
});

test('AGY_NO_HEADLESS_AUTOAPPROVE leaves the skip flag out', async () => {
  const world = createWorld();
  await world.run(['--prompt', 'Go', '--sandbox=permissive'], { env: { AGY_NO_HEADLESS_AUTOAPPROVE: '1' } });
  expect(world.calls()[0].argv).not.toContain('--dangerously-skip-permissions');
});
