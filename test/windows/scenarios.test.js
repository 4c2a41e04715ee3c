import { readdirSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { envelope } from '../support/envelope.js';
import { DELEGATION, REVIEW } from '../workflows/demo/demo-world.js';
import { AWKWARD, createWorld, fromWindows } from './support/world.js';

// The demo and a delegation each start Git many times, which is slow under Wine.
vi.setConfig({ testTimeout: 600_000 });

/** What a command prints with `--json`, once it has ended with this exit code. */
async function json(world, args, code = 0) {
  const result = await world.run([...args, '--json']);
  expect(result.code, result.stdout + result.stderr).toBe(code);
  return result.json;
}

test('the demo plays every scene, and leaves nothing behind', async () => {
  const world = createWorld();

  const { code, stdout, stderr } = await world.run(['demo']);
  const shown = stdout.replace(/\s+/g, ' ');

  // The Git that runs under Wine crashes when it looks for the shell that it lacks, and Wine reports that here.
  expect({ code, stderr: stderr.replace(/^(wine: |error: XDG).*\n/gm, '') }).toEqual({ code: 0, stderr: '' });
  expect(shown).toMatch(/classification ok \(exit 0.*timeout \(exit 2.*cli-subscription-cap \(exit 65/);
  expect(shown).toMatch(REVIEW);
  expect(shown).toMatch(DELEGATION);
  expect(readdirSync(fromWindows(world.env.TEMP))).toEqual([]);
});

test('an ask reaches agy unchanged, and agy reads the project', async () => {
  const world = createWorld({ turns: [{ steps: [{ read: 'src/é a.txt' }, { say: 'Die Tür ist grün.' }] }] });
  world.initRepo({ 'src/é a.txt': 'The door is green.\r\n' });

  const result = await json(world, ['ask', AWKWARD]);

  expect(result).toMatchObject({ classification: 'ok', answer: 'Die Tür ist grün.\n', files_read: 1 });
  expect(world.calls()[0].prompt).toContain(AWKWARD);
});

test('a review blocks, and passes after the fix', async () => {
  const file = 'src/mé an.js';
  const finding = {
    file,
    line: 1,
    severity: 'must-fix',
    summary: 'It divides by zero.',
    trigger: 'An empty list.',
    context_known: true,
  };
  const world = createWorld({ turns: [{ findings: [finding] }] });
  world.initRepo({ [file]: 'export const mean = () => 0;\r\n' });
  world.write(file, 'export const mean = (list) => sum(list) / list.length;\r\n');

  expect(await json(world, ['review'], 1)).toMatchObject({
    verdict: 'blocked',
    findings: [{ file, line: 1 }],
  });

  world.write(file, 'export const mean = (list) => sum(list) / (list.length || 1);\r\n');
  world.script({ turns: [{ findings: [] }] });
  expect(await json(world, ['review'])).toMatchObject({ verdict: 'pass' });
});

test('a job outlives the command that started it, and ends with its agy when it is cancelled', async () => {
  const world = createWorld({ turns: [{ steps: [{ hang: true }] }] });

  const { job_id } = await json(world, ['job', 'start', '--prompt', AWKWARD]);
  const { pid, prompt } = await vi.waitUntil(() => world.calls()[0], { timeout: 120_000 });
  expect(prompt).toContain(AWKWARD);
  expect(await json(world, ['job', 'status', job_id])).toMatchObject({ state: 'running' });
  expect(await world.alive([pid])).toEqual([pid]);

  expect(await json(world, ['job', 'cancel', job_id])).toMatchObject({ state: 'cancelled' });
  expect(await world.alive([pid])).toEqual([]);
});

test('a delegation needs the opt-out, is verified, and lands', async () => {
  const file = 'src/é a.txt';
  const world = createWorld({
    turns: [{ steps: [{ write: file, content: 'fixed\n' }], structured: envelope({ [file]: 'modified' }) }],
  });
  const check = `process.exit(require('fs').readFileSync('${file}', 'utf8').startsWith('fixed') ? 0 : 1);\n`;
  world.initRepo({ [file]: 'broken\n', 'my check.js': check });
  const words = ['delegate', AWKWARD, '--verify', 'node "my check.js" && echo 100% done'];

  expect((await json(world, words, 3)).advice).toContain('--no-confine');
  const task = await json(world, [...words, '--no-confine']);
  expect(task).toMatchObject({ outcome: 'verified', proof: 'fixed' });
  expect(world.calls()[0].prompt).toContain(AWKWARD);
  expect(world.read(file)).toBe('broken\n');

  await json(world, ['delegate', 'land', task.delegation_id, '--no-confine']);
  expect(world.read(file)).toBe('fixed\n');
  expect(world.git('status', '--porcelain')).toBe('');
});

test('the MCP server answers an ask while its stdin is open, and ends when that closes', async () => {
  const world = createWorld({ turns: [{ steps: [{ say: 'Grün.' }] }] });
  const { child, done } = world.start(['mcp'], { input: null });
  let received = '';
  child.stdout.on('data', (text) => {
    received += text;
  });
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\r\n`);
  const clientInfo = { name: 'test', version: '1' };

  send({
    id: 1,
    method: 'initialize',
    params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo },
  });
  send({ method: 'notifications/initialized' });
  send({ id: 2, method: 'tools/call', params: { name: 'ask', arguments: { prompt: AWKWARD } } });
  const reply = await vi.waitUntil(() => received.split('\n').slice(0, -1)[1], { timeout: 120_000 });
  child.stdin.end();

  expect(JSON.parse(reply)).toMatchObject({ id: 2, result: { structuredContent: { answer: 'Grün.\n' } } });
  expect(world.calls()[0].prompt).toContain(AWKWARD);
  expect((await done).code).toBe(0);
});
