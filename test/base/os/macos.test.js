import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { FIND_FAMILY, PROCESS_TABLE, SUPERVISOR_NAME } from '../../../base/os/processes/process-table.ts';
import { listeningPorts } from '../../../base/os/sandbox/listeners.ts';

// These tests run the code for macOS with whichever `ps` and `awk` this machine has.
const WITHOUT_PROC = PROCESS_TABLE.replace('[ -r /proc/self/environ ]', 'false');
const hasPs = spawnSync('ps', ['-p', String(process.pid)]).status === 0;
const run = (script) => spawnSync('/bin/sh', { input: `${WITHOUT_PROC}\n${script}`, encoding: 'utf8' });
const findFamily = (root) => `table | awk -v self=$$ -v roots=${root} '${FIND_FAMILY}'`;

async function start(args, env) {
  const script = 'console.log(); setTimeout(() => {}, 60_000)';
  const child = spawn(process.execPath, ['-e', script, ...args], { env });
  onTestFinished(() => void child.kill('SIGKILL'));
  await once(child.stdout, 'data');
  return child.pid;
}

test.runIf(hasPs)('ps finds the marked process, and a waiter by the name among its arguments', async () => {
  const name = `MARK_${process.pid}_${Date.now()}`;
  const [marked, waiter] = await Promise.all([
    start([`${SUPERVISOR_NAME}.log`], { [name]: '1' }),
    start([SUPERVISOR_NAME, 'jobs'], {}),
  ]);
  expect(run(`mark=${name}=1; marked`).stdout).toBe(`${marked}\n`);
  expect(run(`supervisors ${marked} ${waiter}`).stdout).toBe(`${waiter}\n`);
  expect(run(findFamily(marked)).stdout).toMatch(new RegExp(`\\b${marked}@\\w+-\\d\\d:\\d\\d:\\d\\d `));
});

test('a ps that may not run is a failure, and never an empty family', () => {
  expect(run(`ps() { return 126; }; ${findFamily(process.pid)}`)).toMatchObject({ status: 1, stdout: '' });
});

test.each([
  ['netstat', 'tcp46  0  0  *.5432  *.*  LISTEN\ntcp4  0  0  127.0.0.1.50001  127.0.0.1.80  ESTABLISHED'],
  [
    'nettop',
    'tcp4 127.0.0.1:5432<->*:*,Listen,\ntcp6 ::1.5432<->*.*,Listen,\ntcp6 ::1.50001<->::1.80,Established,',
  ],
  ['lsof', 'postgres 71 ana 7u IPv6 0x1 0t0 TCP [::1]:5432 (LISTEN)'],
])("a listening port is found in %s's words", (_, listing) => {
  expect(listeningPorts(listing)).toEqual([5432]);
});
