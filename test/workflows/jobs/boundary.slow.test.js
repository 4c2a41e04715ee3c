import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createJobWorld } from '../../support/jobs.js';
import { testsBubblewrap } from '../../support/optional-programs.js';
import { until } from '../../support/processes.js';
import { openTerminal, terminalTest } from '../../support/terminal.js';
import { FIXED, HONEST, write } from '../delegate/delegate-world.js';

const KEY = `ghp_${'aB3dE6gH9jK2'.repeat(3)}`;
const DELEGATE = ['delegate', '--background', '--prompt', 'Fix a.txt'];

function createTaskWorld() {
  const world = createJobWorld([{ when: 'a.txt', ...HONEST }], { AGY_DISPATCH_MAX_PARALLEL: '1' });
  world.initRepo({ 'src/a.txt': 'broken\n', '.gitignore': '.env\n' });
  const json = async (args, options) => (await world.run([...args, '--json'], options)).json;
  const result = async (id) => (await world.finish(id, '--json')).json;
  return Object.assign(world, { json, result });
}

function storedByJobs(world) {
  return readdirSync(join(world.state, 'records/jobs'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8'))
    .join('\n');
}

test('a queued delegation runs its commands as they were written, and stores none of their keys', async () => {
  const world = createTaskWorld();
  const fromFile = 'plum-ostrich-7Qx9';
  world.write('.env', `DB_PASSWORD=${fromFile}\n`);
  const hasKey = `test "$(printf %s ${KEY} | wc -c)" -eq ${KEY.length} && test "$FLAVOUR" = mint`;
  world.write(
    '../home/.config/agy-dispatch/config.yaml',
    JSON.stringify({ delegate: { confine: false, setup: hasKey } }),
  );
  const verify = ['--verify', `${hasKey} && ${FIXED[1]}`];
  const mint = { env: { FLAVOUR: 'mint' } };
  const held = await world.startJob('HOLD');
  const { job_id } = await world.json(['delegate', '--background', ...verify, `Fix a.txt with ${KEY}`], mint);
  await world.json(['job', 'continue', job_id, '--now', `The password for a.txt is ${fromFile}`], mint);
  await world.job('continue', held, `Try ${KEY}`);
  const expectNoSecret = () =>
    expect(storedByJobs(world)).not.toMatch(new RegExp(`${KEY.slice(4)}|${fromFile}`));
  expectNoSecret();
  expect((await world.job('continue', job_id, 'Later')).reason).toContain('never stored');
  world.release();

  expect(await world.result(job_id)).toMatchObject({ outcome: 'verified' });
  expect((await world.job('retry', job_id)).advice).toContain('--verify again');
  const again = await world.json(['job', 'retry', job_id, '--setup', hasKey, ...verify], mint);
  expect(await world.result(again.job_id)).toMatchObject({ outcome: 'verified' });
  expectNoSecret();
}, 120_000);

test.runIf(testsBubblewrap())(
  "a delegation's grants hold in its job, in a follow-up and in a retry",
  async () => {
    const world = createTaskWorld();
    world.useSandbox('bubblewrap');
    world.script({ turns: [HONEST, { ...HONEST, steps: [write('src/a.txt', 'fixed again\n')] }] });
    const server = createServer((socket) => socket.end()).listen(0, '127.0.0.1');
    onTestFinished(() => server.close());
    await until(() => server.listening);
    const data = world.write('../home/data/input.txt', 'text\n');
    const connects = `node -e "require('net').connect(${server.address().port}, '127.0.0.1').resume()"`;
    const verify = ['--verify', `cat '${data}' && ${connects} && test -n "$FLAVOUR" && ${FIXED[1]}`];
    const grants = ['--allow-network', '--allow-read=~/data', '--pass-env', 'FLAVOUR'];
    world.env.FLAVOUR = 'mint';
    const confined = { outcome: 'verified', confinement: { sandbox: 'bubblewrap' } };

    const { job_id } = await world.json([...DELEGATE, ...verify, ...grants]);
    expect(await world.result(job_id)).toMatchObject(confined);
    await world.job('continue', job_id, 'Once more');
    expect(await world.result(job_id)).toMatchObject(confined);
    expect(await world.result((await world.job('retry', job_id)).job_id)).toMatchObject(confined);
  },
  120_000,
);

terminalTest(
  "a model's escape codes are text on a terminal, in a result, a page, a group and a step",
  async () => {
    const code = '\x1b]0;taken\x07\x1b[2J';
    const world = createJobWorld([
      {
        when: 'Paint',
        steps: [{ read: `a${code}.txt` }, { awaitFile: 'go' }, { say: `Before ${code}after.` }],
      },
    ]);
    const batch = world.write('batch.yaml', 'objective: Paint\ntargets: [{name: one}]\n');
    world.write(`a${code}.txt`, 'text');
    const { group_id, jobs } = await world.job('start', '--batch', batch);
    const [{ job_id }] = jobs;
    const terminal = openTerminal(world, 60);
    const titleOf = () => terminal.tmux('display', '-p', '#{pane_title}');
    terminal.run(`job attach ${job_id}`);
    await terminal.shows(/read_file/);
    world.write('go', '');
    await terminal.shows(/^exit 0$/m);
    terminal.run(`job watch ${job_id}`);
    await terminal.shows(/read_file[\s\S]*done, /);
    for (const words of [job_id, `${job_id} --page 1`, group_id]) {
      terminal.tmux('send-keys', '-R');
      terminal.run(`job result ${words}`);
      await terminal.shows(/Before \\u001b\]0;taken\\u0007\\u001b\[2Jafter\./);
    }
    expect(titleOf()).not.toContain('taken');
  },
);
