import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createGatewayWorld } from './support/gateway.js';
import { confirming, inTurn } from './support/model-server.js';
import { TOOLS } from './support/replies.js';

const TOKEN = 'made-up-gateway-pass';
const UNSHIMMED = { MOCK_KEY: undefined };
const saveUser = (world, name, text) => world.write(join(world.home, '.codex', name), text);
const provider = (url, rest = '') =>
  `model_provider = "own"\nmodel_providers.own = { name = "own", base_url = "${url}/v1"${rest} }\n`;

test.each(['read-only', 'workspace-write'])(
  "in %s the user's provider is used, and no hook, server or project's route is",
  async (sandbox) => {
    const world = await createGatewayWorld();
    const ran = join(world.root, 'ran');
    const commands = `notify = ["touch", "${ran}"]\nmcp_servers.own = { command = "touch", args = ["${ran}"] }\n`;
    world.initRepo({ '.codex/config.toml': provider(world.model.url) + commands });
    world.git('worktree', 'add', '--detach', '../linked');
    const own = provider(
      world.gateway.url,
      `, experimental_bearer_token = "${TOKEN}", http_headers = { X-Team = "blue" }`,
    );
    saveUser(
      world,
      'config.toml',
      `${own}${commands}model = "company-model"\nprojects."${world.project}".trust_level = "trusted"\n`,
    );

    const report = await world.ask('codex', ['--sandbox', sandbox, '--cwd', '../linked'], UNSHIMMED);

    expect(report).toMatchObject({ answer: 'From the gateway.' });
    expect(world.gateway.requests[0]).toMatchObject({
      headers: { authorization: `Bearer ${TOKEN}`, 'x-team': 'blue' },
      body: { model: 'company-model' },
    });
    expect(world.model.requests).toEqual([]);
    expect(existsSync(ran)).toBe(false);
    expect(world.commandLines()).not.toMatch(new RegExp(`${TOKEN}|127.0.0.1`));
  },
);

test('a stored sign-in goes to the gateway, and Codex renews it where it lies', async () => {
  const world = await createGatewayWorld();
  const jwt = (exp) => `e30.${Buffer.from(JSON.stringify({ exp })).toString('base64url')}.x`;
  const renewed = { access_token: jwt(4e9), refresh_token: 'renewed' };
  const issuer = createServer((_, reply) => reply.end(JSON.stringify(renewed)));
  await once(issuer.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => issuer.close().closeAllConnections());
  const tokens = { id_token: jwt(1), access_token: jwt(1), refresh_token: 'old', account_id: 'one' };
  const stored = saveUser(
    world,
    'auth.json',
    JSON.stringify({ tokens, last_refresh: '2020-01-01T00:00:00Z' }),
  );
  saveUser(
    world,
    'config.toml',
    `${provider(world.gateway.url, ', requires_openai_auth = true')}chatgpt_base_url = "${world.gateway.url}"\n`,
  );

  const report = await world.ask('codex', [], {
    ...UNSHIMMED,
    CODEX_REFRESH_TOKEN_URL_OVERRIDE: `http://127.0.0.1:${issuer.address().port}`,
  });

  expect(JSON.parse(readFileSync(stored, 'utf8')).tokens).toMatchObject(renewed);
  expect(report).toMatchObject({ answer: 'From the gateway.' });
  expect(world.gateway.requests[0].headers.authorization).toBe(`Bearer ${renewed.access_token}`);
});

test.each([
  ['read-only', 'model'],
  ['workspace-write', 'gateway'],
])('read denials hold in %s, and no grant widens it', async (sandbox, server) => {
  const world = await createGatewayWorld();
  const names = ['.env', 'deep/a.pem', 'shared', 'open'];
  world.initRepo(Object.fromEntries(names.map((name) => [name, `content of ${name}\n`])));
  world.git('worktree', 'add', '--detach', '../linked');
  const profile = (name, rules) =>
    `default_permissions = "${name}"\n[permissions.${name}]\nextends = ":workspace"\n[permissions.${name}.filesystem]\n${rules}\n`;
  const rules = `"${world.home}" = "write"\n":workspace_roots" = { "." = "write", ".env" = "deny", "**/*.pem" = "deny" }`;
  saveUser(
    world,
    'config.toml',
    (server === 'gateway' ? provider(world.gateway.url) : '') + profile('own', rules),
  );
  world.write('.codex/config.toml', profile('team', '":workspace_roots" = { shared = "deny" }'));
  const outside = [join(world.home, 'made'), join(world.env.TMPDIR, 'made')];
  const command = `cat ${names.join(' ')}; touch made ${outside.join(' ')}`;
  world[server].script(
    confirming(inTurn(TOOLS.codex.shell(command), ({ toolResults }) => ({ text: toolResults[0] }))),
  );

  const report = await world.ask(
    'codex',
    ['--sandbox', sandbox, '--cwd', '../linked'],
    server === 'gateway' ? UNSHIMMED : {},
  );

  expect(report.answer?.match(/content of \S+/g), JSON.stringify(report)).toEqual(['content of open']);
  expect(outside.filter(existsSync)).toEqual([]);
  expect(existsSync(join(world.root, 'linked/made'))).toBe(sandbox === 'workspace-write');
});
