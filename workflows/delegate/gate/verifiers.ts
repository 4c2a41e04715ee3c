import { existsSync, lstatSync, renameSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import type { Boundary } from '../../../base/boundary/commands/boundary.ts';
import { git, splitNul } from '../../../base/git/git.ts';
import { removeFolder } from '../../../base/os/folders.ts';
import { expandHome, isInside, linksOn, realPath } from '../../../base/os/paths.ts';
import { inShell, shellQuote } from '../../../base/os/shell.ts';
import { succeeded } from '../../../base/os/supervise.ts';
import { randomHex } from '../../../base/store/files.ts';
import type { Violation } from '../check/claims.ts';
import { runInBoundary } from '../check/commands.ts';

export interface Verifying {
  boundary: Boundary;
  root: string;
  /** The caller's folder, in which the commands run. */
  cwd: string;
  /** An empty folder, for the private home. */
  home: string;
  quiet: boolean;
}

const ANY_GRANT =
  'Verifiers run in a sandbox. If this one lacked a path, a variable or the network, add `--allow-read PATH`, `--pass-env NAME` or `--allow-network` (an agent must leave this to its user).';

/**
 * Runs the caller's commands on the caller's terminal, and says how the first one failed, if any did.
 * They share one sandbox, so a command may leave a server for the next. What they start ends after the last, or with us.
 */
export async function runVerifiers(commands: string[], { boundary, root, cwd, home, quiet }: Verifying) {
  // The script writes a line to descriptor 5 before each command.
  const script = commands
    .map(inShell)
    .map(({ file, args }) => `echo >&5; ${[file, ...args].map(shellQuote).join(' ')} 5>&- || exit`)
    .join('\n');
  const [others, readOnly] = await Promise.all([
    git(['ls-files', '-z', '--others', '--directory'], { cwd: root }),
    obeyedByGit(realPath(root)),
  ]);
  const untracked = splitNul(others).map((path) => `${root}/${path}`);
  const place = {
    role: 'verifier',
    cwd,
    home,
    untracked,
    readOnly,
    timeoutMs: Number.POSITIVE_INFINITY,
  } as const;
  const { ending, output } = await runInBoundary(script, boundary, {
    ...place,
    attachedTo: quiet ? 2 : 1,
  }).finally(() => removeFolder(home));
  const started = output.length;
  if (started === commands.length && succeeded(ending)) return undefined;
  const command = commands[started - 1] ?? '';
  // The output went straight to the caller, so only the command's own words can point to a grant.
  const missing = boundary.missingGrant({ role: 'verifier', cwd, command, output: '' });
  return {
    reason: `verifier ${started} failed (exit ${ending.exitCode}): ${command}`,
    advice: missing?.advice ?? (boundary.summary.sandbox ? ANY_GRANT : undefined),
  };
}

/** A project may keep its hooks, as Husky does, or an included settings file outside `.git`. */
async function obeyedByGit(root: string): Promise<string[]> {
  const fields = splitNul(await git(['config', '--list', '--show-origin', '-z'], { cwd: root }));
  const paths = fields.flatMap((field) => /^(?:file:|core\.hookspath\n)(.+)/s.exec(field)?.[1] ?? []);
  return [...new Set(paths)]
    .map((path) => realPath(resolve(root, expandHome(path))))
    .filter((path) => isInside(path, root));
}

/**
 * Git enters a submodule's folder and runs what the `.git` there names. A verifier cannot write one that exists, but it
 * can put a new one in such a folder. The returned function renames each of those, before our Git or the user's finds it.
 */
export async function watchSubmodules(checkout: string): Promise<() => Violation[]> {
  const root = realPath(checkout);
  const places = await gitPlaces(root);
  const inodeOf = (path: string) => (existsSync(path) ? lstatSync(path, { bigint: true }).ino : undefined);
  const before = places.map(inodeOf);
  return () =>
    places
      .filter((path, index) => ![undefined, before[index]].includes(inodeOf(path)))
      .map((path) => {
        const name = relative(root, path);
        // A link may lead to another repository of the user's, which is not ours to rename.
        const made = linksOn(path)[0]?.[0] ?? path;
        const aside = `${made}.${randomHex()}`;
        if (existsSync(made)) renameSync(made, aside);
        return {
          path: name,
          problem: `was made by a verifier, and is set aside as ${relative(root, aside)}`,
        };
      });
}

/** Where the `.git` of each submodule is or would be, and those of their own submodules. */
async function gitPlaces(root: string): Promise<string[]> {
  const entries = splitNul(await git(['ls-files', '--stage', '-z'], { cwd: root }));
  const folders = entries.flatMap((entry) => /^160000 [^\t]*\t(.*)/s.exec(entry)?.[1] ?? []);
  const places: string[] = [];
  for (const folder of new Set(folders)) {
    const place = join(root, folder, '.git');
    const isOpen = existsSync(place) && realPath(place) === place;
    places.push(place, ...(isOpen ? await gitPlaces(join(root, folder)).catch(() => []) : []));
  }
  return places;
}
