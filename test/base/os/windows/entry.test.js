import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { hookScript, isOwnHook } from '../../../../base/os/scripts.ts';
import { companions } from '../../../../base/os/windows/companions.js';
import { nodeLauncher } from '../../../../base/os/windows/launcher.ts';
import { taskXml } from '../../../../base/os/windows/task.ts';
import { createWorld } from '../../../support/world.js';

test('the .cmd and the .ps1 are ASCII with CRLF, so that no code page changes them', () => {
  for (const [, text] of companions('# mark')) expect(text).toMatch(/^(?:[ -~]*\r\n)+$/);
});

test("sh starts Windows's launcher, which spares the user's words from Git Bash's rewriting", () => {
  const world = createWorld();
  const code = 'console.log(process.argv[2], process.env.MSYS2_ARG_CONV_EXCL)';
  const launcher = { mark: '# mark', program: world.write(`Zoë's $a "b"/program`, code) };
  const file = world.write('launcher', nodeLauncher(launcher, '/uninstalled/node'));
  const env = { ...world.env, MSYSTEM: 'MINGW64', MSYS2_ARG_CONV_EXCL: '/mine' };

  const { stdout } = spawnSync('/bin/sh', [file, 'a & b'], { env, encoding: 'utf8' });

  expect(stdout).toMatch(/^a & b --prompt=;.*;\/mine\n$/);
});

test('a launcher whose program is gone says so', () => {
  const file = createWorld().write('launcher', nodeLauncher({ mark: '#', program: '/gone' }, 'node'));

  expect(spawnSync(process.execPath, [file], { encoding: 'utf8' })).toMatchObject({
    status: 4,
    stderr: expect.stringContaining('no longer installed'),
  });
});

test("a task's paths stay text, or are refused", () => {
  expect(taskXml('C:/Program Files/node.exe', 'C:/Users/A&B 5%/d.cjs')).toContain(
    String.raw`--headless "C:\Program Files\node.exe" "C:\Users\A&amp;B 5%\d.cjs"<`,
  );
  expect(() => taskXml('C:/node.exe', 'C:/%OS%/d.cjs')).toThrow('as a variable');
});

test.each([
  ['"C:/Users/Zoë M/agy-dispatch"', true],
  ['"$(other)"', false],
])('a hook that starts %s is ours: %s', (program, isOurs) => {
  expect(isOwnHook(hookScript(`${program} review check --staged`))).toBe(isOurs);
});

test('setup saves the opt-out only when told to, and takes it back', async () => {
  const world = createWorld();
  const saved = async (flag) =>
    (await world.run(['setup', '--json', flag])).json.changes.filter(({ what }) => what === 'commands');

  expect(await saved('--yes')).toEqual([]);
  expect(await saved('--no-confine')).toMatchObject([{ action: 'write', why: 'confine: false' }]);
  expect(await saved('--no-confine')).toMatchObject([{ action: 'keep' }]);
  expect(await saved('--confine')).toMatchObject([{ action: 'write', why: 'confine: true' }]);
});
