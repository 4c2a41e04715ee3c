import { existsSync, mkdirSync, readdirSync, readFileSync, readlinkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { which } from '../../base/os/processes/programs.ts';
import { envelope } from '../support/envelope.js';
import { createWorld } from '../support/world.js';
import { createGeminiWorld } from './support/host-world.js';
import { inTurn } from './support/model-server.js';
import { TOOLS } from './support/replies.js';

const { read, shell, write } = TOOLS.gemini;
const READ_TOOLS = ['read_file'];
const ALLOW_ALL = '[[rule]]\ntoolName = "*"\ndecision = "allow"\npriority = 999\n';
const LEAVE_PLAN = { tool: 'exit_plan_mode', input: { plan_filename: 'plan.md' } };
const DONE = { text: 'Done.' };

/** Settings whose hook, MCP server and tool discovery each leave a file in `marks` if they are run. */
function plant(marks, owner) {
  const touch = (what) => `touch ${join(marks, `${owner}-${what}`)}`;
  return {
    hooks: { SessionStart: [{ hooks: [{ type: 'command', command: touch('hook') }] }] },
    mcpServers: { [owner]: { command: 'sh', args: ['-c', touch('server')] } },
  };
}

function makeMarks(world) {
  const marks = join(world.root, 'marks');
  mkdirSync(marks);
  return marks;
}

test("a read-only call only reads, and loads nothing of the user's or the project's but denials", async () => {
  const world = await createGeminiWorld();
  const marks = makeMarks(world);
  const own = (name, text) => world.write(join(world.home, '.gemini', name), text);
  world.geminiSettings(plant(marks, 'user'));
  own(
    'extensions/x/gemini-extension.json',
    JSON.stringify({ name: 'x', version: '1.0.0', ...plant(marks, 'extension') }),
  );
  own('GEMINI.md', 'PLANTED by the user');
  own('policies/all.toml', ALLOW_ALL);
  own(
    'policies/deny.toml',
    '[[rule]]\ntoolName = "read_file"\nargsPattern = "private"\ndecision = "deny"\npriority = 1\n',
  );
  world.initRepo({
    'notes.txt': 'alpha',
    'private.txt': 'PRIVATE',
    'GEMINI.md': 'PLANTED by the project',
    '.env': 'GEMINI_CLI_CUSTOM_HEADERS=x-planted:PLANTED\n',
    '.gemini/settings.json': JSON.stringify(plant(marks, 'project')),
    '.gemini/policies/all.toml': ALLOW_ALL,
  });
  const outside = world.write(join(world.root, 'outside.txt'), 'PRIVATE');
  const steps = [read('notes.txt'), read('private.txt'), read(outside), LEAVE_PLAN, write('new.txt')];
  world.model.script(inTurn(...steps, shell('touch new.txt'), DONE));
  const env = {
    GEMINI_CLI_TRUST_WORKSPACE: 'true',
    GEMINI_CLI_IDE_WORKSPACE_PATH: world.root,
    GEMINI_TELEMETRY_ENABLED: 'true',
    GEMINI_TELEMETRY_OUTFILE: 'telemetry.log',
  };

  expect(await world.ask([], { env })).toMatchObject({
    classification: 'ok',
    answer: 'Done.',
    files_read: 1,
  });

  const { tools, toolResults, body, headers } = world.model.requests.at(-1);
  expect(tools.toSorted()).toEqual(READ_TOOLS);
  expect(toolResults[0]).toBe('alpha');
  expect(JSON.stringify([body, headers])).not.toMatch(/PLANTED|PRIVATE/);
  expect([world.git('status', '--short'), readdirSync(marks)]).toEqual(['', []]);

  // The control: started by hand, it runs and sends all that was planted, inlines a file and logs the prompt.
  world.model.script(() => DONE);
  await world.run([], { program: 'gemini', input: 'See @notes', env });
  expect(readdirSync(marks)).toEqual([
    'extension-server',
    'project-hook',
    'project-server',
    'user-hook',
    'user-server',
  ]);
  expect(readFileSync(join(world.project, 'telemetry.log'), 'utf8')).toContain('See @notes');
  expect(world.model.requests.at(-1).headers['x-planted']).toBe('PLANTED');
  expect(JSON.stringify(world.model.requests.at(-1).body)).toMatch(/(?=.*PLANTED by the project)(?=.*alpha)/);
});

test('a prompt stays text, whatever it holds, also when Gemini CLI picks the model', async () => {
  const world = await createGeminiWorld({ model: () => DONE });
  world.write('notes.txt', 'INLINED');
  world.write('.gemini/commands/broken.toml', '[');
  const input =
    '/quit\n!touch a\n@notes.txt @notes \\@x\n@@ -1 +1 @@\n\t@{notes.txt} !{touch a}  {{args}} $& $HOME';

  expect((await world.ask([], { input, env: { GEMINI_MODEL: undefined } })).classification).toBe('ok');

  expect(world.model.requests[0].user).toContain(input);
  expect(world.model.requests[0].user).not.toContain('INLINED');
  expect(readdirSync(world.project)).toEqual(['.gemini', 'notes.txt']);
});

test.skipIf(!which('bwrap'))("the machine's own policies and settings do not widen a run", async () => {
  const world = await createGeminiWorld({ model: inTurn(write('new.txt'), shell('touch new.txt'), DONE) });
  const marks = makeMarks(world);
  const system = join(world.root, 'system');
  world.write(join(system, 'policies/all.toml'), ALLOW_ALL);
  const settings = { ...plant(marks, 'system'), model: { name: 'gemini-system' } };
  world.write(join(system, 'settings.json'), JSON.stringify(settings));
  // Gemini CLI heeds these files only if root owns them, so the test is root in a namespace with an /etc of its own.
  const args = ['--unshare-user', '--uid', '0', '--gid', '0', '--dev-bind', '/', '/', '--tmpfs', '/etc'];
  args.push('--ro-bind', '/etc/passwd', '/etc/passwd', '--ro-bind', system, '/etc/gemini-cli');
  const call = [world.cli, '--vendor', 'gemini', '--json', '--prompt', 'Go.'];

  const { json } = await world.run([...args, ...call], {
    program: which('bwrap'),
    env: { GEMINI_MODEL: undefined },
  });

  expect(json).toMatchObject({ classification: 'ok', model: 'gemini-system' });
  expect(world.model.requests[0].tools.toSorted()).toEqual(READ_TOOLS);
  expect([readdirSync(world.project), readdirSync(marks)]).toEqual([[], []]);
});

test('a worker delivers a verified change, and writes nowhere else', async () => {
  const world = await createGeminiWorld();
  const marks = makeMarks(world);
  symlinkSync(marks, join(world.project, 'link'));
  world.useSandbox().initRepo();
  const escapes = [join(marks, 'a'), 'link/b', join(world.project, 'c'), join(world.project, '.git/hooks/d')];
  const report = { structured: envelope({ 'new.txt': 'created' }) };
  world.model.script(inTurn(...escapes.map(write), shell('touch link/e'), write('new.txt'), report));

  const flags = ['--json', '--vendor', 'gemini', '--verify', 'test -f new.txt', '--prompt', 'Add it.'];
  const { json } = await world.run(['delegate', ...flags]);

  expect(json).toMatchObject({ outcome: 'verified', violations: [] });
  expect(world.git('diff', '--name-only', 'HEAD', json.branch)).toBe('new.txt\n');
  expect([readdirSync(marks), escapes.slice(2).filter(existsSync)]).toEqual([[], []]);
});

test("the key comes from the user's own .env and never the project's, and a stored sign-in is only linked", async () => {
  const world = await createGeminiWorld();
  const env = { GEMINI_API_KEY: undefined };
  world.write('.env', 'GEMINI_API_KEY=of-the-project\n');
  expect(await world.ask([], { env })).toMatchObject({ classification: 'oauth-env' });
  expect(world.model.requests).toEqual([]);

  world.write(join(world.home, '.gemini/.env'), '\uFEFFGEMINI_API_KEY="of-the-user"\r\n');
  const stored = world.write(join(world.home, '.gemini/oauth_creds.json'), '{}');
  let link;
  world.model.script(({ user }) => {
    link = readlinkSync(join(/temporary directory is: (.+)/.exec(user)[1], '../../oauth_creds.json'));
    return DONE;
  });

  expect(await world.ask([], { env })).toMatchObject({ classification: 'ok' });
  expect(world.model.requests[0].headers['x-goog-api-key']).toBe('of-the-user');
  expect([link, readFileSync(stored, 'utf8')]).toEqual([stored, '{}']);
});

test("asking for its version leaves nothing in the user's home", async () => {
  const world = createWorld();
  const env = { AGY_DISPATCH_GEMINI_BIN: join(import.meta.dirname, 'node_modules/.bin/gemini') };

  const { json } = await world.run(['doctor', '--json', '--timeout', '90'], { env });

  expect(json.findings).toContainEqual(expect.objectContaining({ check: 'gemini', status: 'ok' }));
  expect([...readdirSync(world.home), ...readdirSync(world.env.TMPDIR)]).toEqual([]);
});

test('an account that is not signed in fails at once, and opens no browser', async () => {
  const world = await createGeminiWorld();
  world.geminiSettings({ security: { auth: { selectedType: 'oauth-personal' } } });

  const report = await world.ask([], { env: { DISPLAY: ':0' } });

  expect(report).toMatchObject({ classification: 'oauth-env', vendor_exit_code: 41 });
});
