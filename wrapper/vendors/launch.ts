import { noteUnconfined } from '../../base/boundary/unconfined.ts';
import { configFile, environmentWithout, ownVariable } from '../../base/config/environment.ts';
import { LOCATION } from '../../base/git/git.ts';
import { isInside, realPath } from '../../base/os/paths.ts';
import type { Launch } from '../../base/os/processes/supervise.ts';
import { findSandbox, type Sandbox } from '../../base/os/sandbox/sandbox.ts';
import { programFolders } from '../../base/os/toolchains.ts';
import type { Call, Invocation } from './vendor.ts';

type Chooser = Pick<Call, 'vendor' | 'config'>;

/** The sandbox of the operating system that goes around a vendor, unless the machine has none or the user opts out. */
export async function findOuterSandbox(call: Chooser): Promise<Sandbox | undefined> {
  const optOut = findOptOut(call);
  if (!optOut) return findSandbox();
  noteUnconfined(call.config, `${call.vendor.name} runs without a sandbox, because ${optOut}`);
  return undefined;
}

/** Names the setting by which the user opts out, if there is one. The variable wins over the file. */
export function findOptOut({ vendor, config }: Chooser): string | undefined {
  const variable = `${vendor.name.toUpperCase()}_CONFINE`;
  const value = ownVariable(variable);
  if (value) return /^(0|false|no|off)$/i.test(value) ? `AGY_DISPATCH_${variable} is ${value}` : undefined;
  if (config.vendors?.[vendor.name]?.confine !== false) return undefined;
  return `vendors.${vendor.name}.confine is false in ${configFile()}`;
}

/** Puts a launch inside the sandbox that its vendor asked for, with what its program needs in order to start. */
export function confine(launch: Launch, outer: Invocation['outer']): Launch {
  if (!outer) return launch;
  const { sandbox, confinement } = outer;
  // To show a folder inside a writable one would make it read-only.
  const isWritable = (path: string) =>
    confinement.write.some((folder) => isInside(realPath(path), realPath(folder)));
  const program = programFolders(launch.file).filter((path) => !isWritable(path));
  return sandbox.wrap(launch, { ...confinement, read: [...confinement.read, ...program] });
}

/** Variables that load code into a program, and those that are meant for this call alone. */
const WITHHELD =
  /^(LD_(PRELOAD|LIBRARY_PATH|AUDIT|DEBUG)|DYLD_(INSERT_LIBRARIES|LIBRARY_PATH|FRAMEWORK_PATH)|NODE_(OPTIONS|PATH)|PYTHON(PATH|HOME|STARTUP)|BASH_ENV|ENV|PERL5LIB|RUBY(OPT|LIB)|(AGY_DISPATCH|TRIAD)_READ_AUDIT_FILE|CODEX_SANDBOX_NETWORK_DISABLED)$/;

export const vendorEnvironment = (): NodeJS.ProcessEnv =>
  environmentWithout(new RegExp(`${WITHHELD.source}|${LOCATION.source}`));
