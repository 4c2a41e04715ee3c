import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { AWKWARD, CMD, createWorld, fromWindows, NODE, toWindows, writeShims } from './support/world.js';

const launcherOf = (world) => join(world.home, '.local/bin/agy-dispatch');
const configFolder = (world) => join(world.home, '.config/agy-dispatch');

/** Runs a line as if it were typed in cmd.exe, with `folder` first on PATH. */
function type(world, folder, line) {
  const env = { Path: `${toWindows(folder)};${world.env.Path}` };
  return world.run(['/d', '/s', '/c', `"${line}"`], { program: CMD, verbatim: true, env });
}

test("npm's shim starts the program that package.json names", async () => {
  const world = createWorld();
  const { bin, version } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));
  const installed = join(world.bin, 'node_modules/agy-dispatch');
  cpSync(world.plugin, join(installed, 'plugin'), { recursive: true });
  await writeShims(join(installed, bin['agy-dispatch']), join(world.bin, 'agy-dispatch'));

  expect(await type(world, world.bin, 'agy-dispatch --version')).toMatchObject({
    stdout: `${version}\n`,
    stderr: '',
  });
});

test('setup installs a launcher that cmd.exe can start, doctor is content, and --undo removes it', async () => {
  const world = createWorld();
  const folder = join(launcherOf(world), '..');
  // Neither the project nor a package.json in the home folder may change what runs.
  world.write('node.cmd', '@echo planted\r\n');
  world.write('../package.json', '{ "type": "module" }');

  const setup = await type(world, join(world.plugin, 'bin'), 'agy-dispatch setup --yes');
  expect(setup.stdout.replace(/\s+/g, ' ')).toMatch(
    /Windows offers no sandbox.*setup --no-confine.*to your Path/,
  );
  expect(existsSync(join(configFolder(world), 'config.yaml'))).toBe(false);
  expect(readdirSync(folder)).toEqual(['agy-dispatch', 'agy-dispatch.cmd', 'agy-dispatch.ps1']);

  const doctor = await type(world, folder, 'agy-dispatch doctor --json');
  expect(doctor.code, doctor.stdout).toBe(0);
  const found = (name) =>
    doctor.json.findings.filter(({ check }) => check === name).map(({ status }) => status);
  expect(['agy', 'git', 'state', 'setup', 'sandbox'].map(found).join()).toBe('ok,ok,ok,ok,note');

  expect((await type(world, folder, 'agy-dispatch ask --prompt "a & b ^ c! 100% é"')).code).toBe(0);
  expect(world.calls()[0].prompt).toContain('a & b ^ c! 100% é');
  expect((await type(world, folder, 'agy-dispatch ask --no-such-flag')).code).toBe(3);

  const undo = await type(world, folder, 'agy-dispatch setup --undo');
  expect(undo).toMatchObject({ code: 0, stderr: '' });
  expect(readdirSync(folder)).toEqual([]);
});

test('the launcher starts the newest version that a host has not given up', async () => {
  const world = createWorld();
  const cache = join(world.home, '.claude/plugins/cache/agy-dispatch/agy-dispatch');
  for (const version of ['99.9.0', '99.10.0', '99.11.0'])
    world.write(join(cache, version, 'bin/agy-dispatch'), `console.log('${version}', process.argv[2])`);
  world.write(join(cache, '99.11.0/.orphaned_at'), '');
  await world.run(['setup']);

  const { stdout } = await world.run([toWindows(launcherOf(world)), AWKWARD], { program: NODE });

  expect(stdout).toBe(`99.10.0 ${AWKWARD}\n`);
});

test('setup --no-confine saves the opt-out beside the sign-in', async () => {
  const world = createWorld();

  expect((await world.run(['setup', '--no-confine', '--sign-in', 'cloud'])).code).toBe(0);

  expect(parse(world.read(join(configFolder(world), 'config.yaml')))).toEqual({
    vendors: { agy: { sign_in: 'cloud' } },
    delegate: { confine: false },
  });
});

test('a Git hook names the launcher as sh reads it, and is known as ours again', async () => {
  const world = createWorld();
  world.initRepo();
  await world.run(['setup']);

  await world.run(['hook', 'install', 'pre-commit']);

  const path = toWindows(launcherOf(world)).replaceAll('\\', '/');
  expect(world.read('.git/hooks/pre-commit')).toContain(`\nexec "${path}" review check --staged\n`);
  expect((await world.run(['hook', 'remove', 'pre-commit', '--json'])).json.action).toBe('removed');
});

test("a host's hook ends although its stdin stays open", async () => {
  const { child, done } = createWorld().start(['hook', 'stop'], { input: null });

  child.stdin.write('{"session_id": "one"}');

  expect(await done).toMatchObject({ code: 0, stderr: '' });
});

/** A schtasks that records its arguments, speaks German, and exits with the code in the file `exit`. */
async function mockSchtasks(world) {
  const script = world.write(
    join(world.bin, 'schtasks.cjs'),
    `#!/usr/bin/env node
    const fs = require('node:fs');
    fs.appendFileSync(__dirname + '/calls', JSON.stringify(process.argv.slice(2)) + '\\n');
    console.error('FEHLER: vielleicht');
    process.exitCode = Number(fs.readFileSync(__dirname + '/exit'));`,
  );
  await writeShims(script, join(world.bin, 'schtasks'));
  return {
    exitWith: (code) => world.write(join(world.bin, 'exit'), String(code)),
    calls: () => world.read(join(world.bin, 'calls')).trim().split('\n').map(JSON.parse),
  };
}

test('the daily check is given to schtasks, runs as defined, and is judged by exit codes', async () => {
  const world = createWorld();
  const schtasks = await mockSchtasks(world);
  schtasks.exitWith(1);
  expect((await world.run(['drift', '--schedule'])).code).toBe(3);
  expect(readdirSync(configFolder(world))).toEqual([]);

  schtasks.exitWith(0);
  expect((await world.run(['drift', '--schedule', '--json'])).json.scheduler).toBe('schtasks');
  const [verb, , name, , file] = schtasks.calls().at(-1);
  expect(verb).toBe('/Create');
  const xml = readFileSync(fromWindows(file), 'utf16le');
  expect(xml).toMatch(/^\ufeff<\?xml/);
  const [, node, script] = /<Arguments>--headless "(.*)" "(.*)"</.exec(xml);
  const env = { AGY_DISPATCH_HOME: undefined, AGY_ADC_AUTH: undefined, Path: '' };
  const ran = await world.run([script], { program: fromWindows(node), env });
  expect(ran.code, ran.stdout + ran.stderr).toBe(0);
  expect(world.probes().map(({ argv }) => argv[0])).toContain('update');

  expect((await world.run(['drift', '--unschedule'])).code).toBe(0);
  expect(schtasks.calls().at(-1)).toEqual(['/Delete', '/TN', name, '/F']);
  expect(readdirSync(configFolder(world))).toEqual([]);
});
