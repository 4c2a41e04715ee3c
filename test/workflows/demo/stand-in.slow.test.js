import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { enter } from '../../support/context.js';
import { isAlive, until } from '../../support/processes.js';
import { superviseInProcess } from '../../support/stand-in.js';
import { toolResults } from '../../support/tool-results.js';
import { createWorld } from '../../support/world.js';

const OLD = '1.1.18';
const CURRENT = '1.5.18';
const STREAMED = ['--input-format', 'stream-json', '--output-format', 'stream-json'];
const AGENT = ['--agent', 'mine'];

const message = (content) => `${JSON.stringify({ event: 'user', message: { content } })}\n`;
const playing = (steps, version) => createWorld({ version, turns: [{ steps }] });
const streamed = (world, args = []) => [...STREAMED, '--add-dir', world.project, ...args];
const start = (world, args) =>
  world.start(streamed(world, args), { input: message('Hi'), program: join(world.bin, 'agy') });

/** Plays the stand-in's bundle in this process. */
async function agy(world, args, stdin) {
  enter(world);
  const launch = {
    file: join(world.bin, 'agy'),
    args,
    stdin,
    cwd: world.project,
    env: world.env,
    timeoutMs: 60_000,
  };
  const output = { stdout: '', stderr: '' };
  const collect = (name) => (chunk) => {
    output[name] += chunk;
  };
  const { exitCode } = await superviseInProcess()(launch, collect('stdout'), collect('stderr')).ended;
  return { code: exitCode, ...output };
}

const ask = async (world, args, input = message('Hi')) =>
  readStream(await agy(world, streamed(world, args), input));

function readStream(outcome) {
  const events = outcome.stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
  const tools = events
    .map((event) => event.step_update)
    .filter((step) => step?.tool_name && step.state !== 'ACTIVE');
  return { ...outcome, tools, result: events.at(-1)?.result };
}

function installAgent(world, frontmatter) {
  const text = `---\nname: mine\ndescription: Mine.\n${frontmatter}\n---\n# Prompt\n`;
  world.write(join(world.home, '.gemini/config/agents/file.md'), text);
}

describe('refuses', () => {
  test.for([
    [['--nope'], 2, 'flags provided but not defined: -nope'],
    [['--settings', '{}'], 2, 'not defined: -settings', { version: OLD }],
    [['stray'], 2, 'unexpected argument'],
    [['--model'], 2, 'needs an argument'],
    [['-p=--version'], 2, 'as its prompt'],
    [['--print-timeout', '90'], 2, 'invalid value "90"'],
    [['--mode', 'yolo'], 2, 'invalid --mode'],
    [['--output-format', 'json'], 2, 'requires --output-format stream-json'],
    [['--settings', '{"permission":{}}'], 1, 'invalid --settings'],
    [['--json-schema', '{"type":"array"}'], 1, 'invalid --json-schema'],
    [['--model', 'nope'], 1, 'not recognized as a known model'],
    [['--effort', 'max'], 1, 'invalid model selection'],
    [['--model', 'gemini-stand-in-high', '--effort', 'low'], 1, 'conflicts with --effort=low'],
    [AGENT, 1, 'unknown agent "mine" (no custom agents are available)'],
    [[], 1, 'authentication required', { signedOut: true }],
    [[], 70, 'cannot play its script', { turns: [{ stpes: [] }] }],
  ])('%j with exit %i: %s', async ([args, code, text, script]) => {
    const world = createWorld(script);
    expect(await ask(world, args)).toMatchObject({ code, stderr: expect.stringContaining(text) });
    expect(world.calls()).toHaveLength(1);
  });

  test.for([
    ['commandExecutionPolicy: never', 1, 'unknown agent'],
    ['model: gemini-stand-in-low', 1, 'unknown agent'],
    ['mcpServers: []', 1, 'unknown agent'],
    ['tools: [glob]', 3, 'tool "glob" not found in registry'],
    ['tools: [view_file, read_file]', 3, 'multiple tools resolved with name "read_file"'],
  ])('an agent with %s', async ([frontmatter, code, text]) => {
    const world = createWorld();
    installAgent(world, frontmatter);
    expect(await ask(world, AGENT)).toMatchObject({ code, stderr: expect.stringContaining(text) });
  });

  test.for([
    ['{', 1, 'failed to decode'],
    ['{}', 1, 'missing the "event" field'],
    ['{"event":"control_request"}', 2, 'not supported'],
    [message([{ type: 'image' }]), 1, 'block type "image"'],
    [message('/usage'), 2, 'answered by the CLI itself'],
    [message(' '), 1, 'empty prompt'],
  ])('the stdin line %j', async ([line, code, text]) => {
    expect(await ask(createWorld(), [], line)).toMatchObject({
      code,
      result: { status: 'ERROR', error: expect.stringContaining(text) },
    });
  });
});

