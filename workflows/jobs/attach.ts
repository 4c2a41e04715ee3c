import { spawnSync } from 'node:child_process';
import { refuseIfHardened, sendableFolder } from '../../base/config/bounds.ts';
import type { Config } from '../../base/config/schema.ts';
import { UsageError } from '../../base/errors.ts';
import { withScratch } from '../../base/os/folders.ts';
import { identify } from '../../base/os/identity.ts';
import { refusalOf, requireTerms, signInOf } from '../../wrapper/sign-in.ts';
import { requireBinary } from '../../wrapper/vendors/binary.ts';
import { vendorNamed } from '../../wrapper/vendors/index.ts';
import { vendorEnvironment } from '../../wrapper/vendors/launch.ts';
import { isActive } from './formats.ts';
import { refuseIfInUse } from './in-use.ts';
import { readProgress } from './progress.ts';
import { withQueue } from './queue.ts';
import { cancelJobs, conversationOf, refuseIfAttached } from './steer.ts';
import { readJob, saveJob } from './store.ts';

/** Hands this terminal to the vendor's own interface, in an ended job's conversation, and gives its exit code. */
export async function attach(id: string, config: Config): Promise<number> {
  const open = await prepareInterface(id, config);
  const conversation = await withQueue(() => {
    const job = readJob(id);
    if (job.attached?.pid !== process.pid) refuseIfAttached(job);
    if (isActive(job))
      throw new UsageError(
        `${id} is still ${job.state}, and you cannot enter its conversation until it has ended`,
        'Wait for it, or cancel it.',
      );
    if (!job.conversation_id)
      throw new UsageError(`${id} ended before it had a conversation`, 'There is nothing to attach to.');
    saveJob({ ...job, attached: identify(process.pid) });
    return job.conversation_id;
  });
  return open(conversation);
}

/** Stops a job's turn, and then attaches to it. The turn is stopped only once nothing is left that could refuse. */
export async function takeOver(id: string, config: Config): Promise<number> {
  if (readJob(id).kind === 'delegate')
    throw new UsageError(
      `${id} is a delegation, which cannot be taken over`,
      'Attach without --take-over to follow it, or cancel it and use `agy-dispatch delegate continue`.',
    );
  await prepareInterface(id, config);
  await withQueue(() => {
    const job = readJob(id);
    refuseIfAttached(job);
    if (isActive(job) && !job.conversation_id && !readProgress(job).has_conversation)
      throw new UsageError(
        `${id} has no conversation yet`,
        'Try again when the vendor has started. The job was not stopped.',
      );
    const shared = job.conversation_id ?? conversationOf(id).request.conversation;
    if (shared) refuseIfInUse(shared, id);
    // This claim keeps anybody else from adding a turn or attaching while the job stops.
    saveJob({ ...job, attached: identify(process.pid) });
  });
  await cancelJobs([id]);
  // A fallback may have moved the conversation to another vendor, which only the stopped turn's result says.
  return attach(id, config);
}

/** Throws whatever would keep the vendor's interface from opening, and returns the function that opens it. */
async function prepareInterface(id: string, config: Config) {
  refuseIfHardened('job attach');
  const { request, attachArgs } = conversationOf(id);
  const vendor = vendorNamed(request.vendor);
  requireTerms(vendor, config);
  const signIn = await signInOf(vendor, config);
  if (signIn.halt) throw refusalOf(vendor, signIn.halt);
  const binary = requireBinary(vendor);
  const folder =
    request.cwd === undefined ? undefined : sendableFolder(request.cwd, "the job's folder", config);

  return (conversation: string) =>
    withScratch(async (makeFolder) => {
      const cwd = folder ?? makeFolder();
      const env = { ...vendorEnvironment(), ...signIn.env, PWD: cwd };
      const args = [...signIn.args, ...(await attachArgs(conversation))];
      return spawnSync(binary, args, { cwd, env, stdio: 'inherit' }).status ?? 1;
    });
}
