import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { version } from '../../../package.json';
import { createWorld } from '../../support/world.js';

const launcherIn = (home) => join(home, '.local/bin/agy-dispatch');
const ruleIn = (home) => join(home, '.codex/rules/agy-dispatch.rules');
const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ name }) => name);

function worldWithCodex() {
  const world = createWorld();
  mkdirSync(join(world.home, '.codex'));
  return world;
}

test('says what it will change, changes it once, and undoes it', async () => {
  const world = worldWithCodex();

  const planned = await world.run(['setup', '--dry-run']);
  expect(planned.stdout.match(/^write /gm)).toHaveLength(5);
  expect(filesIn(world.home)).toEqual([]);

  await world.run(['setup']);
  expect(filesIn(world.home)).toHaveLength(5);
  expect((await world.run(['--prompt', 'Hello'], { program: launcherIn(world.home) })).stdout).toBe('OK\n');
  expect((await world.run(['setup', '--json'])).json.changes.map(({ action }) => action)).toEqual(
    Array(5).fill('keep'),
  );

  rmSync(join(world.home, '.gemini/antigravity-cli'), { recursive: true, force: true });
  const left = filesIn(world.home).filter((name) => !name.startsWith('agy-dispatch'));
  await world.run(['setup', '--undo']);
  expect(filesIn(world.home)).toEqual(left);
});

test("Codex's rule names a command on every line, and none that can write or run", async () => {
  const world = worldWithCodex();
  await world.run(['setup']);

  const patterns = [
    ...readFileSync(ruleIn(world.home), 'utf8').matchAll(/pattern=(\[.*\]), decision="allow"/g),
  ].map(([, json]) => JSON.parse(json));
  const commands = patterns.map((words) => words.slice(1).join(' '));

  expect(patterns).toContainEqual([launcherIn(world.home), 'ask']);
  for (const command of [
    '',
    'call',
    'setup',
    'drift',
    'job',
    'job start',
    'job continue',
    'delegate',
    'gate',
    'waive',
  ]) {
    expect(commands).not.toContain(command);
  }
  for (const words of ['"comment"', '"hook","install"', '"delegate","discard"', '"setup"', '"on"'])
    expect(readFileSync(ruleIn(world.home), 'utf8')).toContain(`${words}], decision="prompt"`);
});

test("leaves somebody else's launcher alone, and gives it no rule", async () => {
  const world = worldWithCodex();
  world.write(launcherIn(world.home), 'mine');

  expect((await world.run(['setup'])).stdout).toMatch(/^skip +launcher .*another file/m);
  expect(existsSync(ruleIn(world.home))).toBe(false);
  await world.run(['setup', '--undo']);
  expect(readFileSync(launcherIn(world.home), 'utf8')).toBe('mine');
});

test.each(['CODEX_HOME', 'CLAUDE_CONFIG_DIR'])(
  'the launcher starts the copy in %s only once it has caught up with the program that ran setup',
  async (variable) => {
    const world = createWorld();
    const env = { [variable]: join(world.root, 'host') };
    async function launchedAfterSetup(cachedVersion) {
      const folder = join(env[variable], 'plugins/cache/agy-dispatch/agy-dispatch', cachedVersion);
      world.write(join(folder, 'bin/agy-dispatch'), 'console.log("cached")');
      await world.run(['setup'], { env });
      return (await world.run(['--version'], { program: launcherIn(world.home) })).stdout;
    }

    expect(await launchedAfterSetup('1.0.0')).toBe(`${version}\n`);
    expect(await launchedAfterSetup(version)).toBe('cached\n');
    expect(await launchedAfterSetup('99.0.0')).toBe('cached\n');
  },
);

test('the launcher follows updates of the plugin, in a home with an awkward name', async () => {
  const world = createWorld();
  const HOME = join(world.root, `it's "my" 100% $HOME`);
  const cached = (name) => join(HOME, 'plugins/cache/agy-dispatch', name, 'bin/agy-dispatch');
  const launch = () => world.run(['--version'], { program: launcherIn(HOME), env: { HOME } });
  cpSync(inject('plugin'), dirname(dirname(cached(version))), { recursive: true });
  await world.run(['setup'], { program: cached(version), env: { HOME } });
  expect((await launch()).stdout).toBe(`${version}\n`);

  for (const newer of ['99.9.0', '99.10.0']) {
    mkdirSync(dirname(cached(newer)), { recursive: true });
    writeFileSync(cached(newer), `console.log('${newer}')`);
  }
  expect((await launch()).stdout).toBe('99.10.0\n');

  rmSync(join(HOME, 'plugins'), { recursive: true });
  expect(await launch()).toMatchObject({ code: 4, stderr: expect.stringContaining('no longer installed') });
});

test('a choice of sign-in is saved in a config file that PowerShell saved as UTF-16', async () => {
  const world = createWorld();
  const file = join(world.home, '.config/agy-dispatch/config.yaml');
  world.write(file, Buffer.from('\ufeff# Mine\r\nstrict: true\r\n', 'utf16le'));

  expect((await world.run(['setup', '--sign-in', 'cloud'])).code).toBe(0);
  expect(readFileSync(file, 'utf8')).toMatch(/^# Mine\r\nstrict: true\r\n.*sign_in: cloud\r\n$/s);
});
