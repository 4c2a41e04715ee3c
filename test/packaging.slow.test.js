import { cpSync, existsSync, readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, inject, test } from 'vitest';
import { parse } from 'yaml';
import { optionName } from '../base/options.ts';
import { COMMANDS } from '../bin/commands/index.ts';
import { READ_ONLY_COMMANDS } from '../workflows/setup/setup.ts';
import { createWorld } from './support/world.js';

const PLUGIN = inject('plugin');
const read = (...path) => readFileSync(join(PLUGIN, ...path), 'utf8');
const frontmatter = (text) => parse(text.match(/^---\n(.*?)\n---\n/s)[1]);

async function npm(world, ...args) {
  const env = { PATH: `${world.env.PATH}:${dirname(process.execPath)}`, npm_config_offline: 'true' };
  const { code, stdout, stderr } = await world.run(args, { program: 'npm', env });
  expect(code, stderr).toBe(0);
  return stdout.trim();
}

async function installGlobally(world, source) {
  const prefix = join(world.home, '.local');
  await npm(world, 'install', '--global', '--allow-git=all', '--prefix', prefix, source);
  return join(prefix, 'bin/agy-dispatch');
}

/** Each installs from the package in `world.project`, and returns the program. */
const INSTALLS = {
  'the plugin folder, copied alone,': (world) => {
    const folder = join(world.home, 'my plugins');
    cpSync(join(world.project, 'plugin'), folder, { recursive: true });
    return join(folder, 'bin/agy-dispatch');
  },
  'the packed tarball': async (world) =>
    installGlobally(world, join(world.project, await npm(world, 'pack'))),
  'a Git URL': (world) => {
    world.initRepo();
    return installGlobally(world, `git+${pathToFileURL(world.project)}`);
  },
};

test.each(Object.keys(INSTALLS))('%s installs offline and runs the demo', async (source) => {
  const world = createWorld();
  cpSync(new URL('../package.json', import.meta.url), join(world.project, 'package.json'));
  cpSync(PLUGIN, join(world.project, 'plugin'), { recursive: true });

  const program = await INSTALLS[source](world);
  rmSync(world.project, { recursive: true });
  const { code, stdout, stderr } = await world.run(['demo'], { program, cwd: world.home });

  expect(code, stderr).toBe(0);
  expect(stdout).toMatch(/ok \(exit 0.*is applied/s);
  expect(realpathSync(program).startsWith(world.home)).toBe(true);
});

describe.each(readdirSync(join(PLUGIN, 'skills')))('the skill %s', (name) => {
  const text = read('skills', name, 'SKILL.md');

  test('is at most 4,000 bytes, and named as its folder', () => {
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(4000);
    expect(frontmatter(text).name).toBe(name);
  });

  test('grants only reads and read-only subcommands, never `agy-dispatch *`', () => {
    const grants = frontmatter(text)['allowed-tools']?.match(/\w+(\(.*?\))?/g) ?? [];
    const allowed = new RegExp(
      `^(Read\\(.+\\)|Bash\\(agy-dispatch (${READ_ONLY_COMMANDS.join('|')})( \\*)?\\))$`,
    );

    expect(grants.filter((grant) => !allowed.test(grant))).toEqual([]);
    expect(text).not.toMatch(/agy-dispatch[ :]?\*/);
  });

  const body = text.split('\n---\n')[1];
  const commands = [...body.matchAll(/(?:^|`)agy-dispatch ([^`\n]+)/gm)].map(([, line]) => {
    const [first, second] = line.split(' ');
    return { line, command: `${first} ${second}` in COMMANDS ? `${first} ${second}` : first };
  });

  test('names only commands and flags that exist', async () => {
    expect(commands).not.toEqual([]);
    for (const { line, command } of commands) {
      const { options = {} } = await COMMANDS[command]();
      const known = [
        'json',
        'strict',
        ...Object.entries(options).map(([key, option]) => optionName(key, option)),
      ];
      for (const [, flag] of line.matchAll(/ --([a-z-]+)/g)) expect(known, line).toContain(flag);
    }
  });

  test('grants each read-only command that it names', () => {
    const readOnly = commands
      .map(({ command }) => command)
      .filter((command) => READ_ONLY_COMMANDS.includes(command));

    expect(readOnly.filter((command) => !text.includes(`Bash(agy-dispatch ${command}`))).toEqual([]);
  });

  test('tells each host what its commands need there', () => {
    const followed = body.match(/^Read `\.\.\/(.+?)`/m)?.[1];
    const whole = followed ? body + read('skills', followed) : body;

    expect(whole).toContain('~/.local/bin/agy-dispatch');
    expect(whole.includes('Bash timeout to 600000')).toBe(whole.includes('--timeout'));
    expect(whole.includes('escalated permissions')).toBe(/job (cancel|continue|retry)/.test(whole));
  });
});

test("the plugin has the users' pages and schemas, and not the maintainers'", () => {
  const wanted = ['install.md', 'formats.md', 'schemas/input/config.json', 'schemas/output/call.json'];
  const unwanted = ['architecture.md', 'measurements.md', 'schemas/stored'];

  expect([...wanted, ...unwanted].filter((path) => existsSync(join(PLUGIN, 'references', path)))).toEqual(
    wanted,
  );
});

test('no shipped page or skill links to a file that is not shipped', () => {
  const shipped = readdirSync(PLUGIN, { recursive: true });
  const links = shipped
    .filter((page) => page.endsWith('.md'))
    .flatMap((page) => {
      const text = read(page);
      const targets = [
        ...text.matchAll(/\]\((?!https?:)([^)#]+)/g),
        // A skill names a file by its relative path, in a code span.
        ...(page.startsWith('skills/') ? text.matchAll(/`(\.\.\/[^`]+)`/g) : []),
      ];
      return targets.map(([, target]) => ({ page, target: join(dirname(page), target).replace(/\/$/, '') }));
    });

  expect(links).toContainEqual({ page: 'skills/dispatch-to-agy/SKILL.md', target: 'references/calls.md' });
  expect(links).toContainEqual({ page: 'references/commands.md', target: 'references/calls.md' });
  expect(links.filter(({ target }) => !shipped.includes(target))).toEqual([]);
});

test('the only agent is the analyzer, whose tools are exactly Read, Grep and Glob', () => {
  expect(readdirSync(join(PLUGIN, 'agents'))).toEqual(['agy-wrapper-repair.md']);
  expect(frontmatter(read('agents/agy-wrapper-repair.md')).tools).toBe('Read');
});
