import { readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';

/**
 * Fills `folder` with the system's programs, but with no vendor, since a review would call each one that is
 * installed, and with no sandbox, since the tests must behave alike on a machine that has none.
 */
export function linkSystemPrograms(folder) {
  const taken = new Set(['agy', 'claude', 'codex', 'gemini', 'bwrap', 'perl', 'sandbox-exec']);
  for (const from of ['/usr/bin', '/bin']) {
    for (const name of readdirSync(from)) {
      if (!taken.has(name)) symlinkSync(join(from, name), join(folder, name));
      taken.add(name);
    }
  }
  return folder;
}
