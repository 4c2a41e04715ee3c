import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { claude } from '../../../wrapper/vendors/claude/index.ts';
import { codex } from '../../../wrapper/vendors/codex/index.ts';
import { gemini } from '../../../wrapper/vendors/gemini/index.ts';
import { dependencies } from '../../hosts/package.json';
import { fakeHost } from '../../support/fake-hosts.js';
import { createInProcessWorld } from '../../support/in-process-world.js';
import { createWorld } from '../../support/world.js';

test.each([
  [{ version: '1.1.9' }, 'config-conflict', 0],
  [{ version: '1.1.17' }, 'config-conflict', 0],
  [{ probes: { '--version': { stdout: 'no idea' } } }, 'config-conflict', 0],
  [{ version: '10.0.0' }, 'ok', 1],
])('an agy with %j is %s', async (script, token, runs) => {
  const world = createInProcessWorld(script);
  const { json } = await world.run(['--prompt', 'Go', '--json']);
  expect([json.classification, world.calls().length]).toEqual([token, runs]);
});

test('the version is probed once, and again when the binary changes', async () => {
  const world = createWorld({ version: '1.5.13' });
  const version = async () => (await world.run(['--prompt', 'Go', '--json'])).json.vendor_version;
  expect([await version(), await version(), world.probes().length]).toEqual(['1.5.13', '1.5.13', 1]);
  world.script({ version: '1.5.18' });
  appendFileSync(join(world.bin, 'agy'), '\n');
  expect(await version()).toBe('1.5.18');
});

/** A world whose only host gives this version. */
function worldWith(vendor, version) {
  const world = createInProcessWorld();
  const host = fakeHost(world, vendor);
  const answersVersion = `\n[ "$1" != --version ] || exec echo ${version}\n`;
  writeFileSync(host.path, readFileSync(host.path, 'utf8').replace('\n', answersVersion));
  const call = (...flags) =>
    world.run(['--vendor', vendor, '--prompt', 'Go', '--json', '--strict', ...flags]);
  return { world, host, call };
}

test.each([
  ['claude', '2.1.250', 'config-conflict', []],
  ['claude', '2.1.331', 'ok', ['older-vendor']],
  ['claude', '2.1.358', 'ok', []],
  ['codex', '0.161.0', 'config-conflict', []],
  ['codex', '0.166.0', 'ok', ['older-vendor']],
])('%s %s is %s under --strict, and warns %j', async (vendor, version, token, codes) => {
  const { host, call } = worldWith(vendor, version);
  const { json } = await call();
  expect([json.classification, json.warnings.map(({ code }) => code)]).toEqual([token, codes]);
  expect(host.calls()).toHaveLength(token === 'ok' ? 1 : 0);
});

test('doctor notes a build that is older than the tested one', async () => {
  const { json } = await worldWith('codex', '0.166.0').world.run(['doctor', '--json']);
  expect(json.ok).toBe(true);
  expect(json.findings).toContainEqual(
    expect.objectContaining({
      check: 'codex',
      status: 'note',
      message: expect.stringContaining('can be used'),
    }),
  );
});

test('the tested versions are those that the host tests pin', () => {
  expect(dependencies).toMatchObject({
    '@anthropic-ai/claude-code': claude.testedVersion,
    '@openai/codex': codex.testedVersion,
    '@google/gemini-cli': gemini.testedVersion ?? gemini.minimumVersion,
  });
});

test('an older Codex is not started where a hidden name has a line break', async () => {
  const { world, host, call } = worldWith('codex', '0.162.0');
  world.write('a\nb.pem', '');
  expect((await call()).json.classification).toBe('config-conflict');
  expect(host.calls()).toEqual([]);
});

test('Codex decides which efforts exist, and gets each as text', async () => {
  const { host, call } = worldWith('codex', '0.177.3');
  for (const effort of ['max', 'true']) {
    expect((await call('--effort', effort)).code).toBe(0);
    expect(host.calls().at(-1).argv).toContain(`model_reasoning_effort="${effort}"`);
  }
  for (const effort of ['--yolo', 'low"\nsandbox_mode="x'])
    expect((await call(`--effort=${effort}`)).code).toBe(3);
  expect(host.calls()).toHaveLength(2);
});
