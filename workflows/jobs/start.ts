import { randomBytes } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { refuseIfStopped } from '../../wrapper/call/preflight.ts';
import { sha256 } from '../../wrapper/hash.ts';
import { FORMAT } from '../../wrapper/state/files.ts';
import { titleOf } from '../../wrapper/state/scrub.ts';
import { writeStored } from '../../wrapper/state/stored.ts';
import { captureEnvironment } from './environment.ts';
import { type Job, type JobView, type Task, type Turn, viewOf } from './formats.ts';
import { enqueue, withQueue } from './queue.ts';
import { readJob, turnPath } from './store.ts';
import { checkTask } from './tasks.ts';

export interface Started extends JobView {
  /** An identical request was already active, and this is its job. */
  reused: boolean;
}

export const newJobId = (prefix: 'job' | 'group'): string => `${prefix}-${randomBytes(6).toString('hex')}`;

export async function startJob(task: Task): Promise<Started> {
  const [started] = await startJobs([await admitTask(task)]);
  return started as Started;
}

export interface Admitted {
  turn: Turn;
  title: string;
  fingerprint: string;
}

export async function admitTask(task: Task): Promise<Admitted> {
  refuseIfStopped();
  const { title, context } = await checkTask(task);
  const turn: Turn = { format: FORMAT, task, cwd: process.cwd(), environment: captureEnvironment() };
  const fingerprint = sha256(JSON.stringify([task, turn.cwd, context]));
  return { turn, title: titleOf(title), fingerprint };
}

export function isTwin(job: Job, { fingerprint }: Admitted): boolean {
  return job.fingerprint === fingerprint && job.turns === 1 && !job.cancelling;
}

export async function startJobs(tasks: Admitted[]): Promise<Started[]> {
  const started: { id: string; reused: boolean }[] = [];
  await withQueue(async (active) => {
    for (const task of tasks) {
      const twin = active.find((job) => isTwin(job, task));
      const job = twin ?? enqueue(createJob(task), active);
      active.push(job);
      started.push({ id: job.job_id, reused: twin !== undefined });
      // Lets the lock be kept fresh through a long batch.
      await setImmediate();
    }
  });
  return started.map(({ id, reused }) => ({ ...viewOf(readJob(id)), reused }));
}

function createJob({ turn, title, fingerprint }: Admitted): Job {
  const job_id = newJobId('job');
  writeStored(turnPath(job_id, 1), turn);
  return {
    format: FORMAT,
    job_id,
    state: 'queued',
    kind: turn.task.kind,
    title,
    cursor: 1,
    turns: 1,
    turn: 1,
    created_at: new Date().toISOString(),
    started_at: null,
    ended_at: null,
    conversation_id: null,
    ending: null,
    ticket: 0,
    fingerprint,
    supervisor: null,
    attached: null,
    cancelling: false,
    bytes: 0,
  };
}
