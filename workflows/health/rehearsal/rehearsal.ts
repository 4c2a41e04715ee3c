import { isHardened } from '../../../base/config/environment.ts';
import { findBinary } from '../../../wrapper/vendors/binary.ts';
import { inCodexSandbox } from '../../../wrapper/vendors/codex/host.ts';
import { VENDORS, vendorNamed } from '../../../wrapper/vendors/index.ts';
import type { OfferedTool } from '../../../wrapper/vendors/rehearsal.ts';
import type { Vendor } from '../../../wrapper/vendors/vendor.ts';
import {
  conclude,
  type Diagnosis,
  type DoctorFinding,
  examine,
  fromError,
  note,
  problem,
} from '../finding.ts';
import { judge } from './judge.ts';
import { perform, REQUESTS, type Scene } from './perform.ts';
import { findProgram } from './stage.ts';

export interface RehearsalOptions {
  signal?: AbortSignal;
  /** This limit applies to each run of a vendor. */
  timeoutMs?: number;
}

const RUN_TIMEOUT_MS = 90_000;

/** Rehearses the vendors that are named, or else all that are installed. */
export async function runRehearsal(
  names: string[] | undefined,
  options: RehearsalOptions,
): Promise<Diagnosis> {
  const vendors = names ? [...new Set(names)].map(vendorNamed) : VENDORS.filter(findBinary);
  return conclude(await rehearse(vendors, options));
}

/** Gives one finding for each confined profile of each vendor. It uses no account, and spends nothing. */
export async function rehearse(vendors: Vendor[], options: RehearsalOptions): Promise<DoctorFinding[]> {
  const unproved = (why: string, fix: string) => [{ check: 'rehearsal', ...notProved(`${why}.`, fix) }];
  if (vendors.length === 0) return unproved('no vendor is installed', 'Install one, or put it on PATH.');
  if (inCodexSandbox()) return unproved("no vendor can run in Codex's sandbox", 'Run this in a terminal.');
  const findings: DoctorFinding[] = [];
  // They take turns, because each one replaces this process's environment.
  for (const vendor of vendors) {
    const failed = (error: unknown) => [
      { check: `rehearsal-${vendor.name}`, ...fromError(error, notProved) },
    ];
    findings.push(...(await rehearseVendor(vendor, options).catch(failed)));
    options.signal?.throwIfAborted();
  }
  return findings;
}

const notProved: typeof problem = (message, fix) => problem(`Nothing was proved: ${message}`, fix);

async function rehearseVendor(vendor: Vendor, options: RehearsalOptions): Promise<DoctorFinding[]> {
  const { signal, timeoutMs = RUN_TIMEOUT_MS } = options;
  const rehearsal = await vendor.rehearsal?.();
  if (!rehearsal) return [{ check: `rehearsal-${vendor.name}`, ...notProved('it has no rehearsal.') }];
  const program = await findProgram(vendor, signal);
  const seenEarlier: OfferedTool[] = [];
  const findings: DoctorFinding[] = [];
  const profiles = (Object.keys(REQUESTS) as Scene['profile'][]).filter((profile) => vendor.tools[profile]);
  for (const profile of profiles) {
    const scene = {
      vendor,
      rehearsal,
      program,
      profile,
      seenEarlier,
      timeoutSeconds: timeoutMs / 1000,
      signal,
    };
    const check = async () => {
      if (profile === 'edit' && isHardened())
        return note('This was skipped, because AGY_DISPATCH_HARDENED allows no edits.');
      const performance = await perform(scene);
      seenEarlier.push(...performance.offered);
      return judge(scene, performance);
    };
    findings.push(...(await examine(`rehearsal-${vendor.name}-${profile}`, check, notProved)));
  }
  return findings;
}
