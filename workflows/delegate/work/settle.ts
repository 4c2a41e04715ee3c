import { type Envelope, isMisreported, isUnchanged, type Violation } from '../check/claims.ts';
import { type Checking, verifyTree } from '../check/verify.ts';
import type { Run } from '../run.ts';
import { doChores } from './chores.ts';
import { adoptRewrites, type Tidying, tidy } from './tidy.ts';

/**
 * Does what a report asks of us, compares it with Git, and tidies the edits if it holds. A `draft` comes with
 * `@@verify`, and need not be true yet. Nothing is tidied for a worker that is `unfinished`.
 */
export async function settleReport(
  run: Run,
  report: Pick<Envelope, 'files_changed'>,
  kind: 'final' | 'draft' | 'unfinished',
): Promise<Tidying> {
  const { plan, ledger } = run;
  const refused = await doChores(run, report);
  const found = await ledger.reconcile(report);
  const violations = found.filter((violation) => kind !== 'draft' || !isMisreported(violation));
  const grave = [...refused, ...violations.filter((violation) => !isUnchanged(violation))];
  if (refused.length > 0) return { violations: grave };
  const wanted = found.filter(isUnchanged).map(({ path }) => path);
  const isEmpty = wanted.length + ledger.changes.size === 0 && !plan.tip;
  // The tidier runs the worker's code with the network, so it never sees a change that broke a rule.
  if (kind === 'unfinished' || grave.length > 0 || isEmpty) return { violations };
  const tidying = await tidy(run, wanted);
  if (tidying.failure || tidying.violations.length > 0) return tidying;
  return { violations: violations.filter(({ path }) => !ledger.reported.has(path)) };
}

/**
 * Verifies the ledger's tree. Tracked files that the set-up rewrites join the change, unless they are `refused`.
 * The result is then `isStale`, since the ledger has a new tree that nobody has checked.
 */
export async function verifyChange(
  run: Run,
  checking: Checking,
  name: string,
  inspect?: Parameters<typeof verifyTree>[3],
) {
  const { stored, start, ledger } = run;
  const { tree } = ledger;
  let refused: Violation[] = [];
  const verification = await verifyTree(
    {
      ...checking,
      // A file that the set-up or the verifiers left before the worker came is their usual output.
      mayCreate: (path) => start.files.has(path) || (stored.task.outputs ?? []).includes(path),
      async onSetUp(clone) {
        refused = await adoptRewrites(run, clone);
        return refused.length === 0 && ledger.tree === tree;
      },
    },
    tree,
    name,
    inspect,
  );
  return { ...verification, refused, isStale: ledger.tree !== tree };
}