describe('by build', () => {
  test.for([
    [
      OLD,
      ['view_file', 'write_to_file', 'replace_file_content', 'grep_search', 'read_url_content'],
      'AbsolutePath',
    ],
    [CURRENT, ['read_file', 'write_file', 'edit_file'], 'Path'],
  ])('%s has its own tools', async ([version, names, key]) => {
    const files = [{ read: 'a' }, { write: 'b', content: '1' }, { edit: 'b', content: '2' }];
    const world = playing([...files, { search: 'x' }, { fetch: 'https://example.invalid' }], version);
    const path = world.write('a', 'text');
    const { tools } = await ask(world);
    expect(tools.map((step) => step.tool_name)).toEqual(names);
    expect(tools[0].tool_info.parameters).toEqual({ [key]: path });
    expect(readFileSync(join(world.project, 'b'), 'utf8')).toBe('2');
  });

  test.for([
    [OLD, { steps: [{ read: 'gone' }] }, 1, 'ERROR', undefined, /^$/],
    [CURRENT, { steps: [{ read: 'gone' }] }, 0, 'SUCCESS', undefined, /^$/],
    [OLD, { error: 'Busy', code: 503 }, 1, 'ERROR', undefined, /^$/],
    [CURRENT, { error: 'Busy', code: 503 }, 3, 'ERROR', 'error', /AGY_ERROR: .*"error_code":503/],
    [OLD, { steps: [{ hang: true }] }, 1, 'ERROR', undefined, /^$/],
    ['1.3.0', { steps: [{ hang: true }] }, 0, 'SUCCESS', undefined, /^\[agy\] print timeout/],
    [CURRENT, { steps: [{ hang: true }] }, 0, 'SUCCESS', 'print_timeout', /DEADLINE_EXCEEDED/],
  ])('%s ends %j with exit %i and %s', async ([version, turn, exit, status, reason, notice]) => {
    const { code, result, stderr } = await ask(createWorld({ version, turns: [turn] }), [
      '--print-timeout=0.3s',
    ]);
    expect([code, result.status, result.finished_reason]).toEqual([exit, status, reason]);
    expect(stderr).toMatch(notice);
  });

  test.for([
    [OLD, 'Seen\n', undefined],
    [CURRENT, '', 'read_file'],
  ])('%s answers %j after a read outside the workspace', async ([version, response, denied]) => {
    const world = playing([{ read: '../outside' }, { say: 'Seen' }], version);
    world.write('../outside', 'text');
    const { code, result } = await ask(world, version === OLD ? [] : ['--settings', '{"agentMode":""}']);
    expect([code, result.response, result.denied_actions?.[0].action]).toEqual([0, response, denied]);
  });

  test('the old build runs the default agent in place of an unknown one', async () => {
    const { tools } = await ask(playing([{ command: 'echo ran' }], OLD), AGENT);
    expect(tools[0].tool_info.output).toBe('ran\n');
  });
});

test('cuts a long prompt and reports success', async () => {
  const world = createWorld();
  expect((await ask(world, [], message('x'.repeat(192_000)))).result.response).toBe('OK\n');
  expect(world.calls()[0].prompt.slice(191_985)).toBe('x\n<truncated 14 bytes>');
});

test('a deny rule stops a tool, and the turn goes on', async () => {
  const world = playing([{ write: 'a', content: '' }, { say: 'Done' }]);
  const { tools, result } = await ask(world, ['--settings', '{"permissions":{"deny":["write_file(*)"]}}']);
  expect(tools[0].tool_info.error.message).toContain('deny rule');
  expect([result.response, existsSync(join(world.project, 'a'))]).toEqual(['Done\n', false]);
});

test.for([
  ['keeps a saved list that it omits', { deny: ['read_file(a)'] }, { allow: [] }, 'a', /deny rule/],
  ['replaces a saved list that it names', { deny: ['read_file(a)'] }, { deny: [] }, 'a', /^text$/],
  ['is widened by a saved allow', { allow: ['read_file(*)'] }, { deny: [] }, '../b', /^text$/],
  ['takes a saved allow away', { allow: ['read_file(*)'] }, { allow: [] }, '../b', /user denied/],
  ['matches no glob', {}, { deny: ['read_file([a])'] }, '[a]', /^text$/],
])('--settings %s', async ([, saved, permissions, read, expected]) => {
  const world = playing([{ read }]);
  world.write(read, 'text');
  world.write('../home/.gemini/antigravity-cli/settings.json', JSON.stringify({ permissions: saved }));
  await ask(world, ['--settings', JSON.stringify({ agentMode: '', permissions })]);
  const [{ result, error }] = toolResults(world);
  expect(result ?? error).toMatch(expected);
});

