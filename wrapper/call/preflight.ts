import { AdvisedError } from '../../base/errors.ts';
import { isSwitchedOff } from '../../base/store/switch.ts';
import { steadyNow } from '../../base/time.ts';
import { warn } from '../../base/warnings.ts';
import { CAUSES, type Cause } from '../../classifier/causes.ts';
import type { Halt } from '../../classifier/evidence.ts';
import { checkTerms } from '../sign-in.ts';
import { agentOfConversation } from '../state/calls.ts';
import { findWall } from '../state/walls.ts';
import { PROBE_TIMEOUT_MS, vendorVersion } from '../vendors/binary.ts';
import { inCodexSandbox } from '../vendors/codex/host.ts';
import { isHostAgent } from '../vendors/conversations.ts';
import type { Call } from '../vendors/vendor.ts';
import { describeUntested, isAtLeast } from '../vendors/version.ts';
import { describeMaterial } from './prompt.ts';

export type Preflight = { version: string; halt?: undefined } | { version?: string; halt: Halt };

/** Checks the vendor's sign-in and version once, before anything is spent. */
export async function preflight(call: Call, deadline: number, signal?: AbortSignal): Promise<Preflight> {
  const { vendor } = call;
  const halt = checkTerms(vendor, call.config);
  if (halt) return { halt };

  const timeoutMs = Math.min(PROBE_TIMEOUT_MS, deadline - steadyNow());
  const version = await vendorVersion(vendor, { timeoutMs, signal });
  if (signal?.aborted) return { halt: { cause: 'interrupted' } };
  if (version === undefined) return { halt: { cause: steadyNow() >= deadline ? 'deadline' : 'no-version' } };
  if (!isAtLeast(version, vendor.minimumVersion)) {
    const detail = `it is ${version}, and agy-dispatch needs ${vendor.minimumVersion} or later`;
    return { version, halt: { cause: 'outdated', detail } };
  }
  const untested = describeUntested(vendor, version);
  if (untested) warn('older-vendor', untested);
  return { version };
}

/** Returns the reason, if there is one, to refuse the call without starting any program. */
export function findRefusal(call: Call): Halt | undefined {
  const { vendor, prompt, profile, conversation, model, force, repairMode } = call;
  const stop = findStop();
  if (stop) return { cause: stop };
  if (Buffer.byteLength(describeMaterial(call) + prompt) > vendor.maxPromptBytes)
    return { cause: 'oversize-prompt', detail: `the limit is ${vendor.maxPromptBytes} bytes` };
  // A permissive call may resume any conversation but another vendor's.
  const mustKeepAgent =
    conversation && (profile !== 'permissive' || isHostAgent(agentOfConversation(conversation)));
  if (mustKeepAgent && agentOfConversation(conversation) !== vendor.conversations?.agentName(profile))
    return { cause: 'foreign-conversation' };
  return force || repairMode ? undefined : findWall(vendor.name, model);
}

/** Returns the reason, if there is one, why no call at all can be made from here. */
function findStop(): Cause | undefined {
  if (isSwitchedOff()) return 'switched-off';
  return inCodexSandbox() ? 'codex-sandbox' : undefined;
}

/** Throws if every call would be refused, so that a workflow stops before it starts any work. */
export function refuseIfStopped(): void {
  const stop = findStop();
  if (stop) throw new AdvisedError('conflict', CAUSES[stop].reason, CAUSES[stop].advice);
}
