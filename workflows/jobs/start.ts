import { randomBytes } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import type { Config } from '../../base/config/schema.ts';
import { UsageError } from '../../base/errors.ts';
import { resolvePaths } from '../../base/option-schemas.ts';
import { titleOf } from '../../base/secrets/scrub.ts';
import { rememberWorkspaceSecrets } from '../../base/secrets/workspace.ts';
import { FORMAT } from '../../base/store/files.ts';
import { sha256 } from '../../base/text.ts';
import { refuseIfStopped } from '../../wrapper/call/preflight.ts';
import { vendorNamed } from '../../wrapper/vendors/index.ts';
import { findOptOut, findOuterSandbox } from '../../wrapper/vendors/launch.ts';
import type { Context } from '../context.ts';
import { repositoryAt } from '../here.ts';
import { type Job, type JobView, type Turn, viewOf } from './formats.ts';
import { kindOf, type Task, taskSchema } from './kinds/index.ts';
import { enqueue } from './queue.ts';
import { maskTurn } from './secrets.ts';
import { readJob } from './store.ts';
import { type AddTurn, submit, submittedEnvironment } from './submit.ts';

export interface Started extends JobView {
  /** An identical request was already active, and this is its job. */
  reused: boolean;
}

export const newJobId = (prefix: 'job' | 'group'): string => `${prefix}-${randomBytes(6).toString('hex')}`;

export async function startJob(task: Task, context: Context): Promise<Started> {
  const [started] = await startJobs([await admitTask(task, context)]);
  return started as Started;
}

export interface Admitted {
  turn: Turn;
  title: string;
  fingerprint: string;
  repository: string;
  /** The turns that a retry carries over, and the number of the last that is urgent. */
  later?: Turn[];
  urgent?: number;
}

export async function admitTask(given: Task, context: Context): Promise<Admitted> {
  refuseIfStopped();
  const kind = kindOf(given);
  const resolved = { ...given, request: resolvePaths(kind.options, given.request) } as Task;
  const { task, title, identity, vendors, folder = task.request.cwd } = await kind.submit(resolved, context);
  const { config, flags } = context;
  await checkOptOuts(vendors, config);
  rememberWorkspaceSecrets(folder);
  const turn: Turn = { format: FORMAT, task, cwd: process.cwd(), config, flags };
  const fingerprint = fingerprintOf(turn, identity);
  return { turn, title: titleOf(title), fingerprint, repository: repositoryAt(folder) };
}

/** A vendor's opt-out of its sandbox is noted, and under `--strict` refused, before the job is queued. */
export async function checkOptOuts(names: (string | undefined)[], config: Config): Promise<void> {
  for (const vendor of names.map(vendorNamed))
    if (!vendor.confinesWrites && findOptOut({ vendor, config })) await findOuterSandbox({ vendor, config });
}

/** Two requests share a job only if it would run with the environment of either, apart from a shell's own notes. */
function fingerprintOf(turn: Turn, identity: unknown): string {
  const { stored, unmasked } = maskTurn(turn);
  const { _, PWD, OLDPWD, SHLVL, ...environment } = submittedEnvironment();
  // The checksum is long enough to tell two submitters apart, and too short to recover a secret.
  const checksum = sha256(JSON.stringify([Object.entries(environment).sort(), unmasked])).slice(0, 6);
  const { request } = taskSchema.parse(stored.task);
  return sha256(JSON.stringify([request, turn.cwd, identity, turn.config?.strict, checksum]));
}

export function isTwin(job: Job, { fingerprint, later = [] }: Admitted): boolean {
  return job.fingerprint === fingerprint && job.turns === 1 + later.length && !job.cancelling;
}

/** Runs under the queue's lock, and may refuse the jobs. What it returns gets their ids before any of them runs. */
type Enrol = () => (ids: string[]) => void;

export async function startJobs(tasks: Admitted[], enrol?: Enrol): Promise<Started[]> {
  refuseSharedConversation(tasks);
  const started: { id: string; reused: boolean }[] = [];
  await submit(async (active, addTurn) => {
    const record = enrol?.();
    for (const task of tasks) {
      const twin = active.find((job) => isTwin(job, task));
      const job = twin ?? enqueue(createJob(task, addTurn), active);
      active.push(job);
      started.push({ id: job.job_id, reused: twin !== undefined });
      // Yielding lets the lock be refreshed during a long batch.
      await setImmediate();
    }
    record?.(started.map(({ id }) => id));
  });
  return started.map(({ id, reused }) => ({ ...viewOf(readJob(id)), reused }));
}

function refuseSharedConversation(tasks: Admitted[]): void {
  const ids = tasks.flatMap(
    ({ turn: { task } }) => (task.kind === 'call' && task.request.conversation) || [],
  );
  if (new Set(ids).size < ids.length)
    throw new UsageError(
      'several jobs would continue one conversation at once',
      'Leave --continue out of the batch, and restate the context in its objective.',
    );
}

function createJob(
  { turn, title, fingerprint, repository, later = [], urgent }: Admitted,
  addTurn: AddTurn,
): Job {
  const job: Job = {
    format: FORMAT,
    job_id: newJobId('job'),
    state: 'queued',
    kind: turn.task.kind,
    title,
    cursor: 1,
    turns: 0,
    urgent,
    turn: 1,
    created_at: new Date().toISOString(),
    started_at: null,
    ended_at: null,
    conversation_id: null,
    ending: null,
    repository,
    ticket: 0,
    fingerprint,
    supervisor: null,
    attached: null,
    cancelling: false,
    bytes: 0,
  };
  return [turn, ...later].reduce(addTurn, job);
}
