import { refuseIfHardened, sendableFolder } from '../bounds.ts';
import { loadConfig } from '../config.ts';
import { setting } from '../environment.ts';
import { UsageError } from '../errors.ts';
import type { AnswerSchema } from '../schema/answer-schema.ts';
import { isIdentifier } from '../stream/fold.ts';
import { vendorNamed } from '../vendors/index.ts';
import type { Profile, Vendor } from '../vendors/vendor.ts';

export const SANDBOXES = ['read-only', 'workspace-write', 'permissive'] as const;
export type Sandbox = (typeof SANDBOXES)[number];

export const DEFAULT_TIMEOUT_SECONDS = 600;
const MAX_TIMEOUT_SECONDS = 86_400;

export interface CallRequest {
  prompt: string;
  vendor?: string;
  cwd?: string;
  /** The cwd is a folder of our own making, which the bounds on a caller's paths do not concern. */
  ownCwd?: boolean;
  sandbox?: Sandbox;
  web?: boolean;
  model?: string;
  effort?: string;
  timeoutSeconds?: number;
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

/** A request that has been checked, with its defaults filled in. */
export interface Call extends Omit<CallRequest, 'vendor'> {
  vendor: Vendor;
  cwd: string;
  sandbox: Sandbox;
  profile: Profile;
  timeoutSeconds: number;
}

/** `emptyFolder` gives the workspace of a web call that names none, so that pages and private files do not meet by accident. */
export async function resolveCall(request: CallRequest, emptyFolder: () => string): Promise<Call> {
  const vendor = vendorNamed(request.vendor);
  const sandbox = request.sandbox ?? 'read-only';
  const saved = (await loadConfig()).vendors?.[vendor.name];
  const variable = (name: string) => setting(`${vendor.name.toUpperCase()}_${name}`);
  const call = {
    ...request,
    vendor,
    sandbox,
    profile: profileOf(sandbox, request.web),
    model: request.model ?? variable('MODEL') ?? saved?.model,
    effort: request.effort ?? variable('EFFORT') ?? saved?.effort,
    timeoutSeconds: checkTimeout(
      request.timeoutSeconds ?? Number(variable('TIMEOUT') ?? saved?.timeout ?? DEFAULT_TIMEOUT_SECONDS),
    ),
  };
  validate(call);
  if (request.cwd === undefined && request.web) return { ...call, cwd: emptyFolder() };
  return {
    ...call,
    cwd: request.ownCwd && request.cwd ? request.cwd : await sendableFolder(request.cwd ?? '.', '--cwd'),
  };
}

export function profileOf(sandbox: Sandbox, web = false): Profile {
  if (sandbox === 'read-only') return web ? 'research' : 'review';
  if (web)
    throw new UsageError(
      `--web cannot be combined with --sandbox ${sandbox}`,
      'Research in a read-only call, then hand the result to a second call.',
    );
  return sandbox === 'permissive' ? 'permissive' : 'edit';
}

export function checkTimeout(seconds: number): number {
  if (seconds > 0 && seconds <= MAX_TIMEOUT_SECONDS) return seconds;
  throw new UsageError(
    `the timeout is ${Number.isNaN(seconds) ? 'not a number' : seconds}`,
    `Give --timeout, or its default in the environment or the config file, seconds above 0 and up to ${MAX_TIMEOUT_SECONDS}.`,
  );
}

function validate({
  prompt,
  vendor,
  sandbox,
  profile,
  model,
  effort,
  conversation,
  trustWorkspace,
  maxToolCalls = 1,
}: Omit<Call, 'cwd'>): void {
  if (prompt.trim() === '')
    throw new UsageError('the prompt is empty', 'Give it with --prompt, with --prompt-file or on stdin.');
  if (sandbox !== 'read-only') refuseIfHardened(`--sandbox ${sandbox}`);
  if (trustWorkspace) refuseIfHardened('--trust-workspace');
  if (!vendor.tools[profile]) {
    throw new UsageError(
      `${vendor.name} cannot be run with ${profile === 'research' ? '--web' : `--sandbox ${sandbox}`}`,
      'Use --vendor agy for that.',
    );
  }
  if (model !== undefined && !/^\w[\w .:/@()[\]+-]{0,99}$/.test(model)) {
    throw new UsageError(
      `--model "${model}" is not a model's name`,
      'Pick an id from `agy-dispatch models`.',
    );
  }
  if (effort !== undefined && !vendor.efforts.includes(effort)) {
    throw new UsageError(
      `--effort "${effort}" is not one that ${vendor.name} has`,
      `Use one of: ${vendor.efforts.join(', ')}.`,
    );
  }
  if (!Number.isInteger(maxToolCalls) || maxToolCalls < 1)
    throw new UsageError(`--max-tool-calls cannot be ${maxToolCalls}`, 'Give a whole number from 1.');
  if (conversation === undefined) return;
  if (!vendor.agentName)
    throw new UsageError(
      `${vendor.name} keeps no conversations here`,
      'Leave --conversation out, and restate the context.',
    );
  if (!isIdentifier(conversation)) {
    throw new UsageError(
      `--conversation "${conversation}" is not an id`,
      'Give the conversation_id of an earlier call.',
    );
  }
}
