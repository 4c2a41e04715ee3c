import { existsSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { installedVendors } from '../../../wrapper/vendors/binary.ts';
import { conversationFolder, parentOfHomes, pruneFolders } from '../../../wrapper/vendors/gemini/home.ts';
import { GeminiReader } from '../../../wrapper/vendors/gemini/reader.ts';
import { judgeStream } from '../../support/judge.js';
import { createWorld, shellWords } from '../../support/world.js';

/** A world with a `gemini` on its PATH that does no more than `script`. This process shares its PATH and state. */
function createWorldWithGemini(script = 'echo 0.72.0') {
  const world = createWorld();
  writeFileSync(join(world.bin, 'gemini'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  vi.stubEnv('PATH', world.bin);
  vi.stubEnv('AGY_DISPATCH_HOME', world.state);
  onTestFinished(() => vi.unstubAllEnvs());
  return world;
}

test.each([
  [{}, ['agy']],
  [{ vendors: { agy: {} }, review: { legs: ['agy:gemini-3-pro'] } }, ['agy']],
  [{ vendors: { gemini: {} } }, ['agy', 'gemini']],
  [{ review: { legs: ['gemini:gemini-2.5-pro'] } }, ['agy', 'gemini']],
])('with the config %j, the vendors in default use are %j', (config, names) => {
  createWorldWithGemini();

  expect(installedVendors(config).map(({ name }) => name)).toEqual(names);
});

test("a configured gemini is a default leg of agy's family, and a repository cannot configure it", async () => {
  const world = createWorldWithGemini();
  world.initRepo({ '.agy-dispatch.yaml': 'review: {legs: [gemini]}\n' });
  world.write('app.js', 'export {};\n');
  const legs = async () => (await world.run(['review', '--dry-run', '--json'])).json.legs;
  expect(await legs()).toMatchObject([{ name: 'agy' }]);

  world.write(join(world.home, '.config/agy-dispatch/config.yaml'), 'vendors: {gemini: {}}\n');

  expect(await legs()).toMatchObject([{ name: 'gemini', family: 'google' }]);
});

test('a broken gemini on PATH is only a note to doctor', async () => {
  const { json } = await createWorldWithGemini('exit 41').run(['doctor', '--json']);

  expect(JSON.stringify(json)).toMatch(/"check":"gemini","\w+":"note"/);
});

test.each([
  ['it sent no request', undefined, '', 'token-limit'],
  ['it sent none after a tool call', { text: '', finish: 'STOP', callsTool: true }, '', 'token-limit'],
  [
    'its last words came with a tool call',
    { text: 'Wait.', finish: 'STOP', callsTool: true },
    'Wait.',
    'vendor-error',
  ],
  ['its reply has no end', { text: 'Hello.' }, 'Hello.', 'truncated-answer'],
  ['its reply is whole', { text: 'Hello.', finish: 'STOP' }, 'Hello.', 'ok'],
])('a run reports success, and %s', async (_, reply, content, token) => {
  const events = [
    { type: 'message', role: 'assistant', content },
    { type: 'result', status: 'success' },
  ];
  const stdout = events.map((event) => `${JSON.stringify(event)}\n`);
  const reader = new GeminiReader({ lastReply: () => reply });

  expect((await judgeStream({ vendor: 'gemini', stdout, reader })).token).toBe(token);
});

const said = (content) => ({ type: 'message', role: 'assistant', content, delta: true });
const used = (tool_name, result) => [
  { type: 'tool_use', tool_name, tool_id: 'call', parameters: { file_path: 'a.txt' } },
  { type: 'tool_result', tool_id: 'call', ...result },
];
const DONE = { status: 'success' };
const REFUSED = { status: 'error', error: { type: 'tool_not_registered', message: 'Tool not found.' } };

test.each([
  [
    'an answer',
    [said('I will look.'), ...used('read_file', DONE), said('It is '), said('a.')],
    'ok',
    'It is a.',
  ],
  ['a refused write', [...used('write_file', REFUSED), said('It is 4.')], 'ok', 'It is 4.'],
  ['a write', [...used('write_file', DONE), said('Done.')], 'vendor-error', null],
  ['no last reply', [said('I will look.'), ...used('read_file', DONE)], 'token-limit', null],
])('a stand-in that only prints events is judged by them: %s', async (_, steps, classification, answer) => {
  const events = [{ type: 'init', session_id: 'c1' }, ...steps, { type: 'result', status: 'success' }];
  const lines = shellWords(events.map((event) => JSON.stringify(event)));
  const world = createWorldWithGemini(`[ "$1" = --version ] && echo 0.72.0 || printf '%s\\n' ${lines}`);

  const { json } = await world.run(['ask', '--vendor', 'gemini', '--json', 'Hello.']);

  expect(json).toMatchObject({ classification, answer });
});

test('a conversation is removed 30 days after its last turn, and an abandoned home after two', () => {
  const world = createWorldWithGemini();
  const age = (path, days) => {
    utimesSync(path, 0, Date.now() / 1000 - days * 86_400);
    return path;
  };
  const conversation = (id, days) =>
    age(world.write(join(conversationFolder(id), 'session.jsonl'), ''), days);
  const home = (name, days) => age(dirname(world.write(join(parentOfHomes(), name, 'replies'), '')), days);
  const kept = [conversation('recent', 29), conversation('resumed', 31), home('running', 1)];
  const removed = [conversation('old', 31), home('abandoned', 3)];

  pruneFolders('resumed');

  expect([...kept, ...removed].filter(existsSync)).toEqual(kept);
});

test.each([
  ['settings.json', '{"security": '],
  ['policies/deny.toml', '[[rule'],
])("the call is refused if the user's %s cannot be parsed", async (name, text) => {
  const world = createWorldWithGemini();
  const file = world.write(join(world.home, '.gemini', name), text);

  const { json } = await world.run(['--vendor', 'gemini', '--json', '--prompt', 'Hello.']);

  expect(json).toMatchObject({ classification: 'config-conflict', reason: expect.stringContaining(file) });
});

test.each([
  ['is too long', 'x'.repeat(300)],
  ['holds a NUL', 'a\0b'],
])('the call is refused if the name of a folder of policies %s', async (_, folder) => {
  const world = createWorldWithGemini();
  world.write(join(world.home, '.gemini/settings.json'), JSON.stringify({ policyPaths: [folder] }));

  const { json } = await world.run(['--vendor', 'gemini', '--json', '--prompt', 'Hello.']);

  expect(json.classification).toBe('config-conflict');
});
