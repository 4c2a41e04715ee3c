import { UsageError } from '../../base/errors.ts';
import { maskSecrets } from '../../base/secrets/find.ts';
import { clip } from '../../base/text.ts';
import { warn } from '../../base/warnings.ts';
import { CANNOT_START, describeCheck, homeOf, type Place, runCommand, runVerifiers } from './commands.ts';
import type { Check } from './formats.ts';
import type { DelegateRequest } from './options.ts';
import type { Worktree } from './worktree.ts';

/** Runs the caller's set-up, then tries the verifiers, so that a broken verifier is found before any call. It returns whether each passed. */
export async function prepareWorktree(
  worktree: Worktree,
  { setup, verify = [] }: DelegateRequest,
  place: Omit<Place, 'stage'>,
): Promise<boolean[]> {
  const { boundary, cwd, signal } = place;
  const stage = "to set up the worker's clone";
  const prepared = setup === undefined ? undefined : await runCommand(setup, 'setup', { ...place, stage });
  if (prepared && !prepared.passed) {
    const grant = boundary.missingGrant({ ...prepared, role: 'setup', cwd });
    throw new UsageError(
      `--setup ${describeCheck(prepared)}: ${lastLine(prepared)}`,
      (grant && `It may be that ${grant.reason}. ${grant.advice}`) ??
        'Correct the command. It runs in a fresh clone, which has no ignored files, such as node_modules or .env.',
    );
  }

  const checks = await runVerifiers(verify, { ...place, stage: 'on the base, before the worker starts' });
  signal?.throwIfAborted();
  for (const check of checks.filter(({ passed }) => !passed)) {
    const grant = boundary.missingGrant({ ...check, role: 'verifier', cwd });
    if (grant?.isSure)
      throw new UsageError(
        `the verifier \`${check.command}\` fails on the base: ${grant.reason}`,
        grant.advice,
      );
    if (CANNOT_START.includes(check.exit_code))
      throw new UsageError(
        `the verifier \`${check.command}\` cannot start: ${lastLine(check)}`,
        `Correct it, or install what it needs with --setup. ${grant?.advice ?? ''}`.trim(),
      );
  }

  // This is the last moment at which no code of the worker's has had this home.
  await boundary.keepCache(homeOf(cwd));

  // Tracked files are put back, or the verifiers would check files that differ from the commit's.
  const restored = await worktree.restore();
  if (restored.length > 0)
    warn(
      'files-restored',
      `--setup or --verify changed tracked files, which were put back: ${clip(maskSecrets(restored.join(', ')), 300)}`,
    );
  return checks.map(({ passed }) => passed);
}

const lastLine = ({ output }: Check) => output.trim().split('\n').at(-1);
