import { isAbsolute } from 'node:path';
import { refuseWideWorkspace } from '../../base/boundary/view.ts';
import { refuseIfHardened, sendableFolder } from '../../base/config/bounds.ts';
import type { Config } from '../../base/config/schema.ts';
import { UsageError } from '../../base/errors.ts';
import { isIdentifier } from '../stream/fold.ts';
import { vendorNamed } from '../vendors/index.ts';
import type { Call, Profile } from '../vendors/vendor.ts';
import { checkTimeout, resolveDefaults } from './defaults.ts';
import type { CallRequest, Sandbox } from './request.ts';

/**
 * Checks a request and fills in its defaults. A web call that names no workspace gets an empty one from `scratch`,
 * so that a web page cannot talk the agent into sending private files.
 */
export function resolveCall(request: CallRequest, config: Config, scratch = () => '', here?: string): Call {
  const vendor = vendorNamed(request.vendor);
  const sandbox = request.sandbox ?? 'read-only';
  const profile = profileOf(sandbox, request.web);
  const call = { ...request, config, vendor, sandbox, profile, ...resolveDefaults(vendor, config, request) };
  validate(call);
  if (request.cwd === undefined && request.web) return { ...call, cwd: scratch(), withoutSearch: true };
  if (request.ownCwd && request.cwd) return { ...call, cwd: request.cwd };
  const cwd = sendableFolder(pathFrom(here, request.cwd ?? '.'), '--cwd', config);
  if (profile !== 'permissive') refuseWideWorkspace(cwd);
  return { ...call, cwd };
}

/** Reads a caller's path against their folder. Links stay in it, because `never_send` also judges a path as it was given. */
export const pathFrom = (folder: string | undefined, path: string): string =>
  folder === undefined || path === '' || isAbsolute(path) ? path : `${folder}/${path}`;

export function profileOf(sandbox: Sandbox, web = false): Profile {
  if (sandbox === 'read-only') return web ? 'research' : 'review';
  if (web)
    throw new UsageError(
      `--web cannot be combined with --sandbox ${sandbox}`,
      'Research in a read-only call, then hand the result to a second call.',
    );
  return sandbox === 'permissive' ? 'permissive' : 'edit';
}

function validate(call: Omit<Call, 'cwd'>): void {
  const { prompt, vendor, sandbox, profile, conversation, trustWorkspace, maxToolCalls = 1 } = call;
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
    throw new UsageError(`--max-tool-calls cannot be ${maxToolCalls}`, 'Give a whole number of 1 or more.');
  if (call.idleTimeout !== undefined) checkTimeout(call.idleTimeout, '--idle-timeout');
  if (conversation === undefined) return;
  if (!vendor.conversations)
    throw new UsageError(
      `${vendor.name} cannot resume a conversation`,
      'Leave --conversation out, and restate the context.',
    );
  if (!isIdentifier(conversation)) {
    throw new UsageError(
      `--conversation "${conversation}" is not an id`,
      'Give the conversation_id of an earlier call.',
    );
  }
}
