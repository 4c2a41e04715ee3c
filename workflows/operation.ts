import type * as z from 'zod/mini';
import type { Options } from '../base/options.ts';
import type { Context } from './context.ts';

/**
 * Describes a call, a review or a delegation once, for the foreground, for a job and for an MCP tool.
 * `Work` is a request with whatever its admission fixed, and `Output` holds the report that `--json` prints.
 */
export interface Operation<Work, Output> {
  /** What a message calls it, such as "a review". */
  noun: string;
  options: Options;
  workSchema: z.ZodMiniType<Work>;
  outputSchema: z.ZodMiniType<Output>;
  /** Keys that the JSON of an error has, besides those of any error. */
  errorKeys?: object;
  /** Whether it can change a file or run code. */
  mayWrite(work: Work): boolean;
  /** Throws what `run` would throw before spending, and fixes what the request means as of now. */
  admit(work: Work, context: Context): Promise<Admission<Work>>;
  run(work: Work, context: Context): Promise<Output>;
  endingOf(output: Output): Ending;

  /** Copies into a job's folder whatever an output names that would expire before the job. */
  keep?(output: Output, turn: Place): Promise<Output>;
  /** Prepares a stored output for a caller. */
  reopen?(output: Output, turn: Place & { work: Work }): Promise<Reopened<Output>>;
  /** The work that `job retry` submits, where that differs from the stored one. */
  retry?(turn: PastTurn<Work, Output>): Promise<Work>;
  /** Present if its job takes messages. */
  messages?: {
    /** Like `admit`, for the turn that is to say `prompt`. The earlier turns may not have started yet. */
    admit(
      message: { prompt: string; now?: boolean },
      job: JobSoFar<Work, Output>,
      context: Context,
    ): Promise<Admission<Work>>;
    /** Points such a turn, as it starts, at the conversation or the task that the first turn has opened. */
    aim(work: Work, job: JobSoFar<Work, Output>): Work;
  };
  /** Present if a person can go on in the vendor's own interface. It throws if this job has no such conversation. */
  conversationOf?(job: JobSoFar<Work, Output>): Conversation;
}

export interface Admission<Work> {
  work: Work;
  title: string;
  /** The folder that it works in. */
  folder: string;
  /** The vendors that it will start inside their boundary. */
  vendors: (string | undefined)[];
  /** Whatever else tells this work from another with an identical request. */
  identity?: unknown;
  /** The conversation that it continues. */
  conversation?: string;
  attachedBytes?: number;
}

export interface Ending {
  succeeded: boolean;
  /** A call's classification, a review's verdict or a delegation's outcome. */
  word: string | null;
  conversation?: string | null;
  /** It did not succeed, and yet it holds a model's text that is kept nowhere else. */
  isPartial?: boolean;
  /** A turn that waits behind it runs even though it did not succeed. */
  goesOn?: boolean;
}

/** Where a turn was submitted, and where it may keep files beside its result. */
export interface Place {
  cwd: string;
  pathOf(name: 'answer' | 'partial'): string;
}

export interface Reopened<Output> {
  output: Output;
  /** A vendor's whole text, which can be read by page. */
  answer?: string;
  /** Says where the answer is, if the report does not hold it. */
  answerIn?: 'output-file' | 'job';
}

export interface PastTurn<Work, Output> {
  work: Work;
  cwd: string;
  /** A turn that has not ended, was lost or threw an error has none. */
  output?: Output;
  /** What `context.onTask` heard. */
  taskId?: string;
  /** Whether it took in a later turn's message. */
  wasSteered: boolean;
}

export interface JobSoFar<Work, Output> {
  id: string;
  repository: string;
  isActive: boolean;
  conversation: string | null;
  first: PastTurn<Work, Output>;
}

export interface Conversation {
  vendor?: string;
  /** A call that searched the web may have had no workspace. */
  workspace?: string;
  attachArgs(id: string): string[] | Promise<string[]>;
}
