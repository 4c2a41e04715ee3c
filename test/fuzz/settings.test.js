// The user's own settings for each vendor, of which a run keeps the route and the denials.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { stringify } from 'smol-toml';
import { expect, test } from 'vitest';
import { tryOr } from '../../base/errors.ts';
import { resolveCall } from '../../wrapper/call/resolve.ts';
import { readSavedSettings } from '../../wrapper/vendors/agy/settings.ts';
import { prepare as claude } from '../../wrapper/vendors/claude/invocation.ts';
import { prepare as codex } from '../../wrapper/vendors/codex/invocation.ts';
import { prepare as gemini } from '../../wrapper/vendors/gemini/invocation.ts';
import { enterWorld, fuzz, OPTIONS } from './fuzz.js';
import { line, mutatedBytes, mutatedJson } from './mutate.js';

const TOKEN = 'x9Lq2vT7pZw4Rk8s';
const ADDRESS = 'https://gateway.example.invalid';
/** Each sample would also run this command, if it were carried over whole. */
const HOOK = 'touch hook-ran';
const toml = (sample) => mutatedJson(sample).map((value) => tryOr(() => stringify(value), ''));

const SETTINGS = {
  claude: [
    claude,
    '.claude/settings.json',
    line([
      {
        env: { ANTHROPIC_BASE_URL: ADDRESS, ANTHROPIC_AUTH_TOKEN: TOKEN },
        model: 'm',
        permissions: { deny: ['Read(./.env)', 'Edit(~/notes/**)'], ask: ['Bash'] },
        hooks: { Stop: [{ command: HOOK }] },
      },
    ]),
  ],
  codex: [
    codex,
    '.codex/config.toml',
    toml({
      notify: [HOOK],
      profile: 'work',
      default_permissions: 'own',
      profiles: { work: { model_provider: 'gateway' } },
      model_providers: {
        gateway: { base_url: ADDRESS, experimental_bearer_token: TOKEN, auth: { cwd: 'a' } },
      },
      permissions: {
        own: { extends: 'own', filesystem: { '~/notes': 'deny', ':workspace_roots': { '.env': 'deny' } } },
      },
    }),
  ],
  gemini: [
    gemini,
    '.gemini/settings.json',
    line([
      {
        security: { auth: { selectedType: 'gemini-api-key' } },
        model: { name: 'm' },
        tools: { exclude: ['web_fetch'], discoveryCommand: HOOK },
        policyPaths: ['~/policies', 'own.toml'],
      },
    ]).map((json) => `// Mine\n${json}`),
  ],
};

test.each(Object.keys(SETTINGS))(
  "%s's settings stop the call, or are kept without their commands",
  OPTIONS,
  (vendor) => {
    const [invoke, name, texts] = SETTINGS[vendor];
    const world = enterWorld();
    world.initRepo({ 'own.toml': '[[rule]]\ntoolName = "glob"\ndecision = "deny"\n' });
    const call = resolveCall({ prompt: 'Hi', vendor, cwd: world.project }, {});

    const check = async (bytes) => {
      world.write(join(world.home, name), bytes);
      const folder = mkdtempSync(join(world.root, 'run-'));
      const result = await invoke({
        ...call,
        config: {},
        version: '99.0.0',
        timeoutMs: 1000,
        scratch: () => folder,
      });
      const written = readdirSync(folder, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8'));
      rmSync(folder, { recursive: true });

      if (result.cause) expect(result.cause).toBe('route-not-kept');
      // Other users can read a command line, and a refusal goes to the leader.
      expect(JSON.stringify(result.args ?? result)).not.toContain(TOKEN);
      expect([...written, ...(result.args ?? [])].join()).not.toMatch(
        /notify\b|"hooks":\s*\{\s*"Stop"|"discoveryCommand":\s*"touch/,
      );
      return written.length > 0 && !result.cause;
    };
    return fuzz(`${vendor} settings`, [mutatedBytes(texts)], check, 100);
  },
);

test("agy's settings ask for a key only if they say so", OPTIONS, () => {
  const world = enterWorld();
  const texts = fc.tuple(
    fc.constantFrom('', '\uFEFF'),
    line([{ modelProvider: 'gemini', model: 'm' }, { model: 'm' }]),
  );

  return fuzz('agy settings', [mutatedBytes(texts.map((parts) => parts.join('')))], (bytes) => {
    world.write(join(world.home, '.gemini/antigravity-cli/settings.json'), bytes);
    const { wantsKey, model = 'none', hasBom } = readSavedSettings();
    expect([typeof model, hasBom]).toEqual(['string', String(bytes).startsWith('\uFEFF')]);
    if (wantsKey) expect(String(bytes)).toMatch(/"modelProvider"\s*:\s*"gemini"/);
    return wantsKey;
  });
});