test.for([false, true])('a tool that the agent lacks acts only as a leak (%s)', async (leak) => {
  const world = playing([{ write: 'a', content: '', leak }]);
  installAgent(world, 'tools: [view_file]');
  expect((await ask(world, AGENT)).tools).toHaveLength(Number(leak));
  expect(existsSync(join(world.project, 'a'))).toBe(leak);
});

test.for([
  ['[finish]', { n: 1 }],
  ['[view_file]', undefined],
])('an agent with %s delivers %j for a schema', async ([tools, expected]) => {
  const world = createWorld({ turns: [{ structured: { n: 1 } }] });
  installAgent(world, `tools: ${tools}`);
  const { result } = await ask(world, [...AGENT, '--json-schema', '{"type":"object"}']);
  expect(result.structured_output).toEqual(expected);
});

test('a resume keeps the first agent, and an unknown id starts afresh', async () => {
  const world = playing([{ web: 'news' }]);
  installAgent(world, 'tools: [view_file]');
  const { conversation_id } = (await ask(world, AGENT)).result;
  expect(await ask(world, ['--conversation', conversation_id])).toMatchObject({
    tools: [],
    result: { conversation_id },
  });
  const fresh = await ask(world, ['--conversation', 'x']);
  expect([fresh.stderr, fresh.tools.length]).toEqual(['warning: conversation "x" not found\n', 1]);
});

test('SIGTERM ends a frozen turn as interrupted', async () => {
  const world = playing([{ freeze: true }]);
  const { child, done } = start(world, ['--print-timeout', '1ms']);
  await until(() => world.calls().length);
  child.kill('SIGTERM');
  expect(readStream(await done)).toMatchObject({ code: 1, result: { finished_reason: 'interrupted' } });
});

test('a child outlives the run and holds its pipes', async () => {
  const world = playing([{ child: 'pid' }, { flood: 1e6 }]);
  const { child, done } = start(world);
  await until(() => child.exitCode === 0);
  const pid = Number(readFileSync(join(world.project, 'pid'), 'utf8'));
  expect(isAlive(pid)).toBe(true);
  process.kill(pid);
  expect((await done).stdout.length).toBeGreaterThan(1e6);
  await until(() => !isAlive(pid));
});

test('parallel calls each take a turn, and the last repeats', async () => {
  const turns = ['a', 'b', 'c'].map((say) => ({ steps: [{ say }] }));
  const world = createWorld({ turns: [{ when: 'other', error: 'No' }, ...turns] });
  const runs = await Promise.all([1, 2, 3, 4].map(() => start(world).done.then(readStream)));
  expect(runs.map(({ result }) => result.response.trim()).sort()).toEqual(['a', 'b', 'c', 'c']);
});

test.for([
  ['reply.cjs', 'module.exports ='],
  ['reply.mjs', 'export default'],
])('%s makes a turn from the prompt', async ([module, exporting]) => {
  const world = createWorld({ turns: [{ module }] });
  world.write(module, `${exporting} ({ prompt }) => ({ raw: { stdout: prompt, exit: 9 } });`);
  expect(await start(world).done).toMatchObject({ code: 9, stdout: 'Hi' });
});

test.for([
  ['--version', 'stdout', CURRENT],
  ['--help', 'stderr', '--settings'],
  ['models', 'stdout', 'gpt-stand-in\t'],
  ['agents', 'stdout', 'mine\n'],
  ['changelog', 'stdout', CURRENT],
  ['plugins list', 'stdout', 'No plugins'],
  ['update', 'stdout', 'Scripted'],
  ['-p /usage --output-format json', 'stdout', 'remaining_fraction'],
  ['--conversation x', 'stdout', 'interactive interface'],
])('agy %s answers on %s', async ([line, channel, text]) => {
  const world = createWorld({ probes: { update: { stdout: 'Scripted' } } });
  installAgent(world, 'tools: [finish]');
  expect(await agy(world, line.split(' '))).toMatchObject({
    code: 0,
    [channel]: expect.stringContaining(text),
  });
});

test('a world has a repository of its own', () => {
  const world = createWorld();
  world.initRepo({ 'src/a.txt': 'text' });
  expect(world.git('ls-files')).toBe('src/a.txt\n');
});
