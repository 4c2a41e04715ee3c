import * as z from 'zod/mini';
import { UsageError } from '../../base/errors.ts';
import { identitySchema, isRunning } from '../../base/os/identity.ts';
import { listFolder, statePath } from '../../base/store/files.ts';
import { peek, peekFirstTurn } from './peek.ts';

/** Only one process may use a conversation at a time, so this throws if an active job or an attached person has it. */
export function refuseIfInUse(conversation: string, exceptJob?: string): void {
  for (const id of listFolder(statePath('jobs'))) {
    if (id === exceptJob) continue;
    const { state, supervisor, attached, conversation_id } = peek(id, 'job.json');
    const isBusy = state === 'queued' || isAlive(supervisor) || isAlive(attached);
    if (isBusy && (conversation_id ?? peekFirstTurn(id).request.conversation) === conversation)
      throw new UsageError(
        `${id} is using that conversation`,
        `Wait for it with \`agy-dispatch job wait ${id}\`, or add a turn with \`agy-dispatch job continue ${id}\`.`,
      );
  }
}

function isAlive(stored: unknown): boolean {
  const identity = stored ? z.safeParse(identitySchema, stored).data : undefined;
  return identity !== undefined && isRunning(identity);
}
