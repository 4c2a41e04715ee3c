import { setImmediate } from 'node:timers/promises';
import * as z from 'zod/mini';
import type { Config } from '../../../base/config/schema.ts';
import { UsageError } from '../../../base/errors.ts';
import { resolvePaths } from '../../../base/option-schemas.ts';
import { titleOf } from '../../../base/secrets/scrub.ts';
import { rememberWorkspaceSecrets } from '../../../base/secrets/workspace.ts';
import { FORMAT } from '../../../base/store/files.ts';
import { sha256 } from '../../../base/text.ts';
import { refuseIfStopped } from '../../../wrapper/call/preflight.ts';
import { vendorNamed } from '../../../wrapper/vendors/index.ts';
import { findOptOut, findOuterSandbox } from '../../../wrapper/vendors/launch.ts';
import type { Context } from '../../context.ts';
import { refuseIfHeld } from '../../conversation/hold.ts';
import { repositoryAt } from '../../here.ts';
import { operationOf, type Work, workSchema } from '../operations/index.ts';
import { type AddTurn, submit, submittedEnvironment } from '../queue/launch.ts';
import { enqueue } from '../queue/queue.ts';
import { type Job, jobViewSchema, newJobId, readJob, viewOf } from '../store/jobs.ts';
import { maskTurn } from '../store/remembered.ts';
import type { Turn } from '../store/turns.ts';

export const startedSchema = z.object({
  ...jobViewSchema.shape,
  /** An identical request was already active, and this is its job. */
  reused: z.boolean(),
});

export type Started = z.infer<typeof startedSchema>;

/** Work that has passed every check, and is ready to become a job. */
export interface Admitted {
  turn: Turn;
  title: string;
  fingerprint: string;
  repository: string;
  conversation?: string;
  attachedBytes?: number;
  /** The turns that a retry carries over, and the number of the last that is urgent. */
  later?: Turn[];
  urgent?: number;
}

export async function startJob(work: Work, context: Context): Promise<Started> {
  const [started] = await startJobs([await admitWork(work, context)]);
  return started as Started;
}

export async function admitWork(given: Work, context: Context): Promise<Admitted> {
  refuseIfStopped();
  const { cwd, config, flags } = context;
  const { options, admit } = operationOf(given);
  const resolved = { ...given, request: resolvePaths(options, given.request, cwd) } as Work;
  const { work, title, folder, vendors, identity, ...rest } = await admit(resolved, context);
  await checkOptOuts(vendors, config);
  rememberWorkspaceSecrets(folder);
  const turn: Turn = { format: FORMAT, work, cwd, config, flags };
  const fingerprint = fingerprintOf(turn, identity);
  return { ...rest, turn, title: titleOf(title), fingerprint, repository: repositoryAt(folder) };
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
  const { request } = workSchema.parse(stored.work);
  return sha256(JSON.stringify([request, turn.cwd, identity, turn.config.strict, checksum]));
}

export function isTwin(job: Job, { fingerprint, later = [] }: Admitted): boolean {
  return job.fingerprint === fingerprint && job.turns === 1 + later.length && !job.cancelling;
}

/** Runs under the queue's lock, and may refuse the jobs. What it returns gets their ids before any of them runs. */
type Enrol = () => (ids: string[]) => void;

export async function startJobs(admitted: Admitted[], enrol?: Enrol): Promise<Started[]> {
  const started: { id: string; reused: boolean }[] = [];
  await submit(async (active, addTurn) => {
    refuseBusyConversations(admitted, active);
    const record = enrol?.();
    for (const one of admitted) {
      const twin = active.find((job) => isTwin(job, one));
      const job = twin ?? enqueue(createJob(one, addTurn), active);
      active.push(job);
      started.push({ id: job.job_id, reused: twin !== undefined });
      // Yielding lets the lock be refreshed during a long batch.
      await setImmediate();
    }
    record?.(started.map(({ id }) => id));
  });
  return started.map(({ id, reused }) => ({ ...viewOf(readJob(id)), reused }));
}

function refuseBusyConversations(admitted: Admitted[], active: Job[]): void {
  const wanted = admitted.flatMap((one) =>
    one.conversation && !active.some((job) => isTwin(job, one)) ? one.conversation : [],
  );
  if (new Set(wanted).size < wanted.length)
    throw new UsageError(
      'several jobs would continue one conversation at once',
      'Leave --continue out of the batch, and restate the context in its objective.',
    );
  for (const conversation of wanted) refuseIfHeld(conversation);
}

function createJob(admitted: Admitted, addTurn: AddTurn): Job {
  const { turn, title, fingerprint, repository, conversation = null, later = [], urgent } = admitted;
  const job: Job = {
    format: FORMAT,
    job_id: newJobId('job'),
    state: 'queued',
    kind: turn.work.kind,
    title,
    cursor: 1,
    turns: 0,
    turn: 1,
    created_at: new Date().toISOString(),
    started_at: null,
    ended_at: null,
    conversation_id: conversation,
    ending: null,
    repository,
    started_in: repositoryAt(turn.cwd),
    ticket: 0,
    fingerprint,
    supervisor: null,
    waiters: {},
    attached: null,
    cancelling: false,
    urgent,
  };
  return [turn, ...later].reduce(addTurn, job);
}
