import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { fakeHost } from '../../support/fake-hosts.js';
import { toolResults } from '../../support/tool-results.js';
import { createWorld } from '../../support/world.js';

/** A world with this many ignored files, each of which needs a rule of its own. */
function crowded(count) {
  const world = createWorld();
  world.initRepo({ '.gitignore': '*.o\n' });
  const names = Array.from({ length: count }, (_, index) =>
    world.write(`${'n'.repeat(240)}${index}.o`, 'private'),
  );
  return { world, names };
}

test("agy's rules go in a file when they are too long for an argument", async () => {
  const { world, names } = crowded(600);
  world.script({ turns: [{ steps: [{ read: names.at(-1) }, { read: '.gitignore' }, { say: 'Done' }] }] });

  await world.run(['--prompt', 'Go']);

  expect(toolResults(world)).toMatchObject([
    { error: expect.stringContaining('deny rule') },
    { result: '*.o\n' },
  ]);
  const file = world.calls()[0].argv.at(-1);
  expect([file.endsWith('/settings.json'), existsSync(file)]).toEqual([true, false]);
});

test.each([
  ['codex', 400],
  ['claude', 2000],
])('%s is not started with more hidden paths than its rules can hold', async (vendor, count) => {
  const { world } = crowded(count);
  const host = fakeHost(world, vendor);

  const { json } = await world.run(['--vendor', vendor, '--prompt', 'Go', '--json']);

  expect([json.classification, host.calls()]).toEqual(['config-conflict', []]);
  expect(json.reason).toContain('separate rules');
});
