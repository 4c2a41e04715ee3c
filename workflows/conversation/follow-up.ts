import { UsageError } from '../../base/errors.ts';
import { realPath } from '../../base/os/paths.ts';
import type { CallRequest } from '../../wrapper/call/request.ts';
import { pathFrom } from '../../wrapper/call/resolve.ts';
import { repositoryAt } from '../here.ts';
import { type Entry, readEntries } from './history.ts';
import { refuseIfHeld } from './hold.ts';

/** What a follow-up takes over from its conversation. */
type Settings = Partial<
  Pick<CallRequest, 'conversation' | 'vendor' | 'model' | 'effort' | 'sandbox' | 'web' | 'cwd'>
> & { addDir?: string[] };

type Resume = NonNullable<Entry['resume']>;

/** Points a request at this repository's last conversation. Only with `mayWrite` does it inherit a sandbox that can write. */
export function continueLast<Task extends Settings>(
  task: Task,
  mayWrite: boolean | undefined,
  from: string,
): Task {
  if (task.conversation !== undefined)
    throw new UsageError('both --continue and --conversation are given', 'Give one of them.');
  const repository = repositoryAt(realPath(pathFrom(from, task.cwd ?? '.')));
  const last = readEntries(repository).find((entry) => entry.resume && entry.conversation_id);
  if (!last?.resume || !last.conversation_id)
    throw new UsageError(`there is no conversation to continue in ${repository}`, 'Ask without --continue.');

  const { vendor, conversation_id: conversation, resume } = last;
  const { model, effort, cwd, add_dir, sandbox, web } = resume;
  if (sandbox !== 'read-only' && !mayWrite && task.sandbox !== sandbox)
    throw new UsageError(
      `the last conversation ran with --sandbox ${sandbox}, and this call is read-only`,
      'Continue it with `agy-dispatch call --continue`, or ask without --continue.',
    );
  const clash = findClash(task, last, resume, from);
  if (clash)
    throw new UsageError(
      `${clash} differs from the setting of the last conversation`,
      `Leave out ${clash} and any role that sets it, or ask without --continue.`,
    );
  refuseIfHeld(conversation);
  return {
    ...task,
    conversation,
    vendor,
    model: model ?? task.model,
    effort: task.effort ?? effort,
    sandbox,
    web,
    cwd,
    addDir: add_dir,
  };
}

function findClash(
  task: Settings,
  { vendor, model }: Entry,
  resume: Resume,
  from: string,
): string | undefined {
  const real = (path: string) => realPath(pathFrom(from, path));
  const differs = <T>(given: T | undefined, had: T) => given !== undefined && given !== had;
  const clashes = {
    '--vendor': differs<string>(task.vendor, vendor),
    '--model': differs(task.model, model),
    '--sandbox': differs(task.sandbox, resume.sandbox),
    '--web': differs(task.web, resume.web ?? false),
    '--cwd': differs(task.cwd && real(task.cwd), resume.cwd),
    '--add-dir': task.addDir?.some((folder) => !resume.add_dir?.includes(real(folder))),
  };
  return Object.entries(clashes).find(([, isClash]) => isClash)?.[0];
}
