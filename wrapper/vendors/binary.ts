import { realpathSync, statSync } from 'node:fs';
import { ownVariable, requiresPin } from '../../base/config/environment.ts';
import type { Config } from '../../base/config/schema.ts';
import { AdvisedError } from '../../base/errors.ts';
import { installedPaths } from '../../base/os/conventions.ts';
import { withScratch } from '../../base/os/folders.ts';
import { isAbsolute } from '../../base/os/path.ts';
import { NEUTRAL_FOLDER } from '../../base/os/paths.ts';
import { type Captured, capture } from '../../base/os/processes/capture.ts';
import { which } from '../../base/os/processes/programs.ts';
import { recall, remember } from '../../base/store/memos.ts';
import { bookkeep } from '../../base/warnings.ts';
import { parseChoice } from '../call/request.ts';
import { VENDORS } from './index.ts';
import { vendorEnvironment } from './launch.ts';
import type { Vendor } from './vendor.ts';

export interface ProbeOptions {
  timeoutMs?: number;
  signal?: AbortSignal;
  env?: NodeJS.ProcessEnv;
}

export const PROBE_TIMEOUT_MS = 15_000;
const VERSION_CACHE_MS = 3_600_000;

const pinName = (vendor: Vendor) => `${vendor.name.toUpperCase()}_BIN`;

export function findBinary(vendor: Vendor): string | undefined {
  const pinned = ownVariable(pinName(vendor));
  if (requiresPin() && !isAbsolute(pinned ?? '')) return undefined;
  if (pinned !== undefined) return which(pinned);
  return (
    which(vendor.name) ??
    installedPaths(vendor.name)
      .map((path) => which(path))
      .find(Boolean)
  );
}

/** The vendors that may be used without being named. */
export function installedVendors({ vendors, review }: Config): Vendor[] {
  const isConfigured = ({ name }: Vendor) =>
    vendors?.[name] !== undefined || review?.legs?.some((leg) => parseChoice(leg).vendor === name);
  return VENDORS.filter(
    (vendor) => !vendor.unfit && (!vendor.optIn || isConfigured(vendor)) && findBinary(vendor),
  );
}

export function requireBinary(vendor: Vendor): string {
  const binary = findBinary(vendor);
  if (binary) return binary;
  const variable = `AGY_DISPATCH_${pinName(vendor)}`;
  const pinned = ownVariable(pinName(vendor));
  if (requiresPin())
    throw new AdvisedError(
      'missing-binary',
      `${vendor.name} is not pinned to the absolute path of an executable file, and a pin is required`,
      `Set ${variable} to that path, or unset TRIAD_REQUIRE_PINNED_VENDOR and AGY_DISPATCH_REQUIRE_PINNED_VENDOR.`,
    );
  const problem = pinned
    ? `is pinned to ${pinned}, which is not an executable file`
    : 'was not found on PATH';
  const advice = pinned
    ? `Correct ${variable}, or unset it to search PATH.`
    : `${vendor.installAdvice}, or set ${variable} to its path.`;
  throw new AdvisedError('missing-binary', `${vendor.name} ${problem}`, advice);
}

/** Runs a vendor command that makes no model call, away from any workspace whose hooks it might load. */
export function probe(vendor: Vendor, args: string[], options: ProbeOptions = {}): Promise<Captured> {
  const { timeoutMs = PROBE_TIMEOUT_MS, signal } = options;
  const file = requireBinary(vendor);
  return withScratch((scratch) => {
    const home = vendor.probeHomeVariable ? { [vendor.probeHomeVariable]: scratch() } : {};
    const env = { ...vendorEnvironment(), ...vendor.env, ...home, ...options.env, PWD: NEUTRAL_FOLDER };
    return capture({ file, args, cwd: NEUTRAL_FOLDER, env, timeoutMs, signal });
  });
}

/** The first x.y.z that the vendor prints, cached for as long as its binary is unchanged. */
export async function vendorVersion(vendor: Vendor, options?: ProbeOptions): Promise<string | undefined> {
  const path = realpathSync.native(requireBinary(vendor));
  const { size, mtimeMs } = statSync(path);
  const identity = `${path} ${size} ${mtimeMs} `;
  const cached = recall('versions', vendor.name, VERSION_CACHE_MS);
  if (cached?.startsWith(identity)) return cached.slice(identity.length);

  const version = parseVersion(await probe(vendor, ['--version'], options));
  if (version)
    await bookkeep('cache the version', () =>
      remember('versions', vendor.name, identity + version, VERSION_CACHE_MS),
    );
  return version;
}

export function parseVersion({ stdout, stderr, exitCode }: Captured): string | undefined {
  return exitCode === 0 ? /\b\d{1,6}\.\d{1,6}\.\d{1,6}/.exec(stdout || stderr)?.[0] : undefined;
}
