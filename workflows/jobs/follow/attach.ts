import { spawnSync } from 'node:child_process';
import { refuseIfHardened, sendableFolder } from '../../../base/config/bounds.ts';
import type { Config } from '../../../base/config/schema.ts';
import { UsageError } from '../../../base/errors.ts';
import { withScratch } from '../../../base/os/folders.ts';
import { identify } from '../../../base/os/processes/identity.ts';
import { program } from '../../../base/os/processes/programs.ts';
import { refusalOf, requireTerms, signInOf } from '../../../wrapper/sign-in.ts';
import { requireBinary } from '../../../wrapper/vendors/binary.ts';
import { vendorNamed } from '../../../wrapper/vendors/index.ts';
import { vendorEnvironment } from '../../../wrapper/vendors/launch.ts';
import { refuseIfHeld } from '../../conversation/hold.ts';
import { operationOf } from '../operations/index.ts';
import { withQueue } from '../queue/queue.ts';
import { isActive, type Job, readJob, refuseIfAttached, saveJob } from '../store/jobs.ts';
import { readProgress } from '../store/progress.ts';
import { readJobSoFar } from '../store/turns.ts';
import { cancelJobs } from './cancel.ts';

/** Hands this terminal to the vendor's own interface, in an ended job's conversation, and gives its exit code. */
export async function attach(id: string, config: Config): Promise<number> {
  const open = await prepareInterface(id, config);
  const conversation = await withQueue(() => {
    const job = readJob(id);
    if (isActive(job))
      throw new UsageError(
        `${id} is still ${job.state}, and you cannot enter its conversation until it has ended`,
        'Wait for it, or cancel it.',
      );
    if (!job.conversation_id)
      throw new UsageError(`${id} ended before it had a conversation`, 'There is nothing to attach to.');
    claim(job);
    return job.conversation_id;
  });
  return open(conversation);
}

/** Stops a job's turn, and then attaches to it. The turn is stopped only once nothing is left that could refuse. */
export async function takeOver(id: string, config: Config): Promise<number> {
  await prepareInterface(id, config);
  await withQueue(() => {
    const job = readJob(id);
    if (isActive(job) && !job.conversation_id && !readProgress(job).has_conversation)
      throw new UsageError(
        `${id} has no conversation yet`,
        'Try again when the vendor has started. The job was not stopped.',
      );
    claim(job);
  });
  await cancelJobs([id]);
  // A fallback may have moved the conversation to another vendor, which only the stopped turn's result says.
  return attach(id, config);
}

/** Keeps anybody else from adding a turn, attaching or using the conversation, for as long as this process lives. */
function claim(job: Job): void {
  if (job.attached?.pid !== process.pid) refuseIfAttached(job);
  if (job.conversation_id) refuseIfHeld(job.conversation_id, job.job_id);
  saveJob({ ...job, attached: identify(process.pid) });
}

/** Throws whatever would keep the vendor's interface from opening, and returns the function that opens it. */
async function prepareInterface(id: string, config: Config) {
  refuseIfHardened('job attach');
  const job = readJobSoFar(readJob(id));
  const { conversationOf, noun } = operationOf(job.first.work);
  if (!conversationOf)
    throw new UsageError(
      `${id} is ${noun}, which has no conversation and cannot be taken over`,
      `While it runs, \`agy-dispatch job attach ${id}\` follows it on a terminal. Afterwards, read its result.`,
    );
  const { vendor: name, workspace, attachArgs } = conversationOf(job);
  const vendor = vendorNamed(name);
  requireTerms(vendor, config);
  const signIn = await signInOf(vendor, config);
  if (signIn.halt) throw refusalOf(vendor, signIn.halt);
  const binary = requireBinary(vendor);
  const folder = workspace === undefined ? undefined : sendableFolder(workspace, "the job's folder", config);

  return (conversation: string) =>
    withScratch(async (makeFolder) => {
      const cwd = folder ?? makeFolder();
      const env = { ...vendorEnvironment(), ...signIn.env, PWD: cwd };
      const args = [...signIn.args, ...(await attachArgs(conversation))];
      return spawnSync(...program(binary, args, { cwd, env, stdio: 'inherit' })).status ?? 1;
    });
}
