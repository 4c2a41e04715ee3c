import { existsSync, lstatSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createInProcessWorld } from '../support/in-process-world.js';

const KEY = { GEMINI_API_KEY: 'dummy-key' };
const ADC = { AGY_ADC_AUTH: 'true' };
const PROVIDER = '{"modelProvider": "gemini"}';
const UTF16 = Buffer.from(`\ufeff${PROVIDER}`, 'utf16le');
const ASK = ['ask', '--prompt', 'Go'];
const FAQ = /not\s+supported\s+under\s+consumer\s+plans.*antigravity\.google\/docs\/faq/s;

function worldWith({ chosen, saved, env, version }) {
  const world = createInProcessWorld({ version });
  world.config = join(world.home, '.config/agy-dispatch/config.yaml');
  if (chosen) world.write(world.config, `vendors: {agy: {sign_in: ${chosen}}}`);
  if (saved) world.write(join(world.home, '.gemini/antigravity-cli/settings.json'), saved);
  Object.assign(world.env, { AGY_ADC_AUTH: undefined }, env);
  return world;
}

test.for([
  [{ env: KEY }, 'config-conflict'],
  [{ env: { AGY_ADC_AUTH: '1' } }, 'config-conflict'],
  [{ saved: '{"modelProvider": ', env: KEY }, 'config-conflict'],
  [{ saved: PROVIDER }, 'oauth-env'],
  [{ saved: `\ufeff${PROVIDER}\r\n`, env: KEY }, 'ok', 'api-key'],
  [{ saved: PROVIDER, env: KEY, version: '1.2.0' }, 'ok', 'api-key'],
  [{ saved: UTF16, env: KEY }, 'ok', 'api-key'],
  [{ saved: UTF16, env: KEY, version: '1.2.0' }, 'config-conflict'],
  [{ env: ADC }, 'ok', 'cloud'],
  [{ chosen: 'api-key', env: ADC }, 'oauth-env'],
  [{ chosen: 'api-key', env: KEY, version: '1.2.0' }, 'config-conflict'],
  [{ chosen: 'cloud', saved: PROVIDER, env: KEY }, 'ok', 'cloud'],
  [{ chosen: 'account', env: KEY }, 'ok', 'account'],
])('a call takes the right route, or none: %j', async ([setting, token, route]) => {
  const world = worldWith(setting);
  const { json } = await world.run([...ASK, '--json']);
  expect(json).toMatchObject({ classification: token, warnings: [] });
  expect(world.calls().map((call) => call.route)).toEqual(route ? [route] : []);
});

const GATEWAY = { AGY_LLM_GATEWAY_URL: 'https://gateway.example.invalid' };

test.for([
  [{ env: GATEWAY }, 'ok'],
  [{ chosen: 'gateway', env: GATEWAY }, 'ok'],
  [{ chosen: 'gateway' }, 'oauth-env'],
  [{ env: GATEWAY, version: '1.5.0' }, 'config-conflict'],
])('a gateway is a route, and never falls back to an account: %j', async ([setting, token]) => {
  const world = worldWith(setting);
  expect((await world.run([...ASK, '--json'])).json.classification).toBe(token);
  expect(world.calls()).toHaveLength(token === 'ok' ? 1 : 0);
});

test.for([
  ['api-key', 'GEMINI_API_KEY'],
  ['cloud', 'gcloud auth'],
  ['gateway', 'AGY_LLM_GATEWAY_API_KEY'],
  ['account', 'in a terminal and sign in'],
])('a 401 on the route %s names %s', async ([chosen, words]) => {
  const world = worldWith({ chosen, env: { ...KEY, ...GATEWAY } });
  world.script({ turns: [{ error: 'UNAUTHENTICATED (code 401)', code: 401 }] });
  const { json } = await world.run([...ASK, '--json']);
  expect(json).toMatchObject({ classification: 'oauth-env', advice: expect.stringContaining(words) });
});

test('a key with no quota for the model is told to change the model, each time', async () => {
  const world = worldWith({ chosen: 'api-key', env: KEY });
  const error = 'Quota exceeded for metric: free_tier_requests_per_minute, limit: 0. Please retry in 12s.';
  world.script({
    turns: [
      { error, code: 429 },
      { error, code: 429 },
    ],
  });
  for (const runs of [1, 2]) {
    const { json } = await world.run([...ASK, '--json']);
    expect(json).toMatchObject({ classification: 'cli-subscription-cap', retry_after_seconds: null });
    expect(json.advice).toMatch(/^Waiting will not help.*--model/);
    expect(world.calls()).toHaveLength(runs);
  }
});

