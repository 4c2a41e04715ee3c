import { generateKeyPairSync } from 'node:crypto';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { viewOf } from '../../../base/boundary/view.ts';
import { findPage } from '../../../wrapper/search/hits.ts';
import { findRequests, parseQuery } from '../../../wrapper/search/request.ts';
import { listSearched } from '../../../wrapper/search/searches.ts';
import { findWorkspaceHazard } from '../../../wrapper/vendors/agy/agents.ts';
import { createInProcessWorld } from '../../support/in-process-world.js';

const says = (say, rest) => ({ steps: [{ say }], ...rest });
const call = async (world, ...args) => (await world.run(['--json', '--prompt', 'Find it', ...args])).json;
const prompts = (world) => world.calls().map(({ prompt }) => prompt);

test('a request is answered in the same conversation, in pages, and audited apart from reads', async () => {
  const asks = '@@search --a.*b @@in src\n- `@@files *.{log,md}`\n@@search row\n@@search row @@skip 60';
  const world = createInProcessWorld({ turns: [says(asks), says('Found.')] });
  world.initRepo({ 'src/a.ts': 'x\n--A.*b\n--axb\n', 'b.ts': '--a.*b', 'c.log': 'row\n'.repeat(61) });
  const report = await call(world);
  expect(report).toMatchObject({ classification: 'ok', answer: 'Found.\n', files_read: 0 });
  expect(world.calls()[1].argv).toContain(report.conversation_id);
  for (const text of [
    ':\n| src/a.ts-1- x\n| src/a.ts:2: --A.*b\n| src/a.ts-3- --axb\n\n',
    ':\n| c.log\n\n',
    'with @@skip 60',
    ':\n| c.log:59: row\n| c.log:60: row\n| c.log:61: row\n\n',
  ])
    expect(prompts(world)[1]).toContain(text);
  const { searches } = JSON.parse(readFileSync(report.read_audit_file, 'utf8')).digest;
  expect(searches.map(({ hits }) => hits)).toEqual([1, 1, 60, 1]);
});

test('a worker under a schema searches its own edits, and keeps its one correction', async () => {
  const world = createInProcessWorld();
  const write = { write: join(world.project, 'new.ts'), content: 'fresh' };
  const turns = [{ steps: [write], structured: { a: '@@search fresh' } }, { structured: {} }];
  world.script({ turns: [...turns, { structured: { a: 'done' } }] });
  const schema = world.write('../s.json', '{"type":"object","required":["a"]}');
  const report = await call(world, '--schema', schema, '--sandbox', 'workspace-write');
  expect(report.structured_output).toEqual({ a: 'done' });
  expect(prompts(world)[1]).toContain('| new.ts:1: fresh');
  expect(prompts(world)[2]).toContain('do not repeat it');
});

test('no key, secret file or link gives a hit', async () => {
  const key = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });
  const asks = `@@search ${key.split('\n')[1].slice(25, 40)}\n@@search hidden\n@@files env`;
  const world = createInProcessWorld({ turns: [says(asks), says('None.')] });
  world.write('notes.txt', key);
  world.write('.env', 'hidden');
  symlinkSync(world.write('../outside.txt', 'hidden'), join(world.project, 'link.txt'));
  await call(world);
  expect(prompts(world)[1].match(/No hits/g)).toHaveLength(3);
});

test('a run that keeps asking is told once, and is never ok', async () => {
  const world = createInProcessWorld({ turns: [says('@@search x')] });
  expect((await call(world)).reason).toContain('asked for another search');
  expect(
    prompts(world)
      .slice(10)
      .map((prompt) => prompt.includes('no more can be')),
  ).toEqual([false, true]);
}, 60_000);

test('a resume keeps the limit on tool calls, and fails in another conversation', async () => {
  const world = createInProcessWorld();
  const steps = [{ read: world.write('a.txt', 'a') }, { say: '@@search a' }];
  world.script({ turns: [{ steps }] });
  expect((await call(world, '--max-tool-calls', '1')).reason).toContain('more tool calls');
  world.script({ turns: [{ steps }, says('Hello.', { newConversation: true })] });
  expect((await call(world)).reason).toContain('new conversation');
});

test('other folders are searched, except where never_send lists them', async () => {
  const world = createInProcessWorld();
  const log = world.write('../logs/ci.log', `${'fine\n'.repeat(19_999)}boom\n`);
  const config = { never_send: [world.write('../logs/private.log', 'boom')] };
  const place = { cwd: world.project, readFolders: [join(world.root, 'logs')] };
  const request = { ...place, config, vendor: { needsFileMap: true }, profile: 'review' };
  const listing = await listSearched({ ...request, view: await viewOf(place, config) });
  expect((await findPage(parseQuery('@@search boom'), listing, 1e9)).hits).toEqual([`${log}:20000: boom`]);
});

