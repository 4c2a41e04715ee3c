import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { COMMANDS } from '../../bin/commands/index.ts';
import { createWorld } from '../support/world.js';
import { blocks, PAGES, ROOT, read } from './pages.js';
import { createProject } from './project.js';

const anchors = (page) =>
  [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test.each(PAGES)('%s links only to what exists', (page) => {
  const broken = [...read(page).matchAll(/\]\((?!http)([^)#]*)(?:#([^)]+))?\)/g)].filter(
    ([, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return !existsSync(join(ROOT, target)) || (anchor && !anchors(target).includes(anchor));
    },
  );

  expect(broken.map(([link]) => link)).toEqual([]);
});

test("the manual's config file and batch file are accepted", async ({ onTestFinished }) => {
  const world = await createProject('any', onTestFinished);
  world.write(
    join(world.home, '.config/agy-dispatch/config.yaml'),
    blocks('references/configuration.md', 'yaml')[0],
  );
  const batch = world.write('../batch.yaml', blocks('references/jobs.md', 'yaml')[0]);

  const group = (await world.run(['job', 'start', '--batch', batch])).stdout.trim();

  expect((await world.run(['job', 'wait', group, '--json'])).json.jobs).toMatchObject([
    { state: 'done' },
    { state: 'done' },
  ]);
});

test.concurrent.for(Object.keys(COMMANDS))(
  '%s is in the manual, and its help has an example',
  async (name, { onTestFinished }) => {
    if ((await COMMANDS[name]()).hidden) return expect(read('references/commands.md')).not.toContain(name);
    const { code, stdout } = await createWorld({}, onTestFinished).run([...name.split(' '), '--help']);

    expect(read('references/commands.md')).toContain(`\`${name}\``);
    expect([code, stdout]).toEqual([
      0,
      expect.stringMatching(new RegExp(`Example:\\s+agy-dispatch ${name}`)),
    ]);
  },
);

test('the shell completes commands, subcommands and flags', async () => {
  const world = createWorld();
  const complete = async (...words) =>
    (await world.run(['--get-yargs-completions', 'agy-dispatch', ...words])).stdout.split('\n');

  expect(await complete('re')).toContain('review');
  expect(await complete('job', '')).toContain('wait');
  expect(await complete('job', 'wait', '--')).toContain('--any');
});
