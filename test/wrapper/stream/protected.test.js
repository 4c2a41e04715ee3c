import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { admit } from '../../../wrapper/stream/admission.ts';
import { vendorNamed } from '../../../wrapper/vendors/index.ts';
import { createWorld } from '../../support/world.js';
import { ANSWER, fold, tool } from './events.js';

function enterWorld() {
  const world = createWorld();
  vi.stubEnv('HOME', world.home);
  vi.stubEnv('AGY_DISPATCH_HOME', world.state);
  onTestFinished(() => vi.unstubAllEnvs());
  return world;
}

test.each(['agy', 'claude', 'codex'])(
  '%s writes a file that runs code only in a trusted workspace',
  (name) => {
    const { project: cwd, write } = createWorld();
    for (const file of ['pkg/a', 'shared/a', '.cursor/a']) write(file, '');
    const links = { 'pkg/.vscode': '../shared', '.cursor/mcp.json': '../servers.json', plain: '.cursor' };
    for (const [link, target] of Object.entries(links)) symlinkSync(target, join(cwd, link));
    const vendor = vendorNamed(name);
    const step = { kind: 'write', state: 'done', tool: vendor.tools.edit.at(-1) };
    const admits = (trustWorkspace) => (target) =>
      !admit({ ...step, target }, { vendor, profile: 'edit', cwd, trustWorkspace });

    const code = [
      '.claude/settings.json',
      'a/.Codex/config.toml',
      'a/.mcp.json',
      '.claude/agents/CLAUDE.md',
      'shared/tasks.json',
      'servers.json',
      'plain/hooks.json',
      `${vendor.ownFolders[0]}/AGENTS.md`,
    ];
    const text = ['CLAUDE.md', 'a/AGENTS.md', '.cursor/rules/style.mdc', 'src/hooks/a.ts'];
    expect([...code, ...text, '.git/config'].filter(admits(false))).toEqual(text);
    expect([...code, '.git/config', '../a'].filter(admits(true))).toEqual(code);
  },
);

test("an edit run writes notes only in its own conversation's folder", () => {
  const { home, project, write } = enterWorld();
  const brain = join(home, '.gemini/antigravity-cli/brain');
  write(join(brain, 'mine/a'), '');
  symlinkSync(home, join(brain, 'mine/out'));
  const init = { event: 'init', conversation_id: 'mine' };
  const note = (path) => tool('write_file', { Path: `${brain}/${path}` });
  const run = (events, profile = 'edit') => fold([...events, ...ANSWER], { profile, cwd: project });

  expect(run([init, note('mine/task.md')])).toMatchObject({ acted: false, evidence: { halt: null } });
  for (const path of ['other/a', 'mine2/a', 'mine', 'mine/../other/a', 'mine/out/a'])
    expect(run([init, note(path)]).evidence.halt?.cause, path).toBe('forbidden-write');
  expect(run([note('mine/task.md'), init]).evidence.halt.cause).toBe('forbidden-write');
  expect(run([init, note('mine/task.md')], 'review').evidence.halt.cause).toBe('forbidden-tool');
});

test.each(['update_steps', 'update_focus'])('%s is harmless', (name) => {
  expect(fold([tool(name), ...ANSWER]).evidence.halt).toBeNull();
});
