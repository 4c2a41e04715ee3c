import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { fakeHost } from '../support/fake-hosts.js';
import { createJobWorld } from '../support/jobs.js';
import { openTerminal, terminalTest } from '../support/terminal.js';

terminalTest('a person types, resizes, leaves, comes back and steers, and loses no text', async () => {
  const world = createJobWorld();
  const id = await world.startJob('HOLD \x1b[2J\x1b]0;title\x07on');
  const terminal = openTerminal(world);
  terminal.run(`job attach ${id}`);
  await terminal.shows(/Title: HOLD[\s\S]*running/);
  terminal.type(`${'漢字'.repeat(30)} end`);
  terminal.resize(40, 8);
  await terminal.shows(/^job-.*\nType.*…\n> [漢字\n]+ end\n*$/m);
  terminal.resize(80, 14);
  terminal.press('C-c');
  await terminal.shows(/was not sent:[\s\S]*漢字[\s\S]*the job goes on[\s\S]*exit 0/);
  expect(terminal.tmux('display', '-p', '#{alternate_on} #{wrap_flag}')).toBe('0 1\n');
  expect(world.record(id).state).toBe('running');

  terminal.run(`job attach ${id}`);
  await terminal.shows(/Enter to steer/);
  terminal.tmux('set-buffer', 'First line\nsecond line');
  terminal.tmux('paste-buffer', '-p');
  await terminal.shows(/> First line↵second line/);
  world.release();
  await terminal.shows(/The job has ended.*\n> First line↵second line/);
  terminal.press('Enter');
  await terminal.shows(/job result job-\w+ +# read its result/);
  expect(world.record(id)).toMatchObject({ state: 'done', turns: 2 });
  expect(JSON.stringify(world.calls()[1])).toMatch(/First line\\+nsecond line/);
});

terminalTest('--take-over stops the turn only on a terminal, and opens its conversation', async () => {
  const world = createJobWorld();
  const id = await world.startJob('HOLD');
  const progress = () => readFileSync(world.recordPath(id).replace('job.json', 'progress.json'), 'utf8');
  await expect.poll(progress, { timeout: 20_000 }).toContain('has_conversation');
  expect((await world.run(['job', 'attach', id, '--take-over'])).stderr).toMatch(/needs a terminal/);
  expect(world.record(id).state).toBe('running');

  world.write(`${world.bin}/agy`, '#!/bin/sh\necho "opened $*"\n');
  const terminal = openTerminal(world);
  terminal.run(`job attach ${id} --take-over`);
  await terminal.shows(/exit \d/);
  expect(terminal.screen()).toContain(`opened --conversation ${world.record(id).conversation_id}`);
  expect(world.record(id).state).toBe('cancelled');
});

terminalTest('a group is one table that fits the terminal', async () => {
  const world = createJobWorld();
  const batch = world.write('batch.yaml', 'objective: Go\ntargets: {a: Quick, b: HOLD, c: HOLD too}');
  const { group_id } = await world.job('start', '--batch', batch);
  const terminal = openTerminal(world, 5);
  terminal.run(`job watch ${group_id}`);
  await terminal.shows(/^NAME.*\nb .*running.*\nc .*running.*\n2 running, 1 done, 1 not shown\n\n$/);
  terminal.resize(80, 14);
  world.release();
  await terminal.shows(/a .*done.*\nb .*done.*\nc .*done.*\n3 done\nexit 0/);
});

terminalTest.each(['SIGTERM', 'a closed terminal'])(
  '%s ends the view and leaves the job running',
  async (cause) => {
    const world = createJobWorld();
    const id = await world.startJob('HOLD');
    const terminal = openTerminal(world);
    terminal.tmux('new-window', 'sh', '-i');
    terminal.type(`sh -c 'echo $$ > pid; exec "$@"' sh `);
    terminal.run(`job attach ${id}`);
    await terminal.shows(/Enter to steer/);
    const pid = Number(readFileSync(`${world.project}/pid`, 'utf8'));
    if (cause === 'SIGTERM') {
      process.kill(pid, cause);
      await terminal.shows(/exit 143/);
      expect(terminal.tmux('display', '-p', '#{alternate_on} #{wrap_flag}')).toBe('0 1\n');
    } else terminal.tmux('kill-window');
    const stateOfView = () => spawnSync('ps', ['-o', 'stat=', '-p', `${pid}`], { encoding: 'utf8' }).stdout;
    await expect.poll(stateOfView, { timeout: 20_000 }).toMatch(/^$|Z/);
    world.release();
    expect((await world.finish(id)).stdout).toBe('Released.\n');
  },
);

terminalTest.each([
  ['claude', { type: 'system', subtype: 'init', session_id: 'held', tools: ['Read'] }, '--resume held'],
  [
    'codex',
    { type: 'thread.started', thread_id: 'held' },
    'resume --no-daemon held -c default_permissions=":read-only"',
  ],
])('--take-over opens the conversation of a running %s', async (vendor, start, args) => {
  const world = createJobWorld();
  const event = JSON.stringify({ ...start, cwd: world.project });
  const module = world.write(
    'hold.mjs',
    `export default () => new Promise((end) => { console.log('${event}'); setTimeout(end, 60_000, {}); });`,
  );
  const { path } = fakeHost(world, vendor, [{ module }]);
  const id = await world.startJob('Go', '--vendor', vendor);
  const progress = () => readFileSync(world.recordPath(id).replace('job.json', 'progress.json'), 'utf8');
  await expect.poll(progress, { timeout: 20_000 }).toContain('has_conversation');

  world.write(path, '#!/bin/sh\necho "opened $*"\n');
  const terminal = openTerminal(world);
  terminal.run(`job attach ${id} --take-over`);
  await terminal.shows(`opened ${args}\nexit 0`);
  expect(world.record(id).state).toBe('cancelled');
});

terminalTest('progress shows a path inside the workspace as relative, and any other as it is', async () => {
  const world = createJobWorld();
  const inside = world.write('src/date.js', '');
  const outside = world.write(`${world.project}-2/a`, '');
  const steps = [{ read: inside }, { awaitFile: `${world.root}/gate` }, { read: outside }, { hang: true }];
  world.script({ turns: [{ steps }] });
  const terminal = openTerminal(world);
  terminal.resize(200, 30);
  terminal.run('call --sandbox permissive Why');
  await terminal.shows(/^ {2}reading src\/date\.js$/m);
  world.release();
  await terminal.shows(`  reading ${outside}\n`);
  terminal.press('C-c');
  await terminal.shows(/Interrupted/);
});
