import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gate } from '../../../../workflows/delegate/gate/gate.ts';
import { gateOptions } from '../../../../workflows/delegate/options.ts';
import { envelope } from '../../../support/envelope.js';
import { createWorld } from '../../../support/world.js';
import { perform, requestOf } from '../delegate-world.js';

/** Runs the gate in this process, with no sandbox, and gives what `--json` would print. */
export function gateIn(world, ...words) {
  const request = {
    ...requestOf(gateOptions, words),
    confine: false,
    shownOn: [process.stderr, process.stderr],
  };
  return perform(world, (context) => gate(request, context), 64);
}

export const verify = (...commands) => commands.flatMap((command) => ['--verify', command]);
export const isRunning = (command) =>
  spawnSync('ps', ['-eo', 'args='], { encoding: 'utf8' }).stdout.split('\n').includes(command);
export const newSleep = () => `sleep 120.${String(Math.random()).slice(2, 9)}`;

/** A checkout with uncommitted work, and ignored files that the report need not mention. */
export function createGateWorld(sandbox) {
  const world = createWorld();
  if (sandbox) world.useSandbox(sandbox);
  world.initRepo({ 'src/a.txt': 'text\n', 'test/key.pem': 'made up\n', '.gitignore': '.env\n' });
  world.write('src/a.txt', 'uncommitted\n');
  for (const name of ['.env', 'test/.env']) world.write(name, 'WORD=plum-ostrich\n');
  const report = world.write('../envelope.json', JSON.stringify(envelope({ 'src/a.txt': 'modified' })));
  const base = world.git('rev-parse', 'HEAD').trim();
  const words = ['gate', '--envelope', report, '--repo', world.project, '--base', base, '--allow', '*.env'];
  const start = (flags, options) => world.start([...words, ...flags], options);
  return { world, start, gate: (flags, options) => start(['--json', ...flags], options).done };
}

export const EDIT = { 'src/a.txt': 'modified' };
export const PASS = ['--verify', 'true'];
export const edit = (world) => world.write('src/a.txt', 'edited\n');
/** Makes the repository and the report, and returns the gate's flags for them. */
export function prepare(world, arrange, report, flags) {
  world.initRepo({ 'src/a.txt': 'text\n', '.gitignore': '*.log\n' });
  const base = flags.includes('--base') ? [] : ['--base', world.git('rev-parse', 'HEAD').trim()];
  arrange(world);
  const file = join(world.root, 'envelope.json');
  if (report !== undefined) writeFileSync(file, typeof report === 'string' ? report : JSON.stringify(report));
  return ['--envelope', file, ...base, ...flags];
}

/** Runs the gate as its callers may: with little but a PATH. */
export function runGate(world, ...scene) {
  const variables = ['-i', 'PATH=/usr/bin:/bin', 'LC_ALL=C', `HOME=${world.home}`];
  const command = [process.execPath, world.cli, 'gate', '--no-confine', ...prepare(world, ...scene)];
  return world.run([...variables, ...command], { program: '/usr/bin/env' });
}
