import type { JsonObject } from '../../base/json.ts';
import type { Evidence } from '../../classifier/evidence.ts';
import type { Usage } from '../call/report-schema.ts';

/** What a vendor's reader makes of its events. Nothing past this point knows a vendor's event names. */
export type Fact =
  /** The vendor will not resume the conversation, by default because it does not have it. */
  | { type: 'lost'; cause?: 'other-conversation' | 'other-provider' }
  /** The vendor has put its prompt, or the input line with this id, into the conversation. */
  | { type: 'heard'; id?: string }
  | { type: 'start'; conversationId: string; model?: string; cwd?: string; hasSchema?: boolean }
  /** The vendor has changed to this model by itself. */
  | { type: 'switched'; model: string }
  /** This line of stderr is no evidence of why the run ended. */
  | { type: 'aside' }
  | { type: 'text'; stepId: string; text: string }
  | { type: 'step'; step: Step }
  /** The vendor hit an error and tried again by itself. */
  | { type: 'retry'; error?: string }
  | { type: 'sandbox'; sign: SandboxSign }
  | ({ type: 'result' } & Result)
  | ({ type: 'failure' } & Failure);

/**
 * What a run shows of the sandbox in which the vendor runs commands.
 * - `works`: a command ran.
 * - `broken`: the vendor itself says that it could not start a command.
 * - `suspect`: the run reads as if the sandbox could not start, but a command may have printed those words.
 * - `unclear`: a command failed, and nothing shows whether it had started.
 */
export type SandboxSign = 'works' | 'broken' | 'suspect' | 'unclear';

export interface Step {
  id: string;
  tool: string;
  /** `unknown` is a name that we have never heard of; `other` is one that we know and no sandbox allows. */
  kind: 'read' | 'write' | 'command' | 'web' | 'subagent' | 'harmless' | 'other' | 'unknown';
  state: 'active' | 'done' | 'error';
  params: JsonObject;
  /** The path, command line or query that it acts on. */
  target?: string;
  /** The conversation among whose notes this read or write lands, in the vendor's own storage. */
  noteOf?: string;
  error?: string;
  denied?: boolean;
  /** What denied it was a hook or a deny rule, not the edge of the workspace. */
  deniedByRule?: boolean;
  /** It is reported as done with nothing to show, as this vendor may also report a refused one. */
  mayBeRefused?: boolean;
  /** The vendor never offered this tool, so the step can do nothing. */
  unavailable?: boolean;
  /** How many subagents it started. */
  subagents?: number;
}

export interface Result {
  status: string;
  claimsSuccess: boolean;
  /** Absent when the vendor's answer is simply its final reply. */
  response?: string;
  structured?: unknown;
  usage?: Usage;
  /** Whether `usage` covers only this run. By default it covers the whole conversation. */
  usageIsOfRun?: boolean;
  /** The vendor reports zero output tokens for this turn's reply, which differs from reporting none. */
  isUnbilled?: boolean;
  durationSeconds?: number;
}

export interface Failure {
  resultError?: string;
  typedError?: string;
  ended?: Evidence['ended'];
  kind?: Evidence['kind'];
  /** This error ended the run, so whatever the model said before it was no final reply. */
  fatal?: boolean;
  denied?: boolean;
  /** All that was denied was reading, so the conversation can go on. */
  deniedRead?: boolean;
  httpStatus?: number;
  resetsAt?: Date;
}

/** Makes a step's path relative to the workspace if it lies inside, which keeps a line of progress short. */
export function withRelativeTarget(fact: Fact, cwd: string): Fact {
  if (fact.type !== 'step' || fact.step.kind === 'command') return fact;
  const { target } = fact.step;
  if (!target?.startsWith(`${cwd}/`)) return fact;
  return { ...fact, step: { ...fact.step, target: target.slice(cwd.length + 1) || '.' } };
}

export interface Reader {
  event(event: JsonObject): Fact[];
  stderr(line: string): Fact[];
}