test('a worker finds the files that it adds, but none that it takes out of .gitignore', async () => {
  const steps = [
    { write: 'new.txt', content: 'needle' },
    { write: '.gitignore', content: '' },
    { say: '@@search needle' },
  ];
  const world = createInProcessWorld({ turns: [{ steps }, says('Done.')] });
  world.initRepo({ '.gitignore': 'dump.sql\n', 'dump.sql': 'needle' });

  expect((await call(world, '--sandbox', 'workspace-write')).classification).toBe('ok');
  expect(prompts(world)[1].match(/^\| .*/gm)).toEqual(['| new.txt:1: needle']);
});

test("an edit run gets no right to write in its attachments' folder", async () => {
  const world = createInProcessWorld({ turns: [says('Done.')] });
  await call(world, '--sandbox', 'workspace-write', '--file', world.write('../ci.log', 'boom'));

  const { argv } = world.calls()[0];
  const folder = argv[argv.lastIndexOf('--add-dir') + 1];
  const { allow, deny } = JSON.parse(argv[argv.indexOf('--settings') + 1]).permissions;
  expect(allow).toEqual([`write_file(${world.project})`, `read_file(${folder})`]);
  expect(deny).toContain(`write_file(${folder})`);
});

test('another folder is checked for hooks', async () => {
  const world = createInProcessWorld();
  const hooks = world.write('../other/.agents/hooks.json', '{}');
  expect(await findWorkspaceHazard(world.project, join(world.root, 'other'))).toBe(hooks);
});

test('a reviewer of staged changes searches what is staged, though it delivers nothing', async () => {
  const world = createInProcessWorld({ turns: [says('@@search total('), { error: 'Stopped.' }] });
  world.initRepo({ 'app.js': 'one\n', 'far.js': 'total(1)\n' });
  world.write('app.js', 'two\n');
  world.git('add', 'app.js');
  world.write('far.js', 'total(2)\n');
  await world.run(['review', '--staged', '--legs', 'agy']);
  expect(prompts(world)[1]).toContain('| far.js:1: total(1)');
});

test('colour codes hide no key from the masking, and no phrase from a search', async () => {
  const key = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });
  const asks = `@@search ${key.split('\n')[1].slice(25, 40)}\n@@search error: disk`;
  const world = createInProcessWorld({ turns: [says(asks), says('None.')] });
  world.write('ci.log', `${key.replace(/.+/g, '\x1b[32m$&\x1b[0m')}\x1b[31mERROR\x1b[0m: disk full\n`);
  await call(world);
  expect(prompts(world)[1].match(/^\|.*/gm)).toEqual([
    '| ci.log-2- [scrubbed]',
    '| ci.log-3- [scrubbed]',
    '| ci.log:4: ERROR: disk full',
  ]);
});

test('a UTF-16 file is searched as text', async () => {
  const world = createInProcessWorld({ turns: [says('@@search boom'), says('Found.')] });
  world.write('ci.log', Buffer.from('\ufefffine\r\nboom\r\n', 'utf16le'));
  await call(world);
  expect(prompts(world)[1]).toContain('| ci.log:2: boom\n');
});

test('an attached file is searched, even if its name speaks of secrets', async () => {
  const world = createInProcessWorld({ turns: [says('@@search boom'), says('Found.')] });
  await call(world, '--file', world.write('../secret-rotation.log', 'boom\n'));
  expect(prompts(world)[1]).toContain('.txt:1: boom');
});

test('a request is known in bold or after a last sentence, and a mention is none', () => {
  for (const text of ['**@@search a**', '1) @@search a', 'Let me look. @@search a\n', 'Next: `@@search a`'])
    expect(findRequests([text])).toEqual(['@@search a']);
  for (const text of ['Use @@search a', 'Note: @@search finds text.', '**@@search** finds text'])
    expect(findRequests([text])).toEqual([]);
});

test('a saved stream that ends on a request is not ok, unless the run was permissive', async () => {
  const world = createInProcessWorld({ turns: [says('@@search retry')] });
  const args = ['--output-format', 'stream-json', '--input-format', 'stream-json'];
  const input = `${JSON.stringify({ event: 'user', message: { role: 'user', content: 'Find it' } })}\n`;
  const { stdout } = await world.run(args, { input, program: join(world.bin, 'agy') });
  const saved = world.write('run.ndjson', stdout);
  const token = async (...flags) =>
    (await world.run(['classify', saved, '--json', ...flags])).json.classification;
  expect(await token()).toBe('vendor-error');
  expect(await token('--sandbox', 'read-only')).toBe('vendor-error');
  expect(await token('--sandbox', 'permissive')).toBe('ok');
});
