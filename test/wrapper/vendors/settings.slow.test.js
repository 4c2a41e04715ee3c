import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { fakeHost } from '../../support/fake-hosts.js';
import { createInProcessWorld } from '../../support/in-process-world.js';

const SECRET = 'plainmadeupword7';
const FILES = { claude: 'settings.json', codex: 'config.toml' };
const PROVIDER = 'model_provider = "own"\n[model_providers.own]\nbase_url = "http://127.0.0.1:1"\n';

async function call(vendor, text, { turn, flags = [], world = createInProcessWorld() } = {}) {
  const host = fakeHost(world, vendor, turn && [turn]);
  const folder = join(world.home, 'moved');
  const file = world.write(join(folder, FILES[vendor]), text);
  const env = { [vendor === 'claude' ? 'CLAUDE_CONFIG_DIR' : 'CODEX_HOME']: folder };
  const { json } = await world.run(['call', '--vendor', vendor, '--prompt', 'Go', '--json', ...flags], {
    env,
  });
  return { json, file, folder, sent: host.calls()[0] };
}
const asSaved = (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`;

test("Claude Code gets the user's route and nothing that loads code, in a file that is then removed", async () => {
  const env = { CLAUDE_CODE_USE_BEDROCK: '1', AWS_PROFILE: 'work', https_proxy: 'http://127.0.0.1:1' };
  const route = { awsAuthRefresh: 'sign-in', forceLoginMethod: 'console' };
  const unsafe = { NODE_OPTIONS: '-r x', PATH: '.', CLAUDE_CODE_USE_POWERSHELL_TOOL: '1' };
  const permissions = { allow: ['Bash'], deny: ['Read(/notes)'] };
  const text = JSON.stringify({ ...route, hooks: {}, permissions, env: { ...env, ...unsafe } }, null, 2);
  const { sent, folder } = await call('claude', asSaved(text));

  expect(JSON.parse(sent.settings)).toEqual({
    ...route,
    env,
    permissions: { deny: [`Read(/${folder}/notes)`] },
  });
  expect(existsSync(sent.argv[sent.argv.indexOf('--settings') + 1])).toBe(false);
});

test("Codex gets the route of the user's profile, in a home that is then removed", async () => {
  const route = 'openai_base_url = "http://127.0.0.1:1"\nmodel = "own"\n';
  const { sent } = await call(
    'codex',
    asSaved(`profile = "work"\nmodel = "other"\n[profiles.work]\n${route}`),
  );

  expect(parse(sent.settings)).toMatchObject({ ...parse(route) });
  expect(existsSync(sent.env.CODEX_HOME)).toBe(false);
});

test('settings that PowerShell saved as UTF-16 are carried too', async () => {
  const { sent } = await call('claude', Buffer.from(asSaved('{"model": "own"}\n'), 'utf16le'));

  expect(JSON.parse(sent.settings).model).toBe('own');
});

test('with no route, Codex keeps its own home and its keyring', async () => {
  const { sent, folder } = await call('codex', 'cli_auth_credentials_store = "keyring"\nmodel = "own"');

  expect(sent.env.CODEX_HOME).toBe(folder);
  expect(sent.argv).toEqual(
    expect.arrayContaining(['--ignore-user-config', 'cli_auth_credentials_store="keyring"']),
  );
});

test.each([
  ['claude', 'parsed', `{"env": ${SECRET}}`],
  ['claude', 'forceLoginMethod', `{"forceLoginMethod": "${SECRET}"}`],
  ['claude', 'not UTF-8', Buffer.from(`{"env": "${SECRET}é"}`, 'latin1')],
  ['codex', 'parsed', `model = ${SECRET}`],
  ['codex', 'model_provider', `model_provider = "${SECRET}"`],
  ['codex', 'profile', `profile = "${SECRET}"`],
  [
    'codex',
    'cli_auth_credentials_store',
    `openai_base_url = "${SECRET}"\ncli_auth_credentials_store = "keyring"`,
  ],
])('%s is refused with the file and "%s", but no value', async (vendor, key, text) => {
  const { json, file, sent } = await call(vendor, text);

  expect([json.classification, sent]).toEqual(['config-conflict', undefined]);
  expect(json.reason).toContain(file);
  expect(json.reason).toContain(key);
  expect(JSON.stringify(json)).not.toContain(SECRET);
});

test.each([
  ['claude', '.claude/settings.json', '{"permissions": {"deny": ["Read(.env)",]}}'],
  ['claude', '.claude/settings.local.json', '{"permissions": {"deny": "Read(.env)"}}'],
  ['codex', '.codex/config.toml', 'default_permissions = '],
  ['codex', '.codex/config.toml', 'default_permissions = "missing"'],
])("%s is refused for a project's broken %s, which holds %s", async (vendor, name, text) => {
  const world = createInProcessWorld();
  const file = world.write(name, text);

  const { json, sent } = await call(vendor, '', { world });

  expect([json.classification, sent]).toEqual(['config-conflict', undefined]);
  expect(json.reason).toContain(file);
});

const profile = (rules) => `default_permissions = "own"\npermissions.own.filesystem = { ${rules} }`;

test.each([
  [profile('":root" = "deny"'), [], 'start a command'],
  [profile('":root" = "deny", ":minimal" = "read"'), [], 'read /'],
  [profile('":root" = "read", ":workspace_roots" = "deny"'), [], 'read /'],
  [profile('":minimal" = "read", ":workspace_roots" = "read"'), ['--add-dir', '../tmp'], '/tmp'],
  ['default_permissions = ":read-only"', ['--sandbox', 'workspace-write'], 'write in'],
  [profile('":root" = "read", ":future" = "deny"'), [], 'does not know'],
])('Codex is not started with %j and %j', async (text, flags, reason) => {
  const { json, file, sent } = await call('codex', text, { flags });

  expect([json.classification, sent]).toEqual(['config-conflict', undefined]);
  expect(json.reason).toContain(file);
  expect(json.reason).toContain(reason);
});

test("no grant of the user's widens Codex's profile, and a denial of a system folder is kept", async () => {
  const world = createInProcessWorld();
  const rules = '":root" = "write", "~" = "write", ":workspace_roots" = "write", "/etc/ssl" = "deny"';

  const { sent } = await call('codex', profile(rules), { world });

  const { permissions } = parse(sent.argv.find((word) => word.startsWith('permissions=')));
  const { filesystem } = permissions['agy-dispatch'];
  expect(filesystem).toMatchObject({
    [world.project]: { '.': 'read' },
    [realpathSync('/etc/ssl')]: { '.': 'deny' },
  });
  expect(['/', world.home].filter((path) => path in filesystem)).toEqual([]);
  expect(JSON.stringify(filesystem)).not.toContain('write');
});

test.each([
  ['claude', JSON.stringify({ env: { ANTHROPIC_CUSTOM_HEADERS: `X-Team: blue\nX-Pass: ${SECRET}` } })],
  ['codex', `${PROVIDER}experimental_bearer_token = "${SECRET}"`],
])('a token that %s echoes stays out of the log', async (vendor, text) => {
  const { json } = await call(vendor, text, { turn: { error: `Rejected ${SECRET} today`, status: 401 } });

  const log = readFileSync(json.run_log, 'utf8');
  expect(log).toContain('Rejected');
  expect(log).not.toContain(SECRET);
});
