// `npm run stress -- [OPERATIONS] [FOLDER]`, on Linux: mixed calls, jobs and applies, with random SIGKILLs.
// FOLDER, if given, must be an empty filesystem of a few dozen megabytes. It holds the state, and is filled now and then.
// Then it plays the scenarios of scenarios.js for SCENARIO_SECONDS (600), killing two in five of their commands.
// SCENARIOS=edits,fix plays only those.
// Last, it races steering against cancelling and SIGKILL, for STEERING_ROUNDS rounds (200).
import { spawn, spawnSync } from 'node:child_process';
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statfsSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { createBench } from '../bench/measure.js';
import { OPERATIONS, VENDOR, wordOf } from './operations.js';
import { createProject, installStandIn } from './project.js';
import { SCENARIOS } from './scenarios.js';

const [count = '2000', disk] = process.argv.slice(2);
if (disk && statfsSync(disk).blocks * statfsSync(disk).bsize > 256 << 20)
  throw new Error(`${disk} is too large to fill.`);
const bench = await createBench();
const state = join(disk ?? bench.root, 'state');
const cwd = join(bench.root, 'workspace');
mkdirSync(cwd);
const env = {
  PATH: '/usr/bin:/bin',
  HOME: bench.root,
  AGY_DISPATCH_HOME: state,
  AGY_ADC_AUTH: 'true',
  // With one slot, many jobs have to wait.
  AGY_DISPATCH_MAX_PARALLEL: '1',
  AGY_DISPATCH_AGY_BIN: join(bench.root, 'agy'),
};
writeFileSync(env.AGY_DISPATCH_AGY_BIN, VENDOR, { mode: 0o755 });
const ledger = {
  faults: [],
  jobs: new Map(),
  rules: [],
  killedJobs: new Set(),
  commands: 0,
  kills: 0,
  waiters: 0,
  fills: 0,
};
/** How long each command last took, so that a kill can fall anywhere in it. */
const lengths = new Map();

async function run(args, input = '', killChance = 0.1, place = { env, cwd }) {
  const [name, started] = [
    args.filter((word, at) => at < 2 && /^[a-z]+$/.test(word)).join(' '),
    performance.now(),
  ];
  const child = spawn(bench.cli[0], [bench.cli[1], ...args], place);
  const timer =
    Math.random() < killChance &&
    setTimeout(() => child.kill('SIGKILL'), Math.random() * (lengths.get(name) ?? 600));
  child.stdin.on('error', () => {}).end(input);
  const [stdout, stderr, signal] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    new Promise((end) => child.on('close', (_, signal) => end(signal))),
  ]);
  clearTimeout(timer);
  ledger.commands++;
  if (signal) ledger.kills++;
  else lengths.set(name, performance.now() - started);
  if (/internal error|cannot be read/.test(stderr)) ledger.faults.push(stderr);
  if (signal) return undefined;
  return {
    code: child.exitCode,
    stdout,
    stderr,
    get json() {
      return JSON.parse(stdout);
    },
  };
}

