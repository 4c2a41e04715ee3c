import { configFile } from '../../config/environment.ts';
import type { Config } from '../../config/schema.ts';
import { MachineError } from '../../errors.ts';
import { tryGit } from '../../git/git.ts';
import type { Repository } from '../../git/repository.ts';
import { explainNoSandbox, findSandbox } from '../../os/sandbox/sandbox.ts';
import { couldNotStart, findShell, inShell, unconfinedProfile, variableName } from '../../os/shell.ts';
import { MASK, maskSecrets } from '../../secrets/find.ts';
import { isSecretByName, rememberSecret } from '../../secrets/variables.ts';
import { rememberWorkspaceSecrets } from '../../secrets/workspace.ts';
import { noteUnconfined } from '../unconfined.ts';
import { confinedBoundary } from './confined.ts';
import type { Boundary, Role } from './contract.ts';
import { type Grants, gatherGrants } from './grants.ts';
import { findMissingVariable } from './missing-grant.ts';
import { named, unconfinedVariables } from './variables.ts';

export type { Boundary, Role };

/** A shorter value is part of too many ordinary words. */
const SHORTEST_MASKED = 4;

/**
 * Adds the user's stored grants to those given, and refuses if there is neither a sandbox nor an opt-out.
 * `trusted` is a commit that no worker has written, whose settings may name the shell.
 */
export async function openBoundary(
  grants: Grants,
  repository: Repository,
  config: Config,
  trusted = 'HEAD',
): Promise<Boundary> {
  const granted = gatherGrants(grants, repository, config);
  const { passEnv } = granted;
  /** Masks the passed values, even those that are too short or too plainly named for the usual rules. */
  function mask(output: string): string {
    rememberWorkspaceSecrets(repository.root);
    for (const name of passEnv) rememberSecret(name, process.env[name] ?? '');
    return passEnv.reduce((text, name) => {
      const value = process.env[name] ?? '';
      return value.length >= SHORTEST_MASKED && isSecretByName(name, value)
        ? text.replaceAll(value, MASK)
        : text;
    }, maskSecrets(output));
  }

  if (grants.confine ?? config.delegate?.confine ?? true) {
    const sandbox = await findSandbox();
    if (sandbox) return confinedBoundary(sandbox, granted, repository, config, mask);
    const { reason, advice } = explainNoSandbox();
    throw new MachineError(
      `commands that run a model's code need a sandbox, and this machine has none: ${reason}`,
      `${advice} Or run them with your full rights: add --no-confine, or set \`delegate.confine: false\` in ${configFile()} (an agent must leave this to its user).`,
    );
  }

  const why = grants.confine === false ? 'of --no-confine' : `delegate.confine is false in ${configFile()}`;
  noteUnconfined(config, `commands run without a sandbox and with your full rights, because ${why}`);
  const variablesOf = (role: Role) => unconfinedVariables(passEnv, role === 'setup');
  const shell = await findShell(() =>
    tryGit(['cat-file', 'blob', `${trusted}:.npmrc`], { cwd: repository.root }),
  );
  const isPrivate = !passEnv.map(variableName).includes('USERPROFILE');
  return {
    launch: (command, { role, cwd, home, timeoutMs, signal }) => ({
      ...inShell(command, shell),
      cwd,
      env: { ...variablesOf(role), ...named(unconfinedProfile(home, role === 'setup', isPrivate)), PWD: cwd },
      timeoutMs,
      signal,
    }),
    checkStarted() {},
    couldNotStart: ({ command, exit_code }, cwd) => couldNotStart(command, exit_code, cwd, shell),
    async keepCache() {},
    mask,
    missingGrant: ({ command, output, role }) => findMissingVariable(command, output, variablesOf(role)),
    summary: { sandbox: null, left_open: ['Commands have all your rights, files and network.'] },
  };
}
