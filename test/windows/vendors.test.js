import { cpSync, existsSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { createWorld, toWindows, UNDER_WINE, writeShims } from './support/world.js';

const slashed = (path) => toWindows(path).replaceAll('\\', '/');
const call = (world, ...flags) => world.run(['call', '--json', '--prompt', 'Go', ...flags]);

function worldWithSecret(script) {
  const world = createWorld(script);
  world.write('.env', 'TOKEN=made-up');
  world.write('src/a.txt', 'plain');
  return world;
}

function writeLongSchema(world) {
  const schema = { type: 'object', description: 'a "long" text '.repeat(3000) };
  return [toWindows(world.write('../schema.json', JSON.stringify(schema))), schema];
}

/** Installs a vendor that only notes how it was started, and the files that these expressions name. */
async function installRecorder(world, name, files = {}) {
  const record = join(world.root, `${name}.json`);
  const reads = Object.entries(files).map(([key, path]) => `${key}: fs.readFileSync(${path}, 'utf8')`);
  const script = world.write(
    join(world.bin, `node_modules/${name}/main.cjs`),
    `#!/usr/bin/env node
    const fs = require('node:fs'), args = process.argv.slice(2), env = process.env;
    if (args[0] === '--version') console.log('999.0.0');
    else fs.writeFileSync(${JSON.stringify(toWindows(record))},
      JSON.stringify({ args, temp: env.TEMP, input: fs.readFileSync(0, 'utf8'), ${reads} }));`,
  );
  await writeShims(script, join(world.bin, name));
  return () => existsSync(record) && JSON.parse(readFileSync(record, 'utf8'));
}

test('agy is found where its installer puts it, and gets its rules in both forms and a long schema as a file', async () => {
  const world = worldWithSecret({ turns: [{ steps: [{ read: '.env' }, { read: 'src/a.txt' }] }] });
  const installed = join(world.home, 'AppData/Local/agy/bin');
  cpSync(world.bin, installed, { recursive: true });
  renameSync(world.bin, `${world.bin}-gone`);
  await call(world, '--schema', writeLongSchema(world)[0]);

  const [{ argv, env }] = world.calls();
  const valueAfter = (flag) => argv[argv.indexOf(flag) + 1];
  expect(valueAfter('--json-schema')).toMatch(/^[A-Z]:\/.*schema\.json$/);
  const secret = join(world.project, '.env');
  expect(JSON.parse(valueAfter('--settings')).permissions.deny).toEqual(
    expect.arrayContaining([`read_file(${slashed(secret).slice(2)})`, `read_file(${toWindows(secret)})`]),
  );
  const results = world.read(join(world.root, 'script.json.results')).trim().split('\n');
  expect(results.map((line) => JSON.parse(line))).toMatchObject([
    { error: expect.stringContaining('deny rule') },
    { result: 'plain' },
  ]);
  expect(env).toMatchObject({ AGY_CLI_DISABLE_AUTO_UPDATE: 'true', TEMP: env.TMPDIR });
});

const HIDDEN = 'hidden from it';
const PROTECTED = 'a protected folder';
const stepOn = (tool, Path) => ({
  line: JSON.stringify({
    event: 'step_update',
    step_update: {
      ...{ step_index: 90, state: 'DONE', step_type: 'tool', tool_name: tool },
      tool_info: { name: tool, parameters: { Path }, output: '1 lines, 5 bytes' },
    },
  }),
});

test.each([
  ['read_file', (top) => `${top.toLowerCase()}\\SRC\\a.txt`, undefined],
  ['read_file', (top) => `${top.toLowerCase()}\\.ENV`, HIDDEN],
  ['read_file', (top) => `${top}\\.env.`, HIDDEN],
  ['read_file', (top) => `\\\\?\\${top}\\.env::$DATA`, HIDDEN],
  ['read_file', (top) => `${top.slice(2)}\\..\\.gitconfig`, HIDDEN],
  ['write_file', (top) => `${top.toLowerCase()}\\src\\new.txt`, undefined],
  ['write_file', (top) => `${top}\\src\\.Claude.\\settings.json`, PROTECTED],
])('a step of %s is judged by the file that Windows opens (%#)', async (tool, spell, reason) => {
  const world = worldWithSecret();
  const steps = [stepOn(tool, spell(toWindows(world.project))), { say: 'Done.' }];
  world.script({ turns: [{ when: '@@final', confirms: true }, { steps }] });
  const audit = join(world.root, 'audit.json');
  const { json } = await world.run(['call', '--json', '--prompt', 'Go', '--sandbox=workspace-write'], {
    env: { AGY_DISPATCH_READ_AUDIT_FILE: toWindows(audit) },
  });
  if (reason) return expect(json).toMatchObject({ reason: expect.stringContaining(reason), answer: null });
  expect(json, json.reason).toMatchObject({ classification: 'ok' });
  const { files_read, writes } = JSON.parse(readFileSync(audit, 'utf8')).digest;
  expect([...files_read, ...writes][0].path).toMatch(/^[A-Z]:\/[^\\]+\.txt$/);
});

test("Claude Code's rules name the drive as a folder, and a long schema goes in the prompt", async () => {
  const world = worldWithSecret();
  world.write('certs [old]/a.pem', 'made-up');
  world.write(
    '.claude/settings.json',
    JSON.stringify({ permissions: { deny: ['Read(/notes/\\[a\\].md)'] } }),
  );
  const recorded = await installRecorder(world, 'claude', {
    settings: "args[args.indexOf('--settings') + 1]",
  });
  const [file, schema] = writeLongSchema(world);
  await call(world, '--vendor=claude', '--schema', file);

  const { args, input, settings } = recorded();
  const top = slashed(world.project).replace(/^(.):/, (_, letter) => `//${letter.toLowerCase()}`);
  expect(JSON.parse(settings).permissions.deny).toEqual(
    expect.arrayContaining([
      `Read(${top}/.env)`,
      `Read(${top}/certs \\[old\\])`,
      `Read(${top}/notes/\\[a\\].md)`,
    ]),
  );
  expect(args).not.toContain('--json-schema');
  expect(JSON.parse(input).message.content[0].text).toContain(JSON.stringify(schema.description));
});

test("Gemini CLI's rules leave each file its plain spelling only, and its sign-in is linked", async () => {
  const world = worldWithSecret();
  world.write('../.gemini/oauth_creds.json', 'made-up');
  const inHome = (name) => `env.GEMINI_CLI_HOME + '/.gemini/${name}'`;
  const recorded = await installRecorder(world, 'gemini', {
    policy: inHome('policies/tools.toml'),
    projects: inHome('projects.json'),
    signIn: inHome('oauth_creds.json'),
  });
  // Wine has no junctions, so there a plain folder stands in for the one to the conversation.
  const preload = world.write(
    join(world.root, 'junction.cjs'),
    "const fs = require('node:fs'); fs.symlinkSync = (_, path) => fs.mkdirSync(path);",
  );
  if (UNDER_WINE) world.env.NODE_OPTIONS = `--require "${slashed(preload)}"`;
  await call(world, '--vendor=gemini', '--sandbox=workspace-write');

  const { policy, projects, signIn, temp } = recorded();
  const rules = parse(policy).rule.sort((a, b) => b.priority - a.priority);
  const matches = (pattern, path) =>
    new RegExp(pattern.replace('(?i)', ''), pattern.startsWith('(?i)') ? 'i' : '').test(
      `{\0"file_path":${JSON.stringify(path)}\0}`,
    );
  const isAllowed = (path) =>
    rules.find(
      ({ toolName, argsPattern = '' }) =>
        (toolName === '*' || toolName.includes('write_file')) && matches(argsPattern, path),
    ).decision === 'allow';
  const top = slashed(world.project);
  const plain = [`${top}/src/a.txt`, 'src/a.txt', './src/a.txt', 'a'];
  const others = [`${top}/.ENV`, 'src\\..\\.env', '.env.', '.env ', '.env::$DATA', 'ENV~1', 'C:.env'];
  others.push('C:/other/a.txt', '\\other', '//server/share/a', `${top}/src/.claude/a.json`);
  expect([...plain, ...others].filter(isAllowed)).toEqual(plain);
  expect(Object.keys(JSON.parse(projects).projects)).toEqual([toWindows(world.project).toLowerCase()]);
  expect([signIn, temp]).toEqual(['made-up', expect.stringContaining('gemini-homes')]);
});

test('Codex is refused with a way out, and is never started', async () => {
  const world = createWorld();
  const recorded = await installRecorder(world, 'codex');
  const { code, stdout, stderr } = await call(world, '--vendor=codex');
  expect(stdout + stderr).toMatch(/does not stop reads.*WSL 2/s);
  expect([code === 0, recorded()]).toEqual([false, false]);
});
