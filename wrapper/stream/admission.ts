import { relative } from 'node:path';
import type { Halt } from '../../classifier/evidence.ts';
import { isInside, realPath } from '../paths.ts';
import type { Profile, Vendor } from '../vendors/vendor.ts';
import type { Step } from './facts.ts';

export interface Policy {
  vendor: Vendor;
  profile: Profile;
  /** A real path. A saved stream names its own. */
  cwd?: string;
}

/** Why a run must end at this step, if it must. */
export function admit(step: Step, { vendor, profile, cwd }: Policy): Halt | undefined {
  if (profile === 'permissive' || step.kind === 'harmless' || step.unavailable) return undefined;
  // The name comes from the run, and a leader reads it: it is passed on only if it is no more than a name.
  const detail = /^[\w.-]{1,40}$/.test(step.tool) ? step.tool : undefined;
  if (step.kind === 'unknown') return { cause: 'unknown-tool', detail };
  if (step.kind === 'subagent' || !vendor.tools[profile]?.includes(step.tool))
    return { cause: 'forbidden-tool', detail };
  if (step.kind === 'write' && !mayWrite(step.target, cwd, vendor))
    return { cause: 'forbidden-write', detail };
  return undefined;
}

function mayWrite(target: string | undefined, cwd: string | undefined, vendor: Vendor): boolean {
  // A vendor might expand `~` or a URL to somewhere that we would not.
  if (!target || !cwd || /^(~|\w+:\/\/)/.test(target)) return false;
  const real = realPath(target, cwd);
  // Lower case, since macOS takes `.GIT` for `.git`.
  const parts = relative(cwd, real).toLowerCase().split('/');
  return isInside(real, cwd) && !parts.some((part) => part === '.git' || vendor.ownFolders.includes(part));
}
