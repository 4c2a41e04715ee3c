import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CMD, createWorld, toWindows, UNDER_WINE } from './support/world.js';

test('what a vendor starts by a bare name is not taken from the workspace', async () => {
  const world = createWorld();
  world.write(join(world.bin, 'helper.cmd'), '@echo installed\r\n');
  world.write('helper.cmd', '@echo planted\r\n');
  await world.run(['ask', '--prompt', 'Hello']);
  const { env } = world.calls()[0];
  expect(env.NoDefaultCurrentDirectoryInExePath).toBe('1');
  // Wine's cmd.exe ignores that variable.
  if (UNDER_WINE) return;

  const { stdout } = await world.run(['/d', '/c', 'helper'], { program: CMD, env });

  expect(stdout.trim()).toBe('installed');
});

test('the .cmd starts its own namesake when its name is typed in quotes', async () => {
  const world = createWorld();
  world.write('agy-dispatch', 'console.log("planted")');
  const env = { Path: `${toWindows(join(world.plugin, 'bin'))};${world.env.Path}` };

  const { stdout } = await world.run(['/d', '/s', '/c', '""agy-dispatch" --version"'], {
    program: CMD,
    verbatim: true,
    env,
  });

  expect(stdout).toMatch(/^\d+\.\d+\.\d+/);
});
