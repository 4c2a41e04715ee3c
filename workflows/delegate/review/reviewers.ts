import { readRepositoryFile } from '../../../base/config/repository-file.ts';
import type { Config } from '../../../base/config/schema.ts';
import { UsageError } from '../../../base/errors.ts';
import { tryGit } from '../../../base/git/git.ts';
import { emptyTreeLike, type Repository } from '../../../base/git/repository.ts';
import { resolveDefaults } from '../../../wrapper/call/resolve.ts';
import { vendorNamed } from '../../../wrapper/vendors/index.ts';
import { readSpares } from '../../call/fallback.ts';
import { findBase } from '../../review/change/base.ts';
import { chooseLegs, familyOf, type Leg } from '../../review/legs/choose.ts';
import type { ReviewRequest } from '../../review/options.ts';
import type { Receipt } from '../../review/receipts.ts';
import type { DelegateRequest } from '../options.ts';
import { blockersOf } from './receipts.ts';

/**
 * Where a task's review begins: at the branch's base, as `review check` does, or where the `answered` review began if
 * that is earlier. `head` is the user's commit. Where the default branch is not known, the review begins there.
 */
export async function findReviewBase(repository: Repository, head: string, answered?: Receipt) {
  const { base } = await findBase(repository, undefined, head).catch((error) =>
    error instanceof UsageError ? { base: head } : Promise.reject(error),
  );
  if (!answered?.base) return base;
  if (answered.base === emptyTreeLike(head)) return answered.base;
  return (
    (await tryGit(['merge-base', '--end-of-options', base, answered.base], { cwd: repository.root })) ?? base
  );
}

/** The legs that `review` would use from this base. It throws if one of them cannot be called. */
export async function usualLegs({ root }: Repository, base: string, config: Config): Promise<Leg[]> {
  return chooseLegs({}, { root, settings: await readRepositoryFile(base, { cwd: root }) }, config);
}

/** The legs and the spares of other families than the worker's, or all of them if no leg is of another. */
export function apartFromWorker(
  usual: Leg[],
  worker: Pick<DelegateRequest, 'vendor' | 'model'>,
  config: Config,
): { legs: Leg[] } & Pick<ReviewRequest, 'fallback'> {
  const vendor = vendorNamed(worker.vendor);
  const own = familyOf({ vendor, model: resolveDefaults(vendor, config, { model: worker.model }).model });
  const legs = usual.filter(({ family }) => family !== own);
  if (legs.length === 0) return { legs: usual };
  const spares = readSpares(undefined, config).filter((spare) => familyOf(spare) !== own);
  return { legs, fallback: spares.map(({ name }) => name) };
}

/** Only its own family can clear a blocker whose file has not changed, so a leg that reported such a blocker is asked too. */
export function namesWithJudges(legs: Leg[], previous: Receipt | undefined, edited: Set<string>): string[] {
  const needed = (previous ? blockersOf(previous.review) : []).flatMap(({ file, families }) =>
    file === '' || edited.has(file) ? [] : families,
  );
  const judges = [...new Set(needed)]
    .filter((family) => !legs.some((leg) => leg.family === family))
    .flatMap((family) => previous?.review.legs.find((leg) => leg.family === family) ?? [])
    .map(({ name, vendor, model, fell_back_from }) =>
      fell_back_from ? [vendor, model ?? []].flat().join(':') : name,
    );
  return [...legs.map(({ name }) => name), ...judges];
}
