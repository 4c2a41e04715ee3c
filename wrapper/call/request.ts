import { refuseIfHardened, sendableFolder } from '../bounds.ts';
import { UsageError } from '../errors.ts';
import type { AnswerSchema } from '../schema/answer-schema.ts';
import { isIdentifier } from '../stream/fold.ts';
import { vendorNamed } from '../vendors/index.ts';
import type { Profile, Vendor } from '../vendors/vendor.ts';
import { resolveSettings } from './settings.ts';

export const SANDBOXES = ['read-only', 'workspace-write', 'permissive'] as const;
export type Sandbox = (typeof SANDBOXES)[number];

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
  const call = {
    ...request,
    vendor,
    sandbox,
    profile: profileOf(sandbox, request.web),
    ...(await resolveSettings(vendor, request)),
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

function validate({
  prompt,
  vendor,
  sandbox,
  profile,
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
  if (!Number.isInteger(maxToolCalls) || maxToolCalls < 1)
    throw new UsageError(`--max-tool-calls cannot be ${maxToolCalls}`, 'Give a whole number from 1.');
  if (conversation === undefined) return;
  if (!vendor.conversations)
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
