import type { Config } from '../../base/config/schema.ts';
import type { JsonObject } from '../../base/json.ts';
import type { supervise } from '../../base/os/processes/supervise.ts';
import type { Evidence } from '../../classifier/evidence.ts';
import type { Digest } from '../state/read-audit-schema.ts';
import type { Fact } from '../stream/facts.ts';

export const SANDBOXES = ['read-only', 'workspace-write', 'permissive'] as const;
export type Sandbox = (typeof SANDBOXES)[number];

/** The type and range of every option that limits a time. */
export const SECONDS = { type: 'number', above: 0, max: 86_400, value: 'SECONDS' } as const;

/** The shape that an answer must have. */
export interface AnswerSchema {
  /** What the vendor is told. */
  json: JsonObject;
  /** Checks an answer. We do this ourselves, because no vendor's check can be relied on. */
  check(value: unknown): { value: unknown } | { problems: string };
}

/** A private, checked copy of a file that the caller attached. Text is masked already. */
export interface Attachment {
  path: string;
  /** What the caller called it, and its media type, such as text/plain, image/png or application/pdf. */
  name: string;
  mediaType: string;
}

/** What a request carries if a user asked it, so that its call enters the history and can be followed up. */
export interface AskedQuestion {
  id: string;
  repository: string;
  asked_in: string;
  /** The caller's current folder. */
  folder: string;
  /** Absent when the user keeps no history. */
  prompt?: string;
  namesWorkspace: boolean;
  addDir?: string[];
}

/** Something that a model may ask of us, by ending its turn with a line `@@WORD`. The answer is its next message. */
export interface Service {
  words: string[];
  /** What the prompt says about it. */
  howTo: string;
  /** In how many turns of a call it may be asked. */
  turns: number;
  /** Whether it has a time limit of its own, so that the call's clock stands still meanwhile. */
  stopsClock?: boolean;
  answer(asking: Asking): Promise<string>;
}

export interface Asking {
  /** The turn's lines that start with one of the service's words. */
  lines: string[];
  /** The turn's structured output, if it was valid. */
  value?: unknown;
  turnsLeft: number;
  audit: { digest(): Digest; addSearch(search: NonNullable<Digest['searches']>[number]): void };
  /** When the answer is due, by `steadyNow`. */
  until: number;
  signal?: AbortSignal;
}

export interface CallRequest {
  prompt: string;
  attachments?: Attachment[];
  /** Real paths of other folders to read, which have passed the workspace's bounds. The attachments' folder is among them. */
  readFolders?: string[];
  /** Keeps the conversation so that a later call can resume it. agy always does. */
  resumable?: boolean;
  vendor?: string;
  cwd?: string;
  /** Whether we made the cwd ourselves. If so, the limits on a caller's paths do not apply to it. */
  ownCwd?: boolean;
  /** The user's checkout, if the workspace is our copy of it. Its vendor settings apply here too. */
  copyOf?: string;
  /** Keeps the names of the workspace's files out of the prompt. */
  withoutFileMap?: boolean;
  /** Keeps the workspace out of the searches that an agent asks for, because it has no use for them. */
  withoutSearch?: boolean;
  /** A refusal or a plan is as good a reply as any, so the model is questioned only about a notice. */
  anyReplyCounts?: boolean;
  /** What the model may ask of us, besides searches. */
  services?: Service[];
  /** What the model is told of the user's folder and of the modified files. */
  situation?: string;
  sandbox?: Sandbox;
  web?: boolean;
  model?: string;
  effort?: string;
  timeoutSeconds?: number;
  /** Seconds for which the vendor may print nothing. */
  idleTimeout?: number;
  schema?: AnswerSchema;
  maxToolCalls?: number;
  conversation?: string;
  repairMode?: boolean;
  /** The failure that a rule has just been learned from, if that rule is the reason for this call. */
  retryOf?: Evidence;
  force?: boolean;
  trustWorkspace?: boolean;
  /** Where the caller wants a copy of the read audit. */
  readAuditFile?: string;
  /** Present if this is a user's own question, which the history lists. */
  question?: AskedQuestion;
  /** An analyzer's call is counted apart from the calls that it explains. */
  purpose?: 'analysis';
}

/** What a call needs besides its request: the configuration, and ways to follow it and to end it early. */
export interface CallContext {
  config: Config;
  /** The flags of the command that is running. Advice names no others. */
  flags: string[];
  /** The caller's folder, which is the workspace of a request that names none. */
  cwd?: string;
  /** Starts the vendor's process. Tests play the stand-in without one. */
  supervise?: typeof supervise;
  signal?: AbortSignal;
  /** Present if the caller can steer the call while it runs. */
  inbox?: Inbox;
  /** Hears the text of each message that the call takes from the inbox, before the inbox does. */
  onSteered?(text: string): void;
  /** Hears each fact of a run, for showing progress. A path inside the workspace is relative to it. */
  onFact?(fact: Fact): void;
  /** Hears that the vendor wrote something, whatever it was. */
  onOutput?(): void;
  /** Hears that the call will wait this long before it tries again. */
  onWait?(seconds: number): void;
  onStderr?(line: string, facts: Fact[]): void;
}

/** Something that the caller said while the call was running. */
export interface Message {
  /** Rises with each message. */
  number: number;
  text: string;
}

/** The messages of a job's caller. One that the call never takes stays with the job, and runs as its next turn. */
export interface Inbox {
  /** The messages that have not been taken, oldest first. */
  waiting(): Message[];
  /** Calls `listener` soon after each new message, until the returned function is called. */
  watch(listener: () => void): () => void;
  /** Records that the vendor has every message up to this one, so that none is ever sent again. */
  take(message: Message): void;
}

/** Splits `VENDOR` or `VENDOR:MODEL`. A model's name may hold a colon too. */
export function parseChoice(text: string): { vendor: string; model?: string } {
  const [, vendor = '', model] = /^([^:]*)(?::(.*))?$/s.exec(text) ?? [];
  return { vendor, model };
}
