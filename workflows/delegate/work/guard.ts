import { viewOf } from '../../../base/boundary/view.ts';
import { isLink } from '../../../base/git/tree.ts';
import { isPossibleName } from '../../../base/os/disk.ts';
import { dirname, foldCase, join } from '../../../base/os/path.ts';
import { realPath } from '../../../base/os/paths.ts';
import { hasSecretName } from '../../../base/secrets/file-names.ts';
import { mayWrite } from '../../../wrapper/stream/admission.ts';
import { vendorNamed } from '../../../wrapper/vendors/index.ts';
import { OUTSIDE } from '../check/claims.ts';
import { findUncommittable, IMPOSSIBLE } from '../clone/survey.ts';
import { filesOf } from '../clone/worktree.ts';
import type { Run } from '../run.ts';

/** Gives the reason why a path may not be changed, or nothing if it may. */
export type Guard = (path: string) => string | undefined;

/** What we write in the worker's clone passes no vendor's rules, so it is held to the same limits here, before it is written. */
export async function openGuard({ plan, context, stored, worktree, start, ledger }: Run): Promise<Guard> {
  const { root: cwd } = worktree;
  const { vendor, trustWorkspace } = stored.task.request;
  const view = await viewOf({ cwd, ownCwd: true, copyOf: plan.repository.root }, context.config);
  const policy = { vendor: vendorNamed(vendor), profile: 'edit', cwd, trustWorkspace } as const;
  const files = await filesOf(worktree.repository, ledger.tree);
  return (path) => {
    if (!isPossibleName(path)) return IMPOSSIBLE;
    const file = join(cwd, path);
    // Where case is ignored, a file that is to get a new spelling still has its old one.
    const real = realPath(file);
    const isDirect = dirname(real) === dirname(file) && foldCase(real) === foldCase(file);
    if (!isDirect || view.links.includes(file) || isLink(files.get(path))) return 'a link, or behind one';
    if (!mayWrite(file, policy))
      return "protected: it is Git's, or a host or an editor runs code from it, which needs --trust-workspace";
    if (hasSecretName(path) || !view.holds(file)) return 'secret, or hidden from the worker';
    if (start.broughtIn.has(path)) return 'an ignored file from --setup';
    if (findUncommittable(worktree, [path]).length > 0) return 'in a submodule, or not named in UTF-8';
    return ledger.scope.within(path) ? undefined : OUTSIDE;
  };
}
