import { UsageError } from '../../../base/errors.ts';
import { resolveTree } from '../../../base/git/repository.ts';
import { basename, dirname, join, relative, resolve } from '../../../base/os/path.ts';
import { isInside, realPath } from '../../../base/os/paths.ts';
import { spellFlags } from '../../../base/spell-flags.ts';
import { describeDoubts } from '../doubts/doubts.ts';
import { type LandRequest, landOptions } from '../options.ts';
import type { Doubt } from '../result.ts';
import type { TaskRecord } from '../task/task.ts';
import { LandingRefusal } from './result.ts';

/** Returns a function that refuses the doubts which neither `--accept` nor `--force` settles. */
export function doubtSettler(id: string, given: LandRequest, root: string, cwd: string) {
  const accepted = (given.accept ?? []).map((path) => {
    // The file itself may be a link, which Git does not follow.
    const whole = resolve(realPath(cwd), path);
    const place = join(realPath(dirname(whole)), basename(whole));
    if (isInside(place, root)) return relative(root, place);
    throw new UsageError(
      `--accept ${path} is outside ${root}`,
      'Give the path of a file in the repository, relative to the current folder.',
    );
  });
  return (doubts: Doubt[]): void => {
    const open = doubts.filter(
      ({ paths }) => paths.length === 0 || paths.some((path) => !accepted.includes(path)),
    );
    if (given.force || open.length === 0) return;
    const paths = [...new Set(open.flatMap(({ paths }) => paths))].filter((path) => !accepted.includes(path));
    const accept = accepted.map((path) => relative(realPath(cwd), join(root, path)));
    throw new LandingRefusal(
      'doubts',
      `the verifiers passed, but ${describeDoubts(open)}`,
      `Read the change with \`agy-dispatch delegate diff ${id}\`. If it is right, run \`agy-dispatch ${landAccepting(id, open, root, cwd, { ...given, accept })}\`.`,
      paths,
    );
  };
}

/** The arguments that land a task in spite of these doubts. `--accept` reads its paths from the current folder. */
export function landAccepting(
  id: string,
  doubts: Doubt[],
  root: string,
  cwd: string,
  given: LandRequest = {},
): string {
  const paths = doubts.flatMap(({ paths }) => paths).map((path) => relative(realPath(cwd), join(root, path)));
  const more = doubts.every(({ paths }) => paths.length > 0)
    ? { accept: [...new Set([...(given.accept ?? []), ...paths])] }
    : { force: true };
  return ['delegate land', id, ...spellFlags(landOptions, { ...given, ...more })].join(' ');
}

/** Doubts are looked for only once the verifiers pass, and hold only for the commit that they passed on. */
export async function requireInspected(
  { delegation_id: id, task, outcome, commit }: TaskRecord,
  tip: string,
  cwd: string,
): Promise<void> {
  // A doubt or a review also keeps a task from being verified, and each has a refusal of its own.
  const hasOtherFault =
    task.doubts.length > 0 || (task.request.review && task.proven === (await resolveTree(cwd, tip)));
  const hasPassed = outcome === 'verified' || (outcome === 'partially_verified' && hasOtherFault);
  if (tip === commit && (hasPassed || !task.request.verify?.length)) return;
  const cause = tip === commit ? `the checks of ${id} did not pass` : `the branch of ${id} has moved`;
  throw new LandingRefusal(
    'unchecked',
    `${cause}, so it has not been checked whether the verifiers really test this change`,
    `Run \`agy-dispatch delegate continue ${id}\` to verify it again, and then land it.`,
  );
}
