import * as z from 'zod/mini';
import { UsageError } from '../../base/errors.ts';
import { completeId } from '../../base/names.ts';
import { askedSchema } from '../../wrapper/state/call-schema.ts';
import { RECENT_DAYS, readCalls } from '../../wrapper/state/calls.ts';
import { repositoryAt } from '../here.ts';

const textOrNull = z.nullable(z.string());

const outcome = {
  vendor: z.string(),
  model: textOrNull,
  classification: z.string(),
  conversation_id: textOrNull,
};

/** One row of `history`. */
export const questionSchema = z.object({
  id: z.string(),
  time: z.string(),
  /** The repository of the call's workspace. */
  repository: z.string(),
  ...outcome,
  prompt: z.string(),
});

/** What `history show` prints. `clipped` says that only the start of the prompt or the answer was kept. */
export const answeredSchema = z.object({ ...questionSchema.shape, answer: textOrNull, clipped: z.boolean() });

/** The keys of a call's record that the history reads. */
export const askingCallSchema = z.object({ ts: z.string(), ...outcome, question: askedSchema });

export type Question = z.infer<typeof questionSchema>;
export type Answered = z.infer<typeof answeredSchema>;
export type Entry = Omit<Question, 'prompt'> & z.infer<typeof askedSchema>;

/** Lists the questions of the repository that holds the folder `from`, or with `all` of every one, newest first. */
export function listQuestions({ since, all }: { since?: Date; all?: boolean }, from?: string): Question[] {
  return readQuestions(all, from)
    .filter(({ time }) => !since || new Date(time) >= since)
    .map((entry) => z.parse(questionSchema, entry));
}

/** An id may be from any repository. Without one, this is the latest question of this repository. */
export function showQuestion(given?: string, from?: string): Answered {
  const entries = readQuestions(given !== undefined, from);
  const ids = entries.map(({ id }) => id);
  const entry = entries[given === undefined ? 0 : ids.indexOf(completeId(given, ids))];
  if (entry) return z.parse(answeredSchema, { answer: null, clipped: false, ...entry });
  throw new UsageError(
    given === undefined
      ? 'this repository has no question in its history'
      : `there is no question "${given}"`,
    '`agy-dispatch history --all` lists the questions of every repository.',
  );
}

/** The questions of one repository, or of all, newest first. Each has the outcome of its last call. */
export function readEntries(repository?: string): Entry[] {
  const entries = new Map<string, Entry>();
  for (const record of readCalls({ days: RECENT_DAYS, needle: '"question"' })) {
    const call = z.safeParse(askingCallSchema, record).data;
    if (!call || entries.has(call.question.id)) continue;
    const { ts: time, question, ...ending } = call;
    entries.set(question.id, { time, ...ending, ...question });
  }
  return [...entries.values()].filter(
    (entry) => !repository || entry.repository === repository || entry.asked_in === repository,
  );
}

const readQuestions = (all = false, from?: string) =>
  readEntries(all ? undefined : repositoryAt(from)).filter(({ prompt }) => prompt !== undefined);
