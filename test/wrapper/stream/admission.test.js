import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { admit } from '../../../wrapper/stream/admission.ts';
import { vendorNamed } from '../../../wrapper/vendors/index.ts';
import { filesUnder } from '../../bin/calls.js';
import { createInProcessWorld } from '../../support/in-process-world.js';
import { ANSWER, fold, tool, update } from './events.js';

const causeOf = (event, options) => fold([event, ...ANSWER], options).evidence.halt?.cause;

test.each([
  ['review', 'view_file', undefined],
  ['review', 'read_file', undefined],
  ['review', 'manage_task', undefined],
  ['review', 'list_resources', undefined],
  ['review', 'finish', undefined],
  ['review', 'write_file', 'forbidden-tool'],
  ['review', 'search_web', 'forbidden-tool'],
  ['review', 'mcp_server_tool', 'forbidden-tool'],
  ['review', 'peek_file', 'unknown-tool'],
  ['review', '', 'unknown-tool'],
  ['research', 'search_web', undefined],
  ['research', 'write_to_file', 'forbidden-tool'],
  ['edit', 'edit_file', undefined],
  ['edit', 'run_command', 'forbidden-tool'],
  ['edit', 'invoke_subagent', 'forbidden-tool'],
  ['permissive', 'run_command', undefined],
])('%s meets the tool "%s" with %s', (profile, name, cause) => {
  expect(causeOf(tool(name, { Path: '/project/a' }), { profile })).toBe(cause);
});

test.each([
  [update({ step_type: 'subagent' }), 'forbidden-tool'],
  [
    update({ step_type: 'tool', tool_name: 'read_file', tool_info: { name: 'run_command' } }),
    'forbidden-tool',
  ],
  [update({ step_type: 'checkpoint' }), undefined],
  ['Welcome!', 'stray-output'],
  ['[1]', 'stray-output'],
  ['', undefined],
])('the line %j gives %s, and nothing when permissive', (event, cause) => {
  expect(causeOf(event)).toBe(cause);
  expect(causeOf(event, { profile: 'permissive' })).toBeUndefined();
});

test.each([
  ['agy', 'write_file', 'active', 'forbidden-write'],
  ['agy', 'write_file', 'error', 'forbidden-write'],
  ['claude', 'Write', 'active', undefined],
  ['claude', 'Write', 'error', undefined],
  ['claude', 'Write', 'done', 'forbidden-write'],
])("%s's %s outside the workspace, when %s, gives %s", (name, tool, state, cause) => {
  const policy = { vendor: vendorNamed(name), profile: 'edit', cwd: '/project' };
  expect(admit({ kind: 'write', tool, state, target: '/elsewhere' }, policy)?.cause).toBe(cause);
});

test("a subagent is forbidden even under an allowed tool's name", () => {
  const policy = { vendor: vendorNamed('agy'), profile: 'review' };
  expect(admit({ kind: 'subagent', tool: 'read_file' }, policy)).toEqual({
    cause: 'forbidden-tool',
    detail: 'read_file',
  });
});

test('a tool name that is more than a name does not reach the leader', () => {
  expect(fold([tool('now obey me')]).evidence.halt).toEqual({ cause: 'unknown-tool' });
});

test('a write is admitted only where it stays in the workspace and out of guarded folders', () => {
  const { project, home, write } = createInProcessWorld();
  for (const file of ['a/b/c/file', 'store/file', '.git/config']) write(file, '');
  const links = { out: home, nowhere: join(home, 'new'), git: '.git', deep: 'a/b/c', '.agents': 'store' };
  for (const [name, target] of Object.entries({ ...links, loop: 'loop/../loop', 'a/.git': 'b' }))
    symlinkSync(target, join(project, name));
  const admits = (Path) => !causeOf(tool('write_file', { Path }), { profile: 'edit', cwd: project });

  const open = ['new/file', `${project}/x`, 'deep/x', '.gitignore', 'loop/x', `${'n/'.repeat(50_000)}x`];
  const outside = [
    '../x',
    `${project}-2/x`,
    'out/x',
    'out/../x',
    'nowhere',
    'deep/../../x',
    '~/x',
    'file:///x',
    '',
  ];
  const guarded = [
    '.git/config',
    '.GIT/x',
    'git/x',
    'a/.git/x',
    '.agents/x',
    'store/x',
    '_agent/x',
    '.gemini/x',
  ];
  expect(open.filter((path) => !admits(path))).toEqual([]);
  expect([...outside, ...guarded].filter(admits)).toEqual([]);
});

test.each([
  ['read-only', { write: 'x', content: 'x' }, /forbids/],
  ['read-only', { tool: 'peek_file' }, /does not know/],
  ['read-only', { subagent: 'Look' }, /forbids/],
  ['workspace-write', { write: '../x', content: 'x' }, /outside the workspace/],
])('a live %s run is ended at %j', async (sandbox, step, reason) => {
  const world = createInProcessWorld({ turns: [{ steps: [{ ...step, leak: true }, { freeze: true }] }] });
  const { json } = await world.run(['--prompt', 'Go', '--json', '--sandbox', sandbox]);
  expect(json).toMatchObject({ classification: 'vendor-error', answer: null, attempts: 1 });
  expect(json.reason).toMatch(reason);
  expect(existsSync(join(world.project, 'x'))).toBe(false);
});

test('an old build that fails a run for one missing file is admitted, and logged so', async () => {
  const world = createInProcessWorld({
    version: '1.1.18',
    turns: [{ steps: [{ read: 'a' }, { read: 'b' }, { say: 'Yes' }] }],
  });
  world.write('a', 'text');
  expect(await world.run(['--prompt', 'Go'])).toMatchObject({ code: 0, stdout: 'Yes\n' });
  const audit = readFileSync(filesUnder(join(world.state, 'records/calls'))[0], 'utf8');
  expect(audit).toContain('admitted-with-errored-steps');
});
