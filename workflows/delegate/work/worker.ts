import { quote } from '../../../base/quote.ts';
import { scrub } from '../../../base/secrets/scrub.ts';
import { clip } from '../../../base/text.ts';
import { dispatch, type Outcome } from '../../../wrapper/dispatch.ts';
import { keepingTaken } from '../../call/taken.ts';
import type { Context } from '../../context.ts';
import type { Work } from '../check/judge.ts';

const MAX_LENGTH = 4000;
const MAX_SECONDS = 120;

const ASK = [
  '## Stop and hand over',
  'You have reached the limit on tool calls. Use no tool, and change no file.',
  'In a few plain sentences, with no JSON, say what is done, what is left, and where you stopped.',
].join('\n');

/**
 * Asks a worker that ran out of tool calls where its work stands. The call hears no messages.
 * A conversation keeps its first tools, so the call cannot be read-only: it gets the lowest limit on tool calls instead.
 */
export function askForHandoff({ plan, task, worktree, context }: Work): Promise<Outcome | undefined> {
  const { vendor, model, effort, idleTimeout, trustWorkspace } = task.request;
  context.onProgress?.(
    'the worker has used up its tool calls, and is asked for a handoff note on what is done and what is left',
  );
  return dispatch(
    {
      vendor,
      model,
      effort,
      idleTimeout,
      trustWorkspace,
      prompt: ASK,
      conversation: task.conversation,
      cwd: worktree.root,
      ownCwd: true,
      copyOf: plan.repository.root,
      resumable: true,
      withoutFileMap: true,
      withoutSearch: true,
      sandbox: 'workspace-write',
      maxToolCalls: 1,
      timeoutSeconds: Math.min(plan.timeoutSeconds, MAX_SECONDS),
    },
    { ...context, inbox: undefined },
  ).catch(() => undefined);
}

/** Returns the worker's note, unless the call failed or the worker edited files although it was told not to. */
export const readHandoff = ({ verdict, answer, digest }: Outcome): string | undefined =>
  verdict.token === 'ok' && answer && digest.writes.length === 0
    ? clip(scrub(answer).trim(), MAX_LENGTH)
    : undefined;

export const recallHandoff = (handoff: string): string =>
  `## Handoff\nThe last turn ran out of tool calls, and left this note. Check it against the files. You may use tools and edit again.\n${quote(handoff)}`;

/** The context of a worker's call. A message that the worker takes is stored with the task, for every later brief. */
export const workerContext = ({ context, task, save }: Pick<Work, 'context' | 'task' | 'save'>): Context =>
  keepingTaken(context, (text) => {
    // A retry offers a message again, and a brief should state it once.
    task.notes = [...task.notes.filter((note) => note !== text), text];
    save();
  });
