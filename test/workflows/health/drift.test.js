import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { observe } from '../../../workflows/health/drift/observe.ts';
import { driftResultSchema } from '../../../workflows/health/drift/result.ts';
import { compare } from '../../../workflows/health/drift/snapshot.ts';
import { enter } from '../../support/context.js';
import { createInProcessWorld } from '../../support/in-process-world.js';
import { createWorld } from '../../support/world.js';

async function drift(world, ...flags) {
  const { code, json } = await world.run(['drift', '--json', ...flags]);
  expect(driftResultSchema.parse(json).exit_code).toBe(code);
  return json;
}
const snapshotPath = (world) => join(world.state, 'drift/snapshot.json');
const found = ({ changes }) => changes.map(({ severity, subject }) => `${severity} ${subject}`);
const everyProbe = (reply) =>
  Object.fromEntries(['--version', '--help', 'models', 'changelog', 'plugins'].map((name) => [name, reply]));

test('the first run and an unchanged agy exit 0, and news exits 2', async () => {
  const world = createWorld({ models: ['a'] });
  expect(await drift(world)).toMatchObject({ exit_code: 0, first_run: true });
  expect(await drift(world, '--deep')).toMatchObject({ exit_code: 0, first_run: false, changes: [] });
  world.script({ version: '1.6.0', models: ['a', 'b'], probes: { plugins: { stdout: '`` <b>x</b>\n' } } });
  const result = await drift(world);
  expect(result).toMatchObject({ exit_code: 2, unread_report: null });
  expect(found(result)).toEqual(['info version', 'info models', 'info plugins', 'info changelog']);
  expect(readFileSync(result.report, 'utf8')).toContain('``` `` <b>x</b> ```');
  expect(world.calls()).toEqual([]);
});

test('a lost model exits 1, and failed calls say so through clean runs and pruning until it is read', async () => {
  const world = createInProcessWorld({ models: ['a', 'b'] });
  await drift(world);
  world.script({
    models: ['a'],
    turns: [
      { error: 'Something odd', exit: 1 },
      { error: 'Something odd', exit: 1 },
    ],
  });
  const { exit_code, report } = await drift(world);
  expect(exit_code).toBe(1);
  for (let n = 0; n < 70; n++) world.write(join(world.state, `drift/20260101T000000Z-${n}-00000000.md`), '');
  expect(await drift(world)).toMatchObject({ exit_code: 0, unread_report: report });
  expect(readdirSync(join(world.state, 'drift')).filter((name) => name.endsWith('.md'))).toHaveLength(61);
  const advice = async () => (await world.run(['--prompt', 'x', '--json'])).json.advice;
  expect(await advice()).toContain(report);
  expect((await world.run(['drift', '--read'])).stdout).toContain('A model is gone: `b`');
  expect(await advice()).not.toContain('drift --read');
});

test.each([
  ['--agent', '1.5.18', 'act'],
  ['--json-schema', '1.5.18', 'act'],
  ['--dangerously-skip-permissions', '1.5.18', 'act'],
  ['--mode', '1.5.18', 'act'],
  ['--settings', '1.4.9', 'info'],
  ['--log-file', '1.5.18', 'info'],
])('losing %s in %s is %s', (flag, version, severity) => {
  expect(compare({ flags: [flag] }, { version, flags: [] })).toMatchObject([{ severity, detail: flag }]);
});

test('a changed agent file exits 1', async () => {
  const world = createInProcessWorld();
  await world.run(['--prompt', 'x']);
  await drift(world);
  const folder = join(world.home, '.gemini/config/agents');
  writeFileSync(join(folder, readdirSync(folder)[0]), 'other tools');
  expect(await drift(world)).toMatchObject({ exit_code: 1, changes: [{ subject: 'agents' }] });
});

test('probes that all print rubbish exit 1, are scrubbed, and keep the snapshot', async () => {
  const world = createInProcessWorld();
  await drift(world);
  const [before, key] = [readFileSync(snapshotPath(world), 'utf8'), `AIza${'k'.repeat(35)}`];
  world.script({ probes: everyProbe({ stdout: `rubbish\n# Heading ${key}` }) });
  const result = await drift(world);
  expect(found(result)).toContain('act probes');
  expect(result.exit_code).toBe(1);
  expect(readFileSync(result.report, 'utf8')).not.toMatch(new RegExp(`^# Heading|${key}`, 'm'));
  expect(JSON.parse(readFileSync(snapshotPath(world), 'utf8'))).toEqual(JSON.parse(before));
});

test('a probe that hangs is a finding, whatever it printed first', async () => {
  const world = createInProcessWorld({ probes: { models: { stdout: 'a\tA\n', hang: true } } });
  enter(world);
  const { seen, failures } = await observe({ timeoutMs: 300 }, {});
  expect(seen).not.toHaveProperty('models');
  expect(failures.map(({ message }) => message)).toContain('`agy models` did not end in time');
});

test.each([
  ['damaged', '{"format":', 'snapshot.json.damaged'],
  ['newer', '{"format":99}', 'snapshot.json'],
])('a %s snapshot is reported and kept', async (_, text, kept) => {
  const world = createInProcessWorld();
  world.write(snapshotPath(world), text);
  expect(await drift(world)).toMatchObject({ exit_code: 2, changes: [{ subject: 'snapshot' }] });
  expect(readFileSync(join(world.state, 'drift', kept), 'utf8')).toBe(text);
});

test('--update runs first, and alone has self-update on', async () => {
  const world = createWorld();
  const agy = join(world.bin, 'agy');
  const note = '\necho "$1 $AGY_CLI_DISABLE_AUTO_UPDATE" >> "$HOME/seen"\n';
  writeFileSync(agy, readFileSync(agy, 'utf8').replace('\n', note));
  await world.run(['drift', '--update'], { env: { AGY_CLI_DISABLE_AUTO_UPDATE: 'true' } });
  expect(readFileSync(join(world.home, 'seen'), 'utf8')).toMatch(/^update \n--version true\n/);
});

test('--deep runs the live checks once for a new version, even one that a plain run saw first', async () => {
  const world = createInProcessWorld();
  await drift(world);
  world.script({ version: '1.6.0' });
  await drift(world);
  expect(found(await drift(world, '--deep'))).toContain('act live');
  expect(world.calls()).not.toEqual([]);
  expect((await drift(world, '--deep')).changes).toEqual([]);
});

test('a missing agy exits 4, and flags that conflict exit 3', async () => {
  const world = createInProcessWorld();
  for (const flags of [['--dry-run'], ['--read', '--update']])
    expect((await drift(world, ...flags)).exit_code).toBe(3);
  rmSync(join(world.bin, 'agy'));
  expect((await drift(world)).exit_code).toBe(4);
  expect(existsSync(snapshotPath(world))).toBe(false);
});

test('live checks that a quota wall stopped are still owed at the next run', async () => {
  const world = createInProcessWorld();
  await drift(world);
  world.script({ version: '1.6.0', turns: [{ error: 'Individual quota reached. Resets in 3h.' }] });
  expect((await drift(world, '--deep')).exit_code).toBe(1);
  expect(found(await drift(world, '--deep'))).toContain('act live');
});
