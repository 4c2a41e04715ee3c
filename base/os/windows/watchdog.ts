// A program of its own, which starts one run and passes its streams on. It is detached, so it outlives us. When the
// program exits, when it is told to stop, or when we die, it ends every process of the run and reports on them.
import { type ChildProcess, execFile, type SpawnOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Row, readTable, type Sorted, sortOut } from './kin.ts';

type Order = [file: string, args: string[], options: SpawnOptions];

/** A look costs a process, so the pause between two grows as the run goes on. */
const [FIRST_PAUSE_MS, LONGEST_PAUSE_MS] = [250, 2000];
const [MAX_PASSES, DOUBTFUL_PASSES] = [10, 3];
const DRAIN_MS = 1000;
const KILLED = 137;

const LISTER = join(import.meta.dirname, 'list-processes.js');
const CIM = `Get-CimInstance Win32_Process -ErrorAction Stop | % { ($_.ProcessId, $_.ParentProcessId,
$(if ($_.CreationDate) { $_.CreationDate.ToUniversalTime().ToString('yyyyMMddHHmmss.ffffff+000', [cultureinfo]::InvariantCulture) } else { '' }),
$_.SessionId, ($_.CommandLine -match '^.?agy-dispatch-supervisor'), $_.Name) -join '|' }; 'end'`;

/** The second serves where an editor has claimed `.js` files, and the third where the script host is switched off. */
const READERS: [string, ...string[]][] = [
  ['cscript.exe', '//nologo', LISTER],
  ['cscript.exe', '//nologo', '//E:JScript', LISTER],
  ['WindowsPowerShell/v1.0/powershell.exe', '-NoProfile', '-Command', CIM.replaceAll('\n', ' ')],
];

function runSystem(name: string, ...args: string[]): Promise<string> {
  const file = join(process.env.SystemRoot ?? 'C:/Windows', 'System32', name);
  return new Promise<string>((resolve) => {
    const options = { windowsHide: true, timeout: 20_000 };
    execFile(file, args, options, (_, stdout) => resolve(stdout)).stdin?.end();
  }).catch(() => '');
}

let working = READERS;
async function table(): Promise<Row[] | undefined> {
  for (const reader of working) {
    const rows = readTable(await runSystem(...reader));
    if (!rows?.some(({ pid }) => pid === process.pid)) continue;
    working = [reader];
    return rows;
  }
  if (working === READERS) working = [];
  return undefined;
}

const stopping = new AbortController();
const ended = new Map<number, number>();
let seen: Sorted[] = [];
let since = 0;
let root: number | undefined;

async function look(): Promise<boolean> {
  const [asked, running] = [[...ended.keys()], root];
  const rows = await table();
  if (!rows) return false;
  seen = sortOut(rows, seen, { self: process.pid, since, root: running, ended });
  for (const pid of asked) ended.delete(pid);
  return true;
}

/** Each id is ended straight after the look that showed whose it is. */
async function sweep(): Promise<boolean> {
  for (let pass = 1; pass <= MAX_PASSES; pass++) {
    if (!(await look())) {
      if (root) await runSystem('taskkill.exe', '/T', '/F', '/PID', String(root));
      return false;
    }
    const ours = seen.filter(({ kinship }) => kinship === 'ours');
    for (const { pid } of ours.reverse()) {
      try {
        process.kill(pid);
        ended.set(pid, Date.now());
      } catch {
        // It has just ended, or the next look shows it again.
      }
    }
    if (ours.length > 0) continue;
    if (seen.every(({ kinship }) => kinship === 'other')) return true;
    if (pass >= DOUBTFUL_PASSES) break;
  }
  return false;
}

async function watch(order: Order): Promise<{ exitCode: number; gone: boolean }> {
  const before = await table();
  if (before) seen = before.map((row) => ({ ...row, kinship: 'other' }));
  if (stopping.signal.aborted) return { exitCode: KILLED, gone: true };

  since = Date.now();
  const child: ChildProcess = spawn(...order);
  await once(child, 'spawn');
  root = child.pid;
  child.on('exit', () => {
    if (root) ended.set(root, Date.now());
    root = undefined;
    stopping.abort();
  });
  const closed = once(child, 'close').then(() => true);
  if (child.stdin) process.stdin.pipe(child.stdin.on('error', () => {}));
  child.stdout?.on('data', (chunk) => process.stdout.write(chunk));
  child.stderr?.on('data', (chunk) => process.stderr.write(chunk));

  const { signal } = stopping;
  for (let pause = FIRST_PAUSE_MS; await sleep(pause, true, { signal }).catch(() => false); ) {
    await look();
    pause = Math.min(pause * 1.5, LONGEST_PAUSE_MS);
  }
  const isSwept = await sweep();
  const isClosed = await Promise.race([closed, sleep(DRAIN_MS, false)]);
  return { exitCode: child.exitCode ?? KILLED, gone: isSwept && isClosed };
}

for (const stream of [process.stdin, process.stdout, process.stderr]) stream.on('error', () => {});
process.on('disconnect', () => stopping.abort());
process.on('message', async (order: Order | 'stop') => {
  if (order === 'stop') return stopping.abort();
  const { exitCode, gone } = await watch(order).catch((error: NodeJS.ErrnoException) => {
    process.stderr.write(`error: ${error.message}\n`);
    return {
      exitCode: error.code === 'ENOENT' ? 127 : 126,
      gone: seen.every((row) => row.kinship === 'other'),
    };
  });
  process.send?.({ gone }, () => process.exit(exitCode));
});
