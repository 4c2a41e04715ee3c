import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { createWorld, shellWords } from '../../support/world.js';
import { startModelServer } from './model-server.js';

export const HOSTS = ['claude', 'codex'];

/**
 * A world with the pinned Claude Code and Codex on its PATH, both talking to `world.model`.
 * `model` is that server's script and `agy` the stand-in's.
 */
export async function createHostWorld({ model, agy } = {}, onFinished = onTestFinished) {
  const server = await startModelServer(model);
  onFinished(() => server.close());
  // Codex's sandbox leaves /tmp writable, which would hide what it forbids.
  const world = createWorld(agy, onFinished, { parent: '/var/tmp' });
  const log = join(world.root, 'command-lines');
  for (const [host, lines] of Object.entries({ claude: claudeShim(), codex: codexShim(server.url) })) {
    writeFileSync(
      join(world.bin, host),
      ['#!/bin/sh', `echo "$@" >> ${shellWords([log])}`, ...lines, ''].join('\n'),
      { mode: 0o755 },
    );
  }
  Object.assign(world.env, {
    ANTHROPIC_BASE_URL: server.url,
    ANTHROPIC_API_KEY: 'dummy-key',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    CLAUDE_CODE_MAX_RETRIES: '0',
    MOCK_KEY: 'dummy-key',
  });
  world.write(join(world.home, '.config/agy-dispatch/config.yaml'), 'vendors: {agy: {sign_in: account}}\n');
  return Object.assign(world, { model: server, commandLines: () => readFileSync(log, 'utf8') });
}

const geminiPackage = () =>
  JSON.parse(readFileSync(new URL('../node_modules/@google/gemini-cli/package.json', import.meta.url)));

/** Gemini CLI takes as long to print its version as to answer, so this shell code prints it instead. */
export const quickGeminiVersion = () => `[ "$1" = --version ] && exec echo ${geminiPackage().version}`;

/** A host world that also has the pinned Gemini CLI, signed in with a dummy key. */
export async function createGeminiWorld(scripts) {
  const world = await createHostWorld(scripts);
  writeFileSync(
    join(world.bin, 'gemini'),
    `#!/bin/sh\n${quickGeminiVersion()}\nexec ${shellWords([process.execPath])} ${pinned('gemini')} "$@"\n`,
    { mode: 0o755 },
  );
  Object.assign(world.env, {
    GEMINI_API_KEY: 'dummy-key',
    GEMINI_MODEL: 'gemini-2.5-pro',
    GOOGLE_GEMINI_BASE_URL: world.model.url,
  });
  const geminiSettings = (settings) =>
    world.write(
      join(world.home, '.gemini/settings.json'),
      `// Gemini CLI allows comments.\n${JSON.stringify({
        security: { auth: { selectedType: 'gemini-api-key' } },
        privacy: { usageStatisticsEnabled: false },
        ...settings,
      })}`,
    );
  geminiSettings();
  const ask = async (flags = [], options = {}) =>
    (await world.run(['--vendor', 'gemini', '--json', ...flags], { input: 'Hello.', ...options })).json;
  return Object.assign(world, { geminiSettings, ask });
}

const claudeShim = () => [`exec ${pinned('claude')} "$@"`];

/** The provider goes in flags, so that it holds whatever config.toml says. Unset MOCK_KEY to go without. */
function codexShim(url) {
  const flags = [
    'model_provider=mock',
    'model_providers.mock.name=mock',
    `model_providers.mock.base_url="${url}/v1"`,
    'model_providers.mock.wire_api=responses',
    'model_providers.mock.env_key=MOCK_KEY',
    'model_providers.mock.request_max_retries=0',
    'model_providers.mock.stream_max_retries=0',
    'analytics.enabled=false',
    'check_for_update_on_startup=false',
    // A leader's login shell could reset PATH, and hide the world's programs.
    'allow_login_shell=false',
  ].flatMap((setting) => ['-c', setting]);
  return [
    `if [ "$1" = exec ] && [ -n "$MOCK_KEY" ]; then shift; set -- exec ${shellWords(flags)} "$@"; fi`,
    // A narrow permission profile does not show the world's links to the system's programs.
    'case "$*" in *default_permissions=*) PATH="$PATH:/usr/bin:/bin" ;; esac',
    `if [ "$1" = app-server ]; then set -- "$@" ${shellWords(flags)}; fi`,
    `exec ${pinned('codex')} "$@"`,
  ];
}

/** HOST_BINARIES may name a folder of other builds. A host that is not in it stays at its pinned build. */
function pinned(host) {
  const other = process.env.HOST_BINARIES && join(process.env.HOST_BINARIES, host);
  if (other && existsSync(other)) return shellWords([other]);
  const path = fileURLToPath(new URL(`../node_modules/.bin/${host}`, import.meta.url));
  if (!existsSync(path)) throw new Error(`The pinned ${host} is missing: run npm ci --prefix test/hosts.`);
  return shellWords([path]);
}
