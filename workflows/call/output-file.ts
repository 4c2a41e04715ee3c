import { accessSync, constants, existsSync, statSync, writeFileSync } from 'node:fs';
import { boundedPath } from '../../base/config/bounds.ts';
import { isHardened, ownVariable } from '../../base/config/environment.ts';
import { messageOf, UsageError } from '../../base/errors.ts';
import { dirname } from '../../base/os/path.ts';
import { isFolder, realPath } from '../../base/os/paths.ts';
import { hasSecretName } from '../../base/secrets/file-names.ts';
import { endLine } from '../../base/text.ts';
import { bookkeep, warn } from '../../base/warnings.ts';
import type { Report } from '../../wrapper/call/report-schema.ts';

/** Finds out before spending whether `--output` can be written. */
export function checkOutput(path: string): string {
  if (isHardened() && !ownVariable('ALLOWED_ROOTS'))
    throw new UsageError(
      '--output could overwrite any file, and AGY_DISPATCH_HARDENED is set',
      'Take the answer from stdout, or set AGY_DISPATCH_ALLOWED_ROOTS (an agent must leave this to its user).',
    );
  const real = boundedPath(path, '--output');
  try {
    if (isFolder(real)) throw new Error('it is a folder');
    if (holdsWork(real) && hasSecretName(real))
      throw new Error('it is a secret file, of which we may save no copy');
    accessSync(existsSync(real) ? real : `${dirname(real)}/`, constants.W_OK);
    return real;
  } catch (cause) {
    throw new UsageError(
      `cannot write --output ${real}: ${messageOf(cause)}`,
      'Name a file in a writable folder.',
      { cause },
    );
  }
}

function holdsWork(path: string): boolean {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats?.isFile() === true && stats.size > 0;
}

/** What the file held is saved first. If that fails, or the file cannot be written after all, the report keeps the answer. */
export async function writeOutput(
  path: string | undefined,
  report: Report,
  answer: string | null,
): Promise<Report> {
  if (path === undefined || answer === null) return report;
  const moved = await bookkeep(`write ${path}`, async () => {
    const saved = holdsWork(path)
      ? await (await import('../../base/git/save.ts')).saveUncommitted(path, 'Before --output')
      : undefined;
    writeFileSync(path, endLine(answer));
    if (saved) warn('work-saved', saved.adviceOnChanged());
    return { ...report, answer_file: path, answer: null, structured_output: null };
  });
  return moved ?? report;
}

/** Whether `--output`, given in the folder `cwd`, took the answer, so that stdout has none. */
export function wentToOutput({ answer_file }: Report, path: string | undefined, cwd?: string): boolean {
  return path !== undefined && answer_file === realPath(path, cwd);
}
