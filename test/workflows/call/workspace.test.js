import { mkdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { makeCall } from '../../../workflows/call/call.ts';
import { widerWorkspace } from '../../../workflows/call/workspace.ts';
import { createContext, enter } from '../../support/context.js';
import { createWorld } from '../../support/world.js';

const FILES = { 'lib/a.js': 'a', 'pkg/tests/t.js': 't', '.gitignore': 'scratch/\n', '.env': 'A=1' };

test('a question in a subfolder and its follow-up see the repository, and an edit does not', async () => {
  const world = createWorld();
  world.initRepo(FILES);
  for (const name of ['lib/a.js', 'lib/new.js', '.env', 'scratch/x']) world.write(name, 'changed');
  const cwd = join(world.project, 'pkg/tests');
  const context = await createContext(world, { cwd });
  const workspaces = [];
  for (const more of [{}, { continue: true }, { cwd: '.' }, { sandbox: 'workspace-write' }])
    workspaces.push((await makeCall({ prompt: 'Why?', ...more }, context)).call.cwd);

  expect(workspaces).toEqual([world.project, world.project, cwd, cwd]);
  const [first, followUp, narrow, edit] = world.calls().map(({ prompt }) => prompt);
  for (const prompt of [first, followUp]) {
    expect(prompt).toContain('current folder is "pkg/tests"');
    expect(prompt.match(/^\| .*/gm)).toEqual(['|  M lib/a.js', '| ?? lib/new.js']);
  }
  expect(narrow).not.toContain('lib/');
  expect([first, narrow].map((prompt) => prompt.includes('only a part of its repository'))).toEqual([
    false,
    true,
  ]);
  expect(edit).not.toContain('@@git');
});

test('the workspace stops at each bound', async () => {
  const world = createWorld();
  world.initRepo(FILES);
  const at = (name) => join(world.project, name);
  async function workspace(folder, config = {}, env = {}) {
    enter(world, env);
    mkdirSync(at(folder), { recursive: true });
    return relative(world.project, (await widerWorkspace(at(folder), config)) ?? at(folder));
  }
  expect(await workspace('pkg/tests')).toBe('');
  expect(await workspace('pkg/tests', {}, { AGY_DISPATCH_ALLOWED_ROOTS: at('pkg') })).toBe('pkg');
  expect(await workspace('pkg/tests', {}, { HOME: world.project })).toBe('pkg/tests');
  expect(await workspace('pkg/tests', { never_send: [at('lib')] })).toBe('pkg');
  expect(await workspace('lib/deep', { never_send: [at('lib')] })).toBe('lib/deep');
  expect(await workspace('scratch/deep')).toBe('scratch/deep');
  world.write('pkg/.geminiignore', 'data/');
  expect(await workspace('pkg/tests')).toBe('pkg');
});

test.each([
  ['agy', '.gemini/antigravity-cli/settings.json', '{"permissions":{"deny":["read_file(data)"]}}'],
  ['claude', '.claude/settings.json', '{"permissions":{"deny":["Read(./data/*.csv)"]}}'],
  [
    'codex',
    '.codex/config.toml',
    'default_permissions = "p"\n[permissions.p.filesystem.":workspace_roots"]\n"data" = "deny"\n',
  ],
])('a wider workspace does not lift a relative denial of %s', async (vendor, file, settings) => {
  const world = createWorld();
  world.initRepo({ 'pkg/data/rows.csv': 'private', 'pkg/a.js': 'a', 'lib/b.js': 'b' });
  world.write(join(world.home, file), settings);
  enter(world);
  const from = (folder, input) => widerWorkspace(join(world.project, folder), {}, input);
  expect(await from('pkg', { vendor })).toBeUndefined();
  expect(await from('pkg', { vendor: 'gemini', fallback: [vendor] })).toBeUndefined();
  expect(await from('lib', { vendor })).toBe(world.project);
});

test('an attached log counts in ranking the map', async () => {
  const world = createWorld();
  world.initRepo({ 'a.js': 'one', 'm.js': 'function reconcileLedger() {}', 'z.js': 'two' });
  const file = [world.write('../ci.log', `${'.\n'.repeat(20_000)}TypeError in reconcileLedger\n`)];
  await makeCall({ prompt: 'Why?', file }, await createContext(world));
  expect(world.calls()[0].prompt).toContain('first:\nm.js\n');
});
