import { existsSync, symlinkSync } from 'node:fs';
import { stringify } from 'smol-toml';
import { stateHome } from '../../../base/config/environment.ts';
import type { JsonObject } from '../../../base/json.ts';
import { dirname, join } from '../../../base/os/path.ts';
import { ancestors } from '../../../base/os/paths.ts';
import { listFolder, makeFolder, writePrivate } from '../../../base/store/files.ts';
import { keepsConversation } from '../conversations.ts';
import { NotKept } from '../settings.ts';
import type { AttemptRequest } from '../vendor.ts';
import type { Route } from './settings.ts';

/** Codex reads a route from no file outside its home, so the run gets a private one. */
export function makeHome(request: AttemptRequest, route: Route, signIn: JsonObject, file: string): string {
  const userHome = dirname(file);
  const store = signIn.cli_auth_credentials_store;
  const isInKeyring = store === 'keyring' || (store === 'auto' && !existsSync(join(userHome, 'auth.json')));
  if (route.usesSignIn && isInKeyring)
    throw new NotKept(`${route.key} in ${file} cannot be kept together with cli_auth_credentials_store`);

  // Codex rejects a home in the temporary folder.
  const home = request.scratch(makeFolder(stateHome()));
  // An untrusted project's own settings are not loaded.
  const untrusted = ancestors(request.cwd).map((folder) => [folder, { trust_level: 'untrusted' }]);
  const settings = { ...route.settings, ...signIn, cli_auth_credentials_store: 'file' };
  writePrivate(
    join(home, 'config.toml'),
    stringify({ ...settings, projects: Object.fromEntries(untrusted) }),
  );
  // The sign-in is only linked, so that Codex itself reads and renews it where it lies.
  for (const name of ['.env', 'AGENTS.md', ...(route.usesSignIn ? ['auth.json'] : [])])
    if (existsSync(join(userHome, name))) symlinkSync(join(userHome, name), join(home, name));
  if (keepsConversation(request)) linkSessions(userHome, home, request.conversation);
  return home;
}

const LONGEST_START_MS = 600_000;

/**
 * Lets a conversation outlast a private home, by linking the folder of its day to the one in the user's home.
 * The other days stay out, because Codex indexes every conversation that it finds in a new home.
 */
function linkSessions(userHome: string, ownHome: string, conversation?: string): void {
  const sessions = join(userHome, 'sessions');
  // A run that is prepared just before midnight may start on the next day.
  const days = conversation ? daysHolding(conversation, sessions) : [0, LONGEST_START_MS].map(dayIn);
  for (const day of new Set(days)) {
    const link = join(ownHome, 'sessions', day);
    makeFolder(dirname(link));
    symlinkSync(makeFolder(join(sessions, day)), link);
  }
}

/** Codex files a conversation under the local date of its start, as in 2026/01/31. */
function dayIn(ms: number): string {
  const date = new Date(Date.now() + ms);
  const parts = [date.getFullYear(), date.getMonth() + 1, date.getDate()];
  return parts.map((part) => String(part).padStart(2, '0')).join('/');
}

function daysHolding(conversation: string, sessions: string): string[] {
  const below = (path: string) => listFolder(join(sessions, path)).map((name) => join(path, name));
  const days = below('.').flatMap(below).flatMap(below);
  return days.filter((day) => below(day).some((file) => file.includes(conversation)));
}
