import { readFileSync, statSync, utimesSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { ASK, createOperationWorld } from '../../support/operations.js';

const SPY = `process.on('exit', () =>
  require('fs').writeFileSync(__filename + '.json', JSON.stringify(Object.keys(require.cache))));`;

/** Makes a call, and says which of the slow libraries it loaded. */
async function librariesOf(world, command) {
  const spy = world.write('../spy.cjs', SPY);
  const args = ['-r', spy, world.cli, command, '--prompt', 'Hello'];
  const { code, stderr } = await world.run(args, { program: process.execPath });
  expect(code, stderr).toBe(0);
  const modules = JSON.parse(readFileSync(`${spy}.json`, 'utf8'))
    .filter((path) => dirname(path) === join(inject('plugin'), 'lib'))
    .flatMap((path) => inject('bundleContents')[basename(path)]);
  return ['yaml', 'zod', 'execa'].filter((name) =>
    modules.some((path) => path.includes(`node_modules/${name}/`)),
  );
}

test.each(['ask', 'call'])(
  'a second %s obeys the config file without loading yaml or zod',
  async (command) => {
    const world = createOperationWorld();
    world.configure('vendors: {agy: {model: gemini-stand-in-low}}\n');

    expect(await librariesOf(world, command)).toEqual(['yaml', 'zod']);
    expect(await librariesOf(world, command)).toEqual([]);
    expect(world.calls()[1].argv.join(' ')).toContain('gemini-stand-in-low');
  },
);

test('an edit takes effect at once, though the size and the date of the file stay the same', async () => {
  const world = createOperationWorld();
  function forbid(folder) {
    const path = world.configure(`never_send: [${join(world.root, folder)}]\n`);
    utimesSync(path, 1_700_000_000, 1_700_000_000);
    const { size, mtimeMs, ino } = statSync(path);
    return { size, mtimeMs, ino };
  }
  const before = forbid('private');
  await librariesOf(world, 'ask');
  expect(await librariesOf(world, 'ask')).toEqual([]);

  expect(forbid('project')).toEqual(before);
  expect(await world.run(ASK)).toMatchObject({ code: 3, stderr: expect.stringContaining('never_send') });
  expect(world.calls()).toHaveLength(2);
});
