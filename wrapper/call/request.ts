import type { AnswerSchema } from '../schema/answer-schema.ts';

export const SANDBOXES = ['read-only', 'workspace-write', 'permissive'] as const;
export type Sandbox = (typeof SANDBOXES)[number];

/** A private, checked copy of a file that the caller attached. Text is masked already. */
export interface Attachment {
  path: string;
  /** What the caller called it, and its media type, such as text/plain, image/png or application/pdf. */
  name: string;
  mediaType: string;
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
  force?: boolean;
  trustWorkspace?: boolean;
  /** Where the caller wants a copy of the read audit. */
  readAuditFile?: string;
  /** An analyzer's call is counted apart from the calls that it explains. */
  purpose?: 'analysis';
}