test('every profile and every probe uses the chosen key', async () => {
  const world = worldWith({ chosen: 'api-key', env: { ...KEY, ...ADC } });
  for (const flag of ['--web', '--sandbox=workspace-write', '--sandbox=permissive'])
    await world.run(['call', '--prompt', 'Go', '--cwd', world.project, flag]);
  for (const command of ['models', 'drift']) expect((await world.run([command])).code).toBe(0);
  const { json } = await world.run(['doctor', '--json']);

  expect(json.ok).toBe(true);
  expect(json.findings.find(({ check }) => check === 'sign-in').message).toContain('does not prove the key');
  const signedIn = [...world.calls(), ...world.probes()].filter(({ route }) => route);
  expect(signedIn.map(({ route, env }) => [route, env.AGY_ADC_AUTH])).toEqual(
    // The call with --web makes no search, so it is resumed with a question.
    Array(7).fill(['api-key', undefined]),
  );
});

test('nothing starts with an account that nobody chose', async () => {
  const world = worldWith({});
  world.initRepo({ 'a.js': 'one\n' });
  world.write('a.js', 'two\n');
  for (const args of [ASK, [...ASK, '--background'], ['review'], ['delegate', '--prompt', 'Go']])
    expect(await world.run(args)).toMatchObject({
      code: 65,
      stderr: expect.stringMatching(/not\s+chosen/),
    });
  expect((await world.run(['doctor', '--live'])).code).toBe(1);
  expect(world.calls()).toEqual([]);
  expect((await world.run(['doctor'])).stdout).toMatch(FAQ);
});

test.each([
  ['agy: {sign_in: apikey}', 'is not a way to sign in'],
  ['codex: {sign_in: account}', 'has no choice of sign-in'],
])('%s is a config error', async (entry, reason) => {
  const world = worldWith({});
  world.write(world.config, `vendors: {${entry}}`);
  const { json } = await world.run([...ASK, '--json']);
  expect(json).toMatchObject({ exit_code: 3, reason: expect.stringContaining(reason) });
});

test("a leg's family is that of agy's saved model", async () => {
  const world = worldWith({ saved: '{"model": "Claude Opus (Thinking)"}', env: ADC });
  world.initRepo({ 'a.js': 'one\n' });
  world.write('a.js', 'two\n');
  const { json } = await world.run(['review', '--legs', 'agy,agy:gemini-x', '--dry-run', '--json']);
  expect(json.legs.map(({ family }) => family)).toEqual(['claude', 'google']);
});

test('setup chooses nothing unless it is told to', async () => {
  const world = worldWith({});
  expect((await world.run(['setup', '--yes'])).stdout).toMatch(FAQ);
  await world.run(['setup', '--sign-in', 'account', '--dry-run']);
  expect(existsSync(world.config)).toBe(false);
  await world.run(['setup', '--sign-in', 'cloud']);
  await world.run(ASK);
  expect(world.calls()).toMatchObject([{ route: 'cloud' }]);
});

test.each([
  '\ufeff# mine\r\nstrict: true\r\nvendors:\r\n  agy:\r\n    sign_in: typo # why\r\n',
  '# mine\nvendors:\n  agy: # why\n',
  '# mine\n# why\n',
])('setup keeps the comments of %j, and a link to the file', async (text) => {
  const world = worldWith({ env: KEY });
  world.write(join(world.config, '../other'), '');
  symlinkSync(world.write('dotfile.yaml', text), world.config);
  expect((await world.run(['setup', '--sign-in', 'api-key'])).code).toBe(0);
  await world.run(ASK);

  expect(world.calls()).toMatchObject([{ route: 'api-key' }]);
  expect(lstatSync(world.config).isSymbolicLink()).toBe(true);
  expect(readFileSync(world.config, 'utf8')).toMatch(/# mine.*# why/s);
  expect(readFileSync(world.config, 'utf8')).not.toContain(KEY.GEMINI_API_KEY);
});

test('settings that may ask for a key, but cannot be read, are named in place of the account', async () => {
  const world = worldWith({ saved: Buffer.from(PROVIDER, 'utf16le'), env: KEY });
  expect((await world.run([...ASK, '--json'])).json.reason).toContain('antigravity-cli/settings.json');
  expect(world.calls()).toEqual([]);
});
