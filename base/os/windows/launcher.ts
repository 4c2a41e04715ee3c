import { KEEP_TEXT } from './companions.js';

export interface Versions {
  /** The folders in which each version of the program has a folder named after that version. */
  versionsIn: string[];
  /** A version whose folder holds a file of this name is passed over. */
  unless: string;
}

export interface Launcher {
  /** A comment line that marks the script as ours. */
  mark: string;
  program: string | Versions;
}

export const UNINSTALLED =
  'agy-dispatch is no longer installed. Install it and run its setup again, or delete this launcher:';

/**
 * The shell runs the second line, and Node the rest. That works as either kind of module, since a package.json in the
 * user's home folder may choose the kind.
 */
export function nodeLauncher({ mark, program }: Launcher, quotedNode: string): string {
  return `#!/bin/sh
':' //; ${KEEP_TEXT}; node=${quotedNode}; [ -x "$node" ] || node=node; exec "$node" "$0" "$@"
// ${mark}
Promise.all([import('node:fs'), import('node:module')]).then(([fs, { createRequire }]) => {
  const program = ${typeof program === 'string' ? JSON.stringify(program) : findNewest(program)};
  if (program && fs.existsSync(program)) return createRequire(program)(program);
  fs.writeSync(2, '${UNINSTALLED} ' + process.argv[1] + '\\n');
  process.exitCode = 4;
});
`;
}

const findNewest = ({ versionsIn, unless }: Versions) => `${JSON.stringify(versionsIn)}
    .filter((cache) => fs.existsSync(cache))
    .flatMap((cache) => fs.readdirSync(cache).map((name) => [name, cache + '/' + name + '/']))
    .filter(([name, folder]) => /^\\d/.test(name) && !fs.existsSync(folder + ${JSON.stringify(unless)}))
    .sort(([a], [b]) => b.localeCompare(a, 'en', { numeric: true }))
    .map(([, folder]) => folder + 'bin/agy-dispatch')
    .find((file) => fs.existsSync(file))`;
