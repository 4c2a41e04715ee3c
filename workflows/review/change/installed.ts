import { UsageError } from '../../../base/errors.ts';
import { git } from '../../../base/git/git.ts';
import { shellQuote } from '../../../base/os/shell.ts';

const INSTALLED = /^(?:.*?\/)??(?:node_modules|bower_components|\.?venv|site-packages|Pods)\//;
/** A folder with fewer new files than this may be a test's fixture, and costs little to review. */
const MANY_FILES = 100;

/** Refuses a working tree whose change is swollen by installed dependencies that nobody has ignored or added. */
export async function refuseUnignoredDependencies(files: { path: string }[], cwd: string): Promise<void> {
  const counts = new Map<string, number>();
  for (const folder of files.flatMap(({ path }) => INSTALLED.exec(path)?.[0] ?? []))
    counts.set(folder, (counts.get(folder) ?? 0) + 1);
  for (const [folder, count] of counts) {
    if (count < MANY_FILES || (await git(['--literal-pathspecs', 'ls-files', '--', folder], { cwd })))
      continue;
    throw new UsageError(
      `Git does not ignore ${folder}, so its ${count} files count as part of the change`,
      `Add the line ${shellQuote(`/${folder}`)} to .gitignore. If you mean to commit those files, stage them first.`,
    );
  }
}
