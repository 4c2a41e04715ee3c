import { existsSync, statSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { loadConfig } from './config.ts';
import { configFile, isHardened, setting, stateHome } from './environment.ts';
import { UsageError } from './errors.ts';
import { expandHome, isInside, realPath } from './paths.ts';

/** The real location of a path that a caller gave, if it is within the allowed roots. `orState` also admits our own files. */
export function boundedPath(path: string, label: string, { orState = false } = {}): string {
  if (path === '') throw new UsageError(`${label} is empty`, 'Give a path.');
  const real = realPath(path);
  // A pipe, as from `<(command)`, is in no folder.
  if (/^\/dev\/(stdin|fd\/\d+)$/.test(path) && !existsSync(real)) return path;
  const roots = setting('ALLOWED_ROOTS')?.split(':').filter(Boolean);
  if (!roots || (orState && isInside(real, realPath(stateHome())))) return real;
  if (!roots.every((root) => isAbsolute(root))) {
    throw new UsageError(
      'AGY_DISPATCH_ALLOWED_ROOTS holds a relative path',
      'List absolute paths, separated by colons.',
    );
  }
  if (roots.some((root) => isInside(real, realPath(root)))) return real;
  throw new UsageError(
    `${label} ${real} is outside AGY_DISPATCH_ALLOWED_ROOTS`,
    `Use a path under ${roots.join(' or ')}.`,
  );
}

/** Like `boundedPath`, for a path whose content goes to a vendor. */
export async function sendablePath(path: string, label: string): Promise<string> {
  const real = boundedPath(path, label);
  const forbidden = (await loadConfig()).never_send?.map((folder) => realPath(expandHome(folder)));
  // Reads are not confined, so a workspace that holds such a folder is as bad as one inside it.
  const folder = forbidden?.find((candidate) => isInside(real, candidate) || isInside(candidate, real));
  if (folder === undefined) return real;
  throw new UsageError(
    `${label} ${real} overlaps ${folder}, which is listed under never_send`,
    `Nothing from there may go to a vendor. Only the user should change that, in ${configFile()}.`,
  );
}

export async function sendableFolder(path: string, label: string): Promise<string> {
  const real = await sendablePath(path, label);
  if (isFolder(real)) return real;
  throw new UsageError(`${label} ${real} is not a folder`, 'Name a folder that exists.');
}

export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

export function refuseIfHardened(what: string): void {
  if (!isHardened()) return;
  throw new UsageError(
    `${what} is not allowed while AGY_DISPATCH_HARDENED is set`,
    'Make a plain read-only call, or ask the user to unset it.',
  );
}
