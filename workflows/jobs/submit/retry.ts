import { UsageError } from '../../../base/errors.ts';
import type { RequestOf } from '../../../base/options.ts';
import { isFolder } from '../../../base/os/paths.ts';
import { MASK } from '../../../base/secrets/find.ts';
import { sha256 } from '../../../base/text.ts';
import { bookkeep } from '../../../base/warnings.ts';
import type { Context } from '../../context.ts';
import { type GroupStatus, groupStatus } from '../follow/status.ts';
import { holdsWork, operationOf } from '../operations/index.ts';
import type { retryOptions } from '../options.ts';
import { advance } from '../queue/queue.ts';
import {
  groupRecords,
  isActive,
  isGroupId,
  type Job,
  readGroup,
  readJob,
  refuseIfAttached,
  turnsFrom,
  wholeId,
} from '../store/jobs.ts';
import { markRead, markTold } from '../store/marks.ts';
import { configOfJob, overlay } from '../store/remembered.ts';
import { aimAtJob, readPastTurn, readStoredResult, readTurn } from '../store/turns.ts';
import { type Admitted, admitWork, type Started, startJobs } from './start.ts';

type Commands = RequestOf<typeof retryOptions>;

/** Reruns an ended job, or the members of a group that did not succeed. If any is refused, none starts. */
export async function retry(
  given: string,
  commands: Commands,
  context: Context,
): Promise<Started | GroupStatus> {
  const id = wholeId(given);
  await advance();
  const jobs = (isGroupId(id) ? failuresOf(id) : [id]).map(readJob);
  const admitted: Admitted[] = [];
  for (const job of jobs) admitted.push(await admitAgain(job, commands, context));
  const replace = (ids: string[]) =>
    replaceInGroups(new Map(jobs.map(({ job_id }, index) => [job_id, ids[index]])));
  const started = await startJobs(admitted, () => replace);
  for (const job of jobs) await bookkeep('mark the failure as read', () => forgetFailure(job));
  return isGroupId(id) ? groupStatus(readGroup(id)) : (started[0] as Started);
}

function failuresOf(id: string): string[] {
  const failures = groupStatus(readGroup(id)).jobs.filter((job) => !isActive(job) && job.state !== 'done');
  if (failures.length > 0) return failures.map(({ job_id }) => job_id);
  throw new UsageError(
    `${id} has no job that failed, was lost or was cancelled`,
    "To run one of its jobs again, give that job's id.",
  );
}

/** Admits the turn that ended last and those behind it, from its own folder and with the defaults of its submission. */
async function admitAgain(job: Job, commands: Commands, context: Context): Promise<Admitted> {
  const { job_id: id, turn } = job;
  if (isActive(job)) throw new UsageError(`${id} is still ${job.state}`, 'Wait for it, or cancel it first.');
  refuseIfAttached(job);
  const stored = overlay(readTurn(id, turn), { request: commands });
  const { cwd, config, flags } = stored;
  const operation = operationOf(stored.work);
  if (Object.keys(commands).some((key) => !(key in operation.options)))
    throw new UsageError(`${id} is not a delegation`, 'Leave out --setup and --verify.');
  if (!isFolder(cwd))
    throw new UsageError(`${id} was started in ${cwd}, which is gone`, 'Bring it back, or start a new job.');
  // A default command that holds a secret is still whole in the user's own file.
  if (JSON.stringify(config.delegate ?? {}).includes(MASK)) config.delegate = context.config.delegate;

  const past = { ...readPastTurn(id, turn), work: aimAtJob(stored.work, job) };
  const work = (await operation.retry?.(past)) ?? past.work;
  const asSubmitted = { ...context, cwd, flags, config: configOfJob(config, context.config) };
  const admitted = await admitWork(overlay({ ...stored, work }, { request: commands }).work, asSubmitted);

  const later = turnsFrom(turn + 1, job.turns).map((number) => {
    const waiting = readTurn(id, number);
    const strict = waiting.config.strict || asSubmitted.config.strict;
    return overlay(waiting, { request: commands, config: { strict } });
  });
  const urgent = job.urgent && job.urgent > turn ? job.urgent - turn + 1 : undefined;
  // A job with other messages behind the same request is no twin of this one.
  const fingerprint = later.length > 0 ? sha256(admitted.fingerprint + id) : admitted.fingerprint;
  return { ...admitted, title: turn === 1 ? job.title : admitted.title, fingerprint, later, urgent };
}

function replaceInGroups(newIds: Map<string, string | undefined>): void {
  for (const group of groupRecords.list()) {
    if (!group.members.some(({ job_id }) => newIds.has(job_id))) continue;
    for (const member of group.members) member.job_id = newIds.get(member.job_id) ?? member.job_id;
    groupRecords.write(group.group_id, group);
  }
}

/** Whoever retries a job knows that it failed. */
function forgetFailure(job: Job): void {
  if (holdsWork(readStoredResult(job.job_id, job.turn)?.output)) return;
  markTold(job);
  markRead(job, job.turn);
}
