import { dirname } from 'node:path';
import { capture } from '../../../base/os/capture.ts';
import { realPath } from '../../../base/os/paths.ts';
import { succeeded } from '../../../base/os/supervise.ts';
import { pathFolders, which } from '../../../base/os/which.ts';
import { PROBE_TIMEOUT_MS, requireBinary } from '../../../wrapper/vendors/binary.ts';
import { findOptOut } from '../../../wrapper/vendors/outer-sandbox.ts';
import type { Vendor } from '../../../wrapper/vendors/vendor.ts';
import { readConfig } from '../../context.ts';

/** Each of these prints the program behind a shim when it is run as `MANAGER which NAME`. */
const MANAGERS = ['asdf', 'mise', 'nodenv', 'volta'];
const SHIM = /\/shims\/|\/volta-shim$/;

export interface Program {
  binary: string;
  /** The folders of its PATH. */
  folders: string[];
  /** Whether the user's calls start it with no sandbox around it, as the rehearsal then must. */
  isOptedOut: boolean;
}

/**
 * Finds a vendor's program in a form that starts without the user's home. A version manager's shim needs that home,
 * so it is replaced by its target.
 */
export async function findProgram(vendor: Vendor, signal?: AbortSignal): Promise<Program> {
  const found = requireBinary(vendor);
  const target = await targetOfShim(found, vendor.name, signal);
  // A broken config file stops every call, and need not stop a rehearsal.
  const config = await readConfig({ cache: false }).catch(() => ({}));
  return {
    binary: target ?? found,
    folders: [...(target ? [dirname(target)] : []), ...pathFolders()],
    isOptedOut: findOptOut({ vendor, config }) !== undefined,
  };
}

async function targetOfShim(path: string, name: string, signal?: AbortSignal): Promise<string | undefined> {
  const paths = `${path} ${realPath(path)}`;
  const manager = SHIM.test(paths) && MANAGERS.find((candidate) => paths.includes(candidate));
  const file = manager && which(manager);
  if (!file) return undefined;
  const place = { cwd: process.cwd(), env: process.env };
  const output = await capture({
    file,
    args: ['which', name],
    ...place,
    timeoutMs: PROBE_TIMEOUT_MS,
    signal,
  });
  return succeeded(output) ? which(output.stdout.trim()) : undefined;
}
