import { UsageError } from '../errors.ts';
import { delimiter, isAbsolute } from '../os/path.ts';
import { expandHome, isFolder, isInside, isOpenPipe, isWindowsDevice, realPath } from '../os/paths.ts';
import { configFile, isHardened, ownVariable, stateHome } from './environment.ts';
import { NeverSend } from './never-send.ts';
import type { Config } from './schema.ts';

/** The real location of a path that a caller gave, if it is within the allowed roots. `orState` also admits our own files. */
export function boundedPath(path: string, label: string, { orState = false } = {}): string {
  if (path === '') throw new UsageError(`${label} is empty`, 'Give a path.');
  if (isOpenPipe(path)) return path;
  const real = realPath(path);
  if (isWindowsDevice(real))
    throw new UsageError(
      `${label} ${path} names a device, or a hidden stream of a file`,
      'Name a plain file or folder, with no colon in its name.',
    );
  const roots = ownVariable('ALLOWED_ROOTS')?.split(delimiter).filter(Boolean);
  if (!roots || (orState && isInside(real, realPath(stateHome())))) return real;
  if (!roots.every((root) => isAbsolute(root))) {
    throw new UsageError(
      'AGY_DISPATCH_ALLOWED_ROOTS holds a relative path',
      `List absolute paths, separated by ${delimiter === ':' ? 'colons' : 'semicolons'}.`,
    );
  }
  if (roots.some((root) => isInside(real, realPath(root)))) return real;
  throw new UsageError(
    `${label} ${real} is outside AGY_DISPATCH_ALLOWED_ROOTS`,
    `Use a path under ${roots.join(' or ')}.`,
  );
}

/** Like `boundedPath`, for a path whose content goes to a vendor. */
export function sendablePath(path: string, label: string, config: Config): string {
  const real = boundedPath(path, label);
  if (!config.never_send?.length) return real;
  const list = new NeverSend(config);
  // Reads are not confined, so a workspace that holds such a folder is as bad as one inside it.
  const entry = list.entryCovering(path) ?? list.entryWithin(real);
  if (entry === undefined) return real;
  throw new UsageError(
    `${label} ${real} overlaps ${expandHome(entry)}, which is listed under never_send`,
    `Nothing from there may go to a vendor. That is set in ${configFile()}, which an agent must leave to its user.`,
  );
}

export function sendableFolder(path: string, label: string, config: Config): string {
  const real = sendablePath(path, label, config);
  if (isFolder(real)) return real;
  throw new UsageError(`${label} ${real} is not a folder`, 'Name a folder that exists.');
}

export function refuseIfHardened(what: string): void {
  if (!isHardened()) return;
  throw new UsageError(
    `${what} is not allowed while AGY_DISPATCH_HARDENED is set`,
    'Make a plain read-only call, or unset it (an agent must leave this to its user).',
  );
}
