import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { attachArgs } from '../../wrapper/vendors/codex/settings.ts';
import { createGatewayWorld } from './support/gateway.js';
import { confirming, inTurn } from './support/model-server.js';
import { TOOLS } from './support/replies.js';

const SESSIONS = { claude: '.claude/projects', codex: '.codex/sessions' };

/** With a gateway, Codex runs in a private home. */
async function createPlace(host, server) {
  const world = await createGatewayWorld();
  if (server === 'gateway') {
    delete world.env.MOCK_KEY;
    const provider = `model_providers.own = { name = "own", base_url = "${world.gateway.url}/v1" }`;
    world.write(join(world.home, '.codex/config.toml'), `model_provider = "own"\n${provider}\n`);
  }
  return { world, model: world[server], sessions: join(world.home, SESSIONS[host]) };
}

const PLACES = [
  ['claude', 'model'],
  ['codex', 'model'],
  ['codex', 'gateway'],
];

test.each(PLACES)(
  '%s (%s) resumes in isolation, counts usage once, and says when the conversation is gone',
  async (host, server) => {
    const { world, model, sessions } = await createPlace(host, server);
    world.initRepo({ 'AGENTS.md': 'Project rules', 'CLAUDE.md': 'Project rules' });
    model.script(() => ({ text: 'The first answer.' }));
    const { conversation_id } = await world.ask(host);
    const resume = ['--conversation', conversation_id];
    const made = join(world.project, 'made');
    model.script(inTurn(TOOLS[host].shell(`touch ${made}`), { text: 'The second answer.' }));

    const report = await world.ask(host, resume);

    expect(report).toMatchObject({ answer: 'The second answer.', conversation_id });
    expect(report.usage.total_tokens).toBe(15 * model.requests.length);
    const sent = JSON.stringify(model.requests[1].body);
    expect(sent).toContain('The first answer.');
    expect(sent).not.toContain('Project rules');
    expect(model.requests[1].tools).toEqual(model.requests[0].tools);
    expect(existsSync(made)).toBe(false);

    rmSync(sessions, { recursive: true });
    expect((await world.ask(host, resume)).reason).toContain('no longer has that conversation');
    expect(model.requests).toHaveLength(3);
  },
);

test.each(PLACES)('%s (%s) resumed from another folder edits only that folder', async (host, server) => {
  const { world, model } = await createPlace(host, server);
  const other = join(world.root, 'other');
  world.write(join(other, 'file'), '');
  const edit = ['--sandbox', 'workspace-write'];
  const { conversation_id } = await world.ask(host, edit);
  const paths = [other, world.project].map((folder) => join(folder, 'made'));
  model.script(inTurn(...paths.map(TOOLS[host].write), { text: 'Done.' }));

  const report = await world.ask(host, [...edit, '--cwd', other, '--conversation', conversation_id]);

  expect(paths.map(existsSync), JSON.stringify(report)).toEqual([true, false]);
});

test('a conversation of Codex sends nothing once its provider is no longer the chosen one', async () => {
  const { world } = await createPlace('codex', 'gateway');
  const { conversation_id } = await world.ask('codex', [], { MOCK_KEY: 'dummy-key' });
  expect(world.model.requests).toHaveLength(1);
  const report = await world.ask('codex', ['--conversation', conversation_id]);
  expect(readFileSync(report.run_log, 'utf8')).toContain('no longer configured');
  expect(world.model.requests).toHaveLength(1);
  expect(world.gateway.requests).toEqual([]);
});

test("a conversation from Codex's private home opens in the user's own, where job attach looks", async () => {
  const { world, model } = await createPlace('codex', 'gateway');
  const own = (...args) =>
    world.run(['exec', '--skip-git-repo-check', ...args, '-'], { program: 'codex', input: 'Go' });
  await own();
  const { conversation_id } = await world.ask('codex');

  vi.stubEnv('CODEX_HOME', join(world.home, '.codex'));
  onTestFinished(vi.unstubAllEnvs);
  const args = await attachArgs(conversation_id);
  const resumed = await own(...args.filter((word) => word !== '--no-daemon'));
  expect(resumed.code, resumed.stderr).toBe(0);
  expect(model.requests.at(-1).user).toContain('This is a read-only task.');
});

test.each([
  ['model', ['--sandbox', 'danger-full-access'], false],
  ['model', ['--sandbox', 'workspace-write', '--add-dir', '..'], false],
  ['model', ['--sandbox', 'danger-full-access'], true],
  ['gateway', ['--sandbox', 'danger-full-access'], true],
  ['gateway', ['--sandbox', 'workspace-write', '--add-dir', '..'], true],
])(
  'Codex (%s) does not keep the rights that a person gave a turn with %j (denials: %s)',
  async (server, wider, denies) => {
    const { world, model } = await createPlace('codex', server);
    const edit = ['--sandbox', 'workspace-write'];
    const { conversation_id: id } = await world.ask('codex', edit);
    const turn = await world.run(['exec', '--skip-git-repo-check', ...wider, 'resume', id, '-'], {
      program: 'codex',
      input: 'Go',
    });
    expect(turn.code, turn.stderr).toBe(0);
    world.initRepo({ 'a.js': '' });
    world.write('private', 'The private words.');
    if (denies)
      world.write(
        '.codex/config.toml',
        'default_permissions = "team"\npermissions.team.filesystem.":workspace_roots".private = "deny"\n',
      );
    model.script(
      confirming(
        inTurn(TOOLS.codex.shell('cat private; touch made ../made .git/made'), ({ toolResults }) => ({
          text: toolResults[0],
        })),
      ),
    );

    const { answer } = await world.ask('codex', [...edit, '--conversation', id]);

    expect([world.project, world.root].map((folder) => existsSync(join(folder, 'made')))).toEqual([
      true,
      false,
    ]);
    expect(existsSync(join(world.project, '.git/made'))).toBe(false);
    expect(answer.includes('The private words.')).toBe(!denies);
  },
);

test.each(PLACES)('a review by %s (%s) leaves no conversation', async (host, server) => {
  const { world, model, sessions } = await createPlace(host, server);
  world.initRepo({ 'a.js': 'one\n' });
  world.write('a.js', 'two\n');

  const { stderr } = await world.run(['review', '--legs', host, '--json']);

  expect(model.requests, stderr).not.toHaveLength(0);
  const files = existsSync(sessions) ? readdirSync(sessions, { recursive: true }) : [];
  expect(files.filter((name) => name.endsWith('.jsonl'))).toEqual([]);
});

test("a conversation begun on Codex's built-in provider sends nothing past a gateway that was set since", async () => {
  const world = await createGatewayWorld();
  delete world.env.MOCK_KEY;
  const config = join(world.home, '.codex/config.toml');
  const key = { CODEX_API_KEY: 'dummy-key' };
  const builtIn = `openai_base_url = "${world.model.url}/v1"\n`;
  world.write(config, builtIn);
  const { conversation_id } = await world.ask('codex', [], key);
  const before = world.model.requests.length;
  expect(before).toBeGreaterThan(0);
  const provider = `model_providers.own = { name = "own", base_url = "${world.gateway.url}/v1" }`;
  world.write(config, `${builtIn}model_provider = "own"\n${provider}\n`);

  const report = await world.ask('codex', ['--conversation', conversation_id], key);

  expect(world.model.requests.length, JSON.stringify(report)).toBe(before);
  expect(world.gateway.requests).toEqual([]);
  expect(report.classification).toBe('config-conflict');
  expect(readFileSync(report.run_log, 'utf8')).toContain('provider');
  expect(report.advice).toContain('Start a new conversation');
});
