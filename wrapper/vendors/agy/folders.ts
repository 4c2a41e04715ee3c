import { homedir } from 'node:os';
import { join } from 'node:path';
import { isInside, realPath } from '../../../base/os/paths.ts';

/** agy's sign-in, settings, hooks, agents and conversations are all in here. */
export const geminiFolder = (): string => join(homedir(), '.gemini');
export const dataFolder = (): string => join(geminiFolder(), 'antigravity-cli');

/** agy keeps each conversation's notes, transcript and fetched pages here, in a folder named by its id. */
export const brainFolder = (): string => join(dataFolder(), 'brain');

/** The conversation in whose folder this file lies, if the path leads straight there. */
export function conversationOfNote(path: string): string | undefined {
  const real = realPath(brainFolder());
  const brain = [brainFolder(), real].find((folder) => isInside(path, folder));
  if (brain === undefined) return undefined;
  const names = path.slice(brain.length + 1).split('/');
  if (names.length < 2 || names.some((name) => ['', '..', '.git'].includes(name.toLowerCase())))
    return undefined;
  return realPath(path) === join(real, ...names) ? names[0] : undefined;
}
