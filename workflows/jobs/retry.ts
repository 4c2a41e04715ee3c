import { stateHome } from '../../base/config/environment.ts';
import { UsageError } from '../../base/errors.ts';
import type { RequestOf } from '../../base/options.ts';
import { isFolder } from '../../base/os/paths.ts';
import { leniently, writeStored } from '../../base/store/record.ts';
import { sha256 } from '../../base/text.ts';
import { bookkeep } from '../../base/warnings.ts';
import type { Context } from '../context.ts';
import { hasMaskedCommand } from '../delegate/plan/resume.ts';
import { configOfJob } from './config.ts';
import { isActive, type Job, type JobView } from './formats.ts';
import { lastTaken, turnsFrom } from './inbox.ts';
import { holdsWork, kindOf, type Task } from './kinds/index.ts';
import { clearMarks, markRead } from './marks.ts';
import type { retryOptions } from './options.ts';
import { advance } from './queue.ts';
import { overlay } from './secrets.ts';
import { type Admitted, admitTask, type Started, startJobs } from './start.ts';
import { type GroupStatus, groupStatus } from './status.ts';
import { readTurnToRun, refuseIfAttached } from './steer.ts';
import {
  groupPath,
  isGroupId,
  placeOf,
  readGroup,
  readGroups,
  readJob,
  readStoredResult,
  readTurn,
  wholeId,
} from './store.ts';

type Commands = RequestOf<typeof retryOptions>;

/** Reruns an ended job, or the members of a group that did not succeed. If any is refused, none starts. */
export async function retry(
  given: string,
  commands: Commands,
  context: Context,
): Promise<Started | GroupStatus> {
  const id = wholeId(given);
  await advance();
  const jobs = isGroupId(id) ? failuresOf(id) : [id];
  const admitted: Admitted[] = [];
  for (const jobId of jobs) admitted.push(await admitAgain(readJob(jobId), commands, context));
  const started = await startJobs(
    admitted,
    () => (ids) => replaceInGroups(new Map(jobs.map((old, index) => [old, ids[index]]))),
  );
  for (const old of jobs) await bookkeep('mark the failure as read', () => forgetFailure(readJob(old)));
  return isGroupId(id) ? groupStatus(readGroup(id)) : (started[0] as Started);
}

/** Whoever retries a job knows that it failed. */
function forgetFailure(job: Job): void {
  const output = readStoredResult(job.job_id, job.turn)?.output;
  if (output && holdsWork(output)) return;
  clearMarks(job);
  markRead(job.job_id, job.turn);
}

function failuresOf(id: string): string[] {
  const hasFailed = (job: JobView) => !isActive(job) && job.state !== 'done';
  const failures = groupStatus(readGroup(id)).jobs.filter(hasFailed);
  if (failures.length > 0) return failures.map(({ job_id }) => job_id);
  throw new UsageError(
    `${id} has no job that failed, was lost or was cancelled`,
    "To run one of its jobs again, give that job's id.",
  );
}

/** Submits the turn that ended last and those behind it, from its own folder and with the defaults of its submission. */
async function admitAgain(job: Job, commands: Commands, context: Context): Promise<Admitted> {
  const { job_id: id, turn } = job;
  if (isActive(job)) throw new UsageError(`${id} is still ${job.state}`, 'Wait for it, or cancel it first.');
  refuseIfAttached(job);
  const { task, cwd, config, flags = context.flags } = await readTurnToRun(job, { request: commands });
  if (Object.keys(commands).length > 0 && task.kind !== 'delegate')
    throw new UsageError(`${id} is not a delegation`, 'Leave out --setup and --verify.');
  // A default command that holds a secret is still whole in the user's own file.
  if (config && hasMaskedCommand({ prompt: '', ...config.delegate }))
    config.delegate = context.config.delegate;
  if (!isFolder(cwd))
    throw new UsageError(`${id} was started in ${cwd}, which is gone`, 'Bring it back, or start a new job.');
  const ended = {
    output: leniently(() => readStoredResult(id, turn))?.output,
    place: placeOf(id, turn, cwd),
    conversation: (turn > 1 && job.conversation_id) || undefined,
    wasSteered: lastTaken(job) > turn,
  };
  const again = (await kindOf(task).again?.(task, ended)) ?? task;
  const callersFolder = process.cwd();
  // A relative state folder must not move with us.
  if (process.env.AGY_DISPATCH_HOME) process.env.AGY_DISPATCH_HOME = stateHome();
  process.chdir(cwd);
  const admitted = await admitTask({ ...again, request: { ...again.request, ...commands } } as Task, {
    ...context,
    flags,
    config: configOfJob(config, context.config),
  }).finally(() => process.chdir(callersFolder));
  const later = turnsFrom(turn + 1, job.turns).map((number) => {
    const waiting = overlay(readTurn(id, number), { request: commands });
    const strict = waiting.config?.strict || admitted.turn.config?.strict;
    return { ...waiting, config: { ...(waiting.config ?? context.config), strict } };
  });
  const urgent = job.urgent && job.urgent > turn ? job.urgent - turn + 1 : undefined;
  // A job with other messages behind the same request is no twin of this one.
  const fingerprint = later.length > 0 ? sha256(admitted.fingerprint + id) : admitted.fingerprint;
  return { ...admitted, title: turn === 1 ? job.title : admitted.title, fingerprint, later, urgent };
}

function replaceInGroups(newIds: Map<string, string | undefined>): void {
  for (const group of readGroups()) {
    if (!group.members.some(({ job_id }) => newIds.has(job_id))) continue;
    for (const member of group.members) member.job_id = newIds.get(member.job_id) ?? member.job_id;
    writeStored(groupPath(group.group_id), group);
  }
}