/** Processes that have this run's own scratch home. */
function ourProcesses() {
  return readdirSync('/proc').flatMap((pid) => {
    try {
      const ours = readFileSync(`/proc/${pid}/environ`, 'utf8').includes(`HOME=${bench.root}\0`);
      return ours
        ? [{ pid: Number(pid), argv: readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0') }]
        : [];
    } catch {
      return [];
    }
  });
}

function killSupervisor() {
  const supervisor = ourProcesses().find(({ argv }) => argv.includes('supervise'));
  if (supervisor && process.kill(supervisor.pid, 'SIGKILL')) ledger.killedJobs.add(supervisor.argv.at(-2));
}

/** The jobs that a killed waiter still held are lost. */
function killWaiter() {
  const waiter = ourProcesses().find(
    ({ argv }) => argv[0] === '/bin/sh' && argv.includes('agy-dispatch-supervisor'),
  );
  if (!waiter) return;
  const recordOf = (id) =>
    tryOr(() => JSON.parse(readFileSync(join(state, 'records/jobs', id, 'job.json'), 'utf8')), {});
  const held = readdirSync(join(state, 'records/jobs/active')).filter(
    (id) => recordOf(id).waiters?.[1]?.pid === waiter.pid,
  );
  if (held.length === 0) return;
  process.kill(waiter.pid, 'SIGKILL');
  ledger.waiters++;
  for (const id of held) ledger.killedJobs.add(id);
}

function tryOr(action, fallback) {
  try {
    return action();
  } catch {
    return fallback;
  }
}

async function harass(isDone, pauseMs, disk) {
  for (let tick = 1; !isDone(); tick++) {
    await sleep(pauseMs);
    try {
      if (tick % 3 === 0) killWaiter();
      else killSupervisor();
      while (disk && tick % 10 === 0) appendFileSync(join(disk, 'filler'), Buffer.alloc(1 << 20));
    } catch (error) {
      if (error.code === 'ENOSPC') ledger.fills++;
    }
    if (disk && (tick % 10 === 2 || isDone())) rmSync(join(disk, 'filler'), { force: true });
  }
}

/** Returns how often each scenario was played. */
async function playScenarios(seconds) {
  const standIn = { ...env, ...installStandIn(bench.root) };
  const names = process.env.SCENARIOS?.split(',') ?? Object.keys(SCENARIOS);
  const played = Object.fromEntries(names.map((name) => [name, 0]));
  const end = performance.now() + seconds * 1000;
  const isOver = () => performance.now() >= end;
  let begun = 0;
  const players = Array.from({ length: 4 }, async () => {
    while (!isOver()) {
      const index = begun++;
      const name = names[index % names.length];
      const project = createProject(join(bench.root, 'projects', String(index)), standIn, run);
      await SCENARIOS[name](project, `word-${wordOf(index)}`).catch((error) => {
        console.error(error);
        ledger.faults.push(`${name} ${index}: ${error.message}`);
      });
      played[name]++;
    }
  });
  await Promise.all([...players, harass(isOver, 5000)]);
  return played;
}

async function audit() {
  const { faults, jobs, rules, killedJobs } = ledger;
  const all = (await run(['job', 'list', '--json'], '', 0)).json.map(({ job_id }) => job_id);
  for (const job of (await run(['job', 'wait', ...all, '--json'], '', 0)).json.jobs) {
    const path = join(state, 'records/jobs', job.job_id, 'result-1.json');
    const answer = job.state === 'done' && JSON.parse(readFileSync(path, 'utf8')).output.answer;
    const excused = job.state === 'lost' && killedJobs.has(job.job_id) && !existsSync(path);
    if (jobs.has(job.job_id) && answer !== jobs.get(job.job_id) && !excused)
      faults.push(`${job.job_id} is ${job.state}, without its answer`);
  }
  const kept = (await run(['rules', 'list', '--json'], '', 0)).json.map(({ rule_id }) => rule_id);
  faults.push(
    ...[...rules, ...jobs.keys()]
      .filter((id) => !kept.includes(id) && !all.includes(id))
      .map((id) => `${id} is missing`),
  );

  const files = readdirSync(state, { recursive: true }).filter((name) =>
    statSync(join(state, name), { throwIfNoEntry: false })?.isFile(),
  );
  for (const name of files.filter((file) => file.endsWith('.json')))
    JSON.parse(readFileSync(join(state, name), 'utf8'));
  for (const [folder, cap] of Object.entries({
    runs: 100,
    'read-audit': 200,
    answers: 200,
    conversations: 2200,
  })) {
    if (files.filter((name) => name.includes(`${folder}/`)).length > cap + 4)
      faults.push(`${folder} is over its cap`);
  }
  // A waiter that nobody dismissed takes up to three seconds to notice that its jobs have ended.
  await sleep(5000);
  faults.push(...ourProcesses().map(({ argv }) => `left running: ${argv.join(' ')}`));
  return files.reduce((bytes, name) => bytes + statSync(join(state, name)).size, 0);
}

let next = 0;
const kinds = ['call', 'job', 'call', 'apply', 'call'];
const workers = Array.from({ length: 4 }, async () => {
  for (let index = next++; index < Number(count); index = next++)
    await OPERATIONS[kinds[index % kinds.length]](index, run, ledger);
});
await Promise.all([...workers, harass(() => next >= Number(count), 2000, disk)]);
const scenarios = await playScenarios(Number(process.env.SCENARIO_SECONDS ?? 600));
const bytes = await audit();
const { faults, jobs, rules, killedJobs, commands, kills, waiters, fills } = ledger;
console.log({
  operations: Number(count),
  scenarios,
  commands,
  kills,
  jobs_struck: killedJobs.size,
  waiters_killed: waiters,
  fills,
  jobs: jobs.size,
  rules: rules.length,
  state_bytes: bytes,
  faults,
});
bench.remove();
const race =
  process.env.STEERING_ROUNDS === '0'
    ? { status: 0 }
    : spawnSync('npx', ['vitest', 'run', 'test/workflows/jobs/steering-race.slow.test.js'], {
        env: { STEERING_ROUNDS: '200', ...process.env },
        stdio: 'inherit',
      });
process.exitCode = faults.length > 0 || race.status !== 0 ? 1 : 0;
