import { setImmediate } from 'node:timers/promises';
import * as z from 'zod/mini';
import { ERROR_KINDS, explain, UsageError } from '../../base/errors.ts';
import type { RequestOf } from '../../base/options.ts';
import type { Context } from '../context.ts';
import { jobViewSchema } from './formats.ts';
import type { continueOptions } from './options.ts';
import { type AddMessage, admitMessage, viewOfContinued } from './steer.ts';
import { readGroup } from './store.ts';
import { submit } from './submit.ts';

export const continuedGroupSchema = z.object({
  group_id: z.string(),
  /** This is 0 only if every member took the message. */
  exit_code: z.int(),
  jobs: z.array(z.object({ name: z.string(), ...jobViewSchema.shape })),
  refused: z.array(
    z.object({ name: z.string(), job_id: z.string(), reason: z.string(), advice: z.string() }),
  ),
});

export type ContinuedGroup = z.infer<typeof continuedGroupSchema>;

/** Gives one message to every member that can take it, and says why the others could not. */
export async function continueGroup(
  id: string,
  request: RequestOf<typeof continueOptions>,
  context: Context,
): Promise<ContinuedGroup> {
  if (request.ifCursor !== undefined)
    throw new UsageError(
      'a group has no cursor',
      'Leave out --if-cursor, or give the id of one of its jobs.',
    );
  const { members } = readGroup(id);
  const errors = new Map<string, unknown>();
  const additions = new Map<string, AddMessage>();
  for (const { job_id } of members)
    await admitMessage(job_id, request, context).then(
      (add) => additions.set(job_id, add),
      (error) => errors.set(job_id, error),
    );
  // Taking the lock reads every active job, so it is taken once for the whole group.
  await submit(async (active, addTurn) => {
    for (const [job_id, add] of additions) {
      try {
        active.push(add(active, addTurn));
      } catch (error) {
        errors.set(job_id, error);
      }
      // Yielding lets the lock be refreshed.
      await setImmediate();
    }
  });
  const jobs: ContinuedGroup['jobs'] = [];
  const refused: ContinuedGroup['refused'] = [];
  for (const { name, job_id } of members) {
    if (errors.has(job_id)) {
      const { message: reason, advice } = explain(errors.get(job_id));
      refused.push({ name, job_id, reason, advice });
    } else jobs.push({ name, ...viewOfContinued(job_id) });
  }
  return { group_id: id, exit_code: refused.length > 0 ? ERROR_KINDS.usage.exitCode : 0, jobs, refused };
}
