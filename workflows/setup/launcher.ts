import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { UsageError } from '../../wrapper/errors.ts';
import { EXECUTABLE, VERSION } from '../../wrapper/installation.ts';
import { realPath } from '../../wrapper/paths.ts';
import { shellQuote } from '../../wrapper/text.ts';
import { MARK, type OwnedFile, stateOf, writeOwned } from './owned-file.ts';

export const launcherPath = (): string => join(homedir(), '.local', 'bin', 'agy-dispatch');

/** A stable path for terminals, hooks, schedules and Codex's rule. */
export function launcher(): OwnedFile {
  const text = `#!/bin/sh
${MARK}
${findProgram()}
if [ ! -f "$program" ]; then
  echo 'agy-dispatch is no longer installed. Install it and run its setup again, or delete this launcher:' "$0" >&2
  exit 4
fi
node=${shellQuote(process.execPath)}
[ -x "$node" ] || node=node
exec "$node" "$program" "$@"
`;
  return { path: launcherPath(), text, mode: 0o755 };
}

/** A host keeps each version of a plugin in a folder named after it, so the newest in either host is sought on every run. */
function findProgram(): string {
  const root = dirname(dirname(EXECUTABLE));
  if (!basename(root).startsWith(VERSION)) return `program=${shellQuote(EXECUTABLE)}`;
  const caches = ['.claude', '.codex'].map((host) =>
    realPath(join(homedir(), host, 'plugins/cache/agy-dispatch/agy-dispatch')),
  );
  const folders = [...new Set([...caches, dirname(root)])].map((folder) => `${shellQuote(folder)}/[0-9]*`);
  return `newest=$(for folder in ${folders.join(' ')}; do
  [ -f "$folder/bin/agy-dispatch" ] && printf '%s %s\\n' "\${folder##*/}" "$folder"
done | sort -t. -k1,1n -k2,2n -k3,3n | tail -n 1)
program=\${newest#* }/bin/agy-dispatch`;
}

/** npm links the package's own program there when its prefix is ~/.local, which serves as well. */
export function isNpmLink(): boolean {
  return realPath(launcherPath()) === realPath(EXECUTABLE);
}

export function installLauncher(): void {
  const file = launcher();
  const state = stateOf(file);
  if (state === 'current' || isNpmLink()) return;
  if (state === 'foreign')
    throw new UsageError(
      `${file.path} is there already, and is not our launcher`,
      'Move it away, then run this again.',
    );
  writeOwned(file);
}
