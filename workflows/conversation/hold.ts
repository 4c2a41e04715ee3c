import * as z from 'zod/mini';
import { UsageError } from '../../base/errors.ts';
import { type Identity, identify, identitySchema, isRunning } from '../../base/os/processes/identity.ts';
import { randomHex } from '../../base/store/files.ts';
import { defineKind } from '../../base/store/kind.ts';
import { format, leniently } from '../../base/store/record.ts';
import { sha256 } from '../../base/text.ts';
import { bookkeep } from '../../base/warnings.ts';

/** One holder's claim to a conversation. It lasts while any of its processes runs, so a kill leaves nothing held. */
export const holdSchema = z.object({
  format,
  conversation_id: z.string(),
  /** Absent for a call that is no job's. */
  job_id: z.optional(z.string()),
  processes: z.array(identitySchema),
});

type Hold = z.infer<typeof holdSchema>;

/** An id is a digest of the conversation's id, and then the holder's name. */
const holds = defineKind({
  folder: 'holds',
  id: /^[\da-f]{16}\.[\w-]+$/,
  schema: holdSchema,
  wayOut: 'Delete it if nothing is using that conversation.',
});

/** Runs `action` as the only user of a conversation, or refuses. A job's own process is let past that job's hold. */
export async function withConversation<T>(conversation: string, action: () => Promise<T>): Promise<T> {
  const key = keyOf(conversation);
  const id = `${key}.call-${randomHex()}`;
  const taken = await bookkeep('hold the conversation', () =>
    holds.lock(key, () => {
      removeDeadCalls();
      const { job_id, other } = holdersOf(conversation);
      const processes = [identify(process.pid)];
      if (!other) holds.write(id, { conversation_id: conversation, job_id, processes });
      return { other };
    }),
  );
  // Where nothing can be written, the holds of others still count.
  const { other } = taken ?? holdersOf(conversation);
  if (other) throw refusal(other);
  try {
    return await action();
  } finally {
    if (taken) await bookkeep('let go of the conversation', () => holds.remove(id));
  }
}

/** Refuses now what `withConversation` would refuse later, so that no job is queued only to fail. */
export function refuseIfHeld(conversation: string, exceptJob?: string): void {
  const holder = holdsOn(conversation).find(({ job_id }) => !job_id || job_id !== exceptJob);
  if (holder) throw refusal(holder);
}

/** Keeps a conversation for a job while any of these processes runs. With none, the job lets go of it. */
export function holdForJob(conversation: string, job_id: string, processes: Identity[]): void {
  const id = `${keyOf(conversation)}.${job_id}`;
  if (processes.length === 0) holds.remove(id);
  else holds.write(id, { conversation_id: conversation, job_id, processes });
}

const keyOf = (conversation: string) => sha256(conversation).slice(0, 16);
const isAlive = ({ processes }: Hold) => processes.some((one) => isRunning(one));

function holdsOn(conversation: string): Hold[] {
  const key = keyOf(conversation);
  return holds.list(holds.ids().filter((id) => id.startsWith(key))).filter(isAlive);
}

/** The job for which this process holds the conversation, if any, and a hold that is somebody else's. */
function holdersOf(conversation: string): { job_id?: string; other?: Hold } {
  const found = holdsOn(conversation);
  const isOurs = ({ job_id, processes }: Hold) => job_id && processes.some(({ pid }) => pid === process.pid);
  return { job_id: found.find(isOurs)?.job_id, other: found.find((hold) => !isOurs(hold)) };
}

/** A job's hold is left to the job, which may be about to name another process in it. */
function removeDeadCalls(): void {
  for (const id of holds.ids().filter((name) => name.includes('.call-'))) {
    const hold = leniently(() => holds.read(id));
    if (hold && !isAlive(hold)) holds.remove(id);
  }
}

function refusal({ job_id: id }: Hold): UsageError {
  if (!id)
    return new UsageError('another call is using that conversation', 'Wait for it to end, and ask again.');
  return new UsageError(
    `${id} is using that conversation`,
    `Wait for it with \`agy-dispatch job wait ${id}\`, or add a turn with \`agy-dispatch job continue ${id}\`.`,
  );
}
