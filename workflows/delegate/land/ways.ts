import { type Difference, diffTrees, kindsByPath } from '../../../base/git/diff.ts';
import { git } from '../../../base/git/git.ts';
import { saveTree } from '../../../base/git/save.ts';
import { isPlainFile } from '../../../base/git/tree.ts';
import { shellQuote, spellSteps } from '../../../base/os/shell.ts';
import { commitTree } from '../clone/clone.ts';
import { readWorkingTree } from '../plan/start.ts';
import { saveRecord } from '../task/records.ts';
import type { Task } from '../task/task.ts';
import { mergeChange } from '../task/trees.ts';
import {
  advanceTarget,
  listUncommitted,
  makeCommit,
  requireRoom,
  requireUnmoved,
  touchedBy,
} from './checkout.ts';
import { withoutEdits, writeEdits } from './edits.ts';
import type { Change } from './merge.ts';
import { messageOfTask } from './message.ts';
import { type Attempt, needsUncommitted, prove } from './prove.ts';
import { type Landing, LandingRefusal } from './result.ts';

export type Landed = Pick<Landing, 'landed_as' | 'commit' | 'reason' | 'advice' | 'paths'>;

const committed = (commit: string, reason: string): Landed => ({
  landed_as: 'commit',
  commit,
  reason,
  advice: 'Nothing was pushed.',
  paths: [],
});

export const alreadyHeld = ({ branch, head }: Attempt['target']): Landed =>
  committed(head, `${branch} already held the change, so there was nothing to merge and no verifier ran`);

/** Lands a change as one commit if it can stand without the user's uncommitted work, and otherwise as edits beside that work. */
export async function landChange(attempt: Attempt, change: Change): Promise<Landed> {
  const { record, target, given } = attempt;
  const { repository, branch, head } = target;
  const cwd = repository.root;
  const changesOf = async (from: string, to: string) => kindsByPath(await diffTrees(from, to, { cwd }));
  const uncommitted = await listUncommitted(repository);
  const asEdits = (why: string, refused?: Refused) => landEdits(attempt, change, uncommitted, why, refused);
  const touches = 'the change touches files that you have not committed';
  if (touchedBy(await changesOf(change.base, change.tip), uncommitted).length > 0) return asEdits(touches);

  const { tree, conflicts } = await mergeChange(repository, change.base, change.tip, head);
  if (!tree) {
    if (uncommitted.length === 0) throw conflict(attempt, conflicts, []);
    return asEdits('the change builds on work that you have not committed');
  }
  // Through a rename, the merge can reach other files than the task did.
  const changes = await changesOf(head, tree);
  if (changes.size === 0) return alreadyHeld(target);
  if (touchedBy(changes, uncommitted).length > 0) return asEdits(touches);
  await requireRoom(repository, changes, []);

  let proof: string;
  try {
    proof = await prove(attempt, head, tree);
  } catch (error) {
    if (!(error instanceof LandingRefusal) || error.cause !== 'checks-failed' || uncommitted.length === 0)
      throw error;
    return asEdits('the verifiers pass only with your uncommitted work', { tree, error });
  }
  if (await needsUncommitted(attempt, tree, uncommitted))
    return asEdits('your uncommitted tests pass only with your other uncommitted work');
  const commit = await makeCommit(target, tree, messageOfTask(record.task, given.message));
  noteLanding(attempt, { tip: change.tip, commit });
  await advanceTarget(target, commit);
  return committed(commit, `${proof}, and ${branch} now holds the change as one commit`);
}

/** A tree that the verifiers have just failed on. */
interface Refused {
  tree: string;
  error: LandingRefusal;
}

async function landEdits(
  attempt: Attempt,
  change: Change,
  uncommitted: string[],
  why: string,
  refused?: Refused,
): Promise<Landed> {
  const { record, target, begun } = attempt;
  const { repository, head } = target;
  const { tree: now } = await readWorkingTree(repository, head);
  const before = begun?.edits ? await withoutEdits(repository, now, begun.edits) : now;
  const base = await commitTree(repository, before, [head], 'Uncommitted work\n');
  const { tree: after, conflicts } = await mergeChange(repository, change.base, change.tip, base);
  if (!after) throw refused?.error ?? conflict(attempt, conflicts, uncommitted);
  if (after === refused?.tree) throw refused.error;

  const proof = await prove(attempt, base, after);
  await requireUnmoved(target);
  const saved = await saveTree(repository, before, [head], `Before ${record.delegation_id} landed`);
  noteLanding(attempt, { tip: change.tip, edits: { before, after } });
  await writeEdits(repository, { before: now, after });
  const files = await diffTrees(before, after, { cwd: repository.root });
  const kept = saved ? ` Your files as they were before are saved as ${saved.ref}.` : '';
  return {
    landed_as: 'edits',
    commit: null,
    reason: `${why}, so it landed as uncommitted edits; ${proof}`,
    advice: `Nothing was committed or staged${attempt.given.message ? ', so --message was not used' : ''}. Commit the change with your own work when you are ready.${await adviseOnModes(repository.root, files)}${kept}`,
    paths: files.map(({ path }) => path),
  };
}

/** Where Git ignores the disk's executable bits, only the user's index can hold one, and that is not ours to change. */
async function adviseOnModes(cwd: string, files: Difference[]): Promise<string> {
  const changed = files.filter(
    ({ before, after }) => isPlainFile(after) && after?.mode !== (before?.mode ?? '100644'),
  );
  const ask = ['config', '--type=bool', '--default=true', 'core.fileMode'];
  if (changed.length === 0 || (await git(ask, { cwd })) === 'true') return '';
  const commands = Object.entries({ '100755': '+x', '100644': '-x' }).flatMap(([mode, flag]) => {
    const paths = changed.filter(({ after }) => after?.mode === mode).map(({ path }) => shellQuote(path));
    return paths.length > 0 ? [`git -C ${shellQuote(cwd)} add --chmod=${flag} -- ${paths.join(' ')}`] : [];
  });
  return ` Git ignores file modes here, so first run ${spellSteps(commands)}.`;
}

/** This is stored before anything of the user's changes, so that a landing which is killed can be finished. */
function noteLanding({ record }: Attempt, landing: Task['landing']): void {
  saveRecord({ ...record, task: { ...record.task, landing } });
}

function conflict({ record, target }: Attempt, paths: string[], uncommitted: string[]): LandingRefusal {
  const id = record.delegation_id;
  const byHand = `Or delegate the task again, or make the change yourself from \`agy-dispatch delegate diff ${id}\`.`;
  return paths.every((path) => uncommitted.includes(path))
    ? new LandingRefusal(
        'files-in-the-way',
        'the change conflicts with edits of yours that are not committed',
        `Undo those edits, and land again. ${byHand}`,
        paths,
      )
    : new LandingRefusal(
        'conflict',
        `the change conflicts with ${target.branch}${record.head ? ', or needs uncommitted work that is no longer there' : ''}`,
        `Make those files as they were when the task began, and land again. ${byHand}`,
        paths,
      );
}
