import type { Options } from '../../../base/options.ts';
import type { CallTask } from '../../call/options.ts';
import type { Context } from '../../context.ts';

export interface Conversation {
  /** The request with which the conversation began, with its workspace made absolute. */
  request: CallTask;
  attachArgs(id: string): string[] | Promise<string[]>;
}

/** Where a turn ran, for a kind that keeps files of its own beside the result. */
export interface TurnPlace {
  cwd: string;
  pathOf(name: string): string;
}

export interface EndedTurn<Output> {
  /** A turn that was lost has no output. One that threw an error has an output of the kind `call`, whatever its own kind. */
  output?: Output | { kind: 'call' };
  place: TurnPlace;
  /** This is given for every turn after the first. */
  conversation?: string;
  /** Whether the turn took in a later one, and so had begun its work. */
  wasSteered?: boolean;
}

export interface NextMessage {
  job: { job_id: string; repository?: string };
  /** Whether the job is still queued or running. */
  isActive: boolean;
  now?: boolean;
}

/** All that jobs know of one kind of operation. */
export interface Kind<Task, Output> {
  options: Options;
  /** Keys that the JSON of an error has, besides those of any error. */
  errorKeys?: object;
  /**
   * Throws what the foreground command would before spending, and fixes what the request means as of now.
   * `identity` is whatever else tells this task from an identical one. `folder` is where it works, if not in its `cwd`.
   * `vendors` are those that it will start inside their boundary.
   */
  submit(
    task: Task,
    context: Context,
  ): Promise<{ task: Task; title: string; identity?: unknown; folder?: string; vendors: string[] }>;
  /** `conversation` is given for every turn after the first. */
  run(task: Task, context: Context, place: TurnPlace, conversation?: string): Promise<Output>;
  endingOf(output: Output): {
    succeeded: boolean;
    ending: string | null;
    conversationId?: string | null;
    /** Whether a waiting turn runs even if this one did not succeed. */
    goesOn?: boolean;
  };
  /**
   * The task of a later turn that says `prompt`, for a kind that goes on without a conversation of the job's.
   * `task` and `first` are the first turn's. That may not have started, so this is asked again when the turn runs.
   */
  nextTurn?(task: Task, prompt: string, first: EndedTurn<Output>): Promise<Task>;
  /** Throws if a turn from `nextTurn` is sure to be refused. `first` is the first turn's task, as it is stored. */
  checkNext?(next: Task, first: Task, message: NextMessage, context: Context): Promise<void>;
  /** Prepares a stored result for a caller. `answer` is a vendor's text, which can be read by page. */
  reopen?(
    output: Output,
    task: Task,
    place: TurnPlace,
  ): Promise<{ output: Output; answer: string | null; inFile?: boolean }>;
  /** The task that `job retry` submits, where that is not the stored one. It throws if there can be none. */
  again?(task: Task, ended: EndedTurn<Output>): Promise<Task>;
  /** Present if a later turn can continue the job. `output` is the first turn's, once that has ended. */
  conversationOf?(task: Task, cwd: string, output?: Output): Conversation | undefined;
}
