import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { agentName } from '../../../../wrapper/vendors/agy/agents.ts';
import { createWorld } from '../../../support/world.js';

const folderOf = (world) => join(world.home, '.gemini/config/agents');
const fileOf = (world, kind) => join(folderOf(world), `${agentName(kind)}.md`);

test('--setup-agents writes three agents that list only their tools and inherit nothing', async () => {
  const world = createWorld();
  expect((await world.run(['--setup-agents'])).code).toBe(0);
  const extras = {
    review: [],
    research: ['search_web', 'read_url_content'],
    edit: ['write_to_file', 'replace_file_content'],
  };
  expect(readdirSync(folderOf(world))).toHaveLength(3);
  for (const [kind, extra] of Object.entries(extras)) {
    expect(parse(readFileSync(fileOf(world, kind), 'utf8').split('---')[1])).toMatchObject({
      name: agentName(kind),
      inheritCustomizations: false,
      inheritMcp: false,
      commandExecutionPolicy: 'off',
      tools: ['view_file', 'grep_search', 'list_dir', 'find_by_name', ...extra, 'finish'],
    });
  }
});

test('a call writes a missing agent, and refuses a changed one until --setup-agents', async () => {
  const world = createWorld();
  const call = async () => (await world.run(['--prompt', 'Go', '--json'])).json;
  expect((await call()).classification).toBe('ok');
  expect(existsSync(join(world.home, '.gemini/antigravity-cli/settings.json'))).toBe(false);

  const other = world.write('other.md', 'changed');
  rmSync(fileOf(world, 'review'));
  symlinkSync(other, fileOf(world, 'review'));
  expect(await call()).toMatchObject({
    classification: 'config-conflict',
    advice: expect.stringContaining('--setup-agents'),
  });
  expect(world.calls()).toHaveLength(1);

  await world.run(['--setup-agents']);
  expect((await call()).classification).toBe('ok');
  expect(readFileSync(other, 'utf8')).toBe('changed');
});
