import { existsSync, rmSync, unlinkSync } from 'node:fs';
import { tryOr } from '../../base/errors.ts';
import { listFolder, statePath, writePrivate } from '../../base/store/files.ts';

/**
 * An ended job is `unread` until its result is fetched, and `untold` until then or until a leader hears of its end.
 * Each mark is an empty file in a folder of the job's repository, so that a hook never opens the other jobs.
 */
const MARKS = ['unread', 'untold'] as const;
type Mark = (typeof MARKS)[number];
type Marked = { job_id: string; repository?: string };

/** A file's name has a limit, so two very long paths may share a folder. The job's record tells them apart. */
const markPath = (mark: Mark, repository: string, id = '') =>
  statePath('jobs', mark, encodeURIComponent(repository).slice(-200), id);

export function markEnded(id: string, repository: string): void {
  for (const mark of MARKS) writePrivate(markPath(mark, repository, id), '');
}

export function clearMarks({ job_id, repository }: Marked): void {
  if (repository) for (const mark of MARKS) rmSync(markPath(mark, repository, job_id), { force: true });
}

/** A turn's own mark keeps its job from being pruned, until all of that turn's result has been given to somebody. */
const turnMarkPath = (id: string, turn: number | '' = '') => statePath('jobs', id, 'unread', String(turn));

export const markUnread = (id: string, turn: number): unknown => writePrivate(turnMarkPath(id, turn), '');
export const markRead = (id: string, turn: number): void => rmSync(turnMarkPath(id, turn), { force: true });

/** A job that was lost, or that version 1 ran, has only its repository's mark. */
export function unreadTurns({ job_id, repository, turn }: Marked & { turn: number }): number[] {
  const turns = listFolder(turnMarkPath(job_id)).map(Number).filter(Number.isInteger);
  if (turns.length > 0) return turns.sort((a, b) => a - b);
  return repository && existsSync(markPath('unread', repository, job_id)) ? [turn] : [];
}

export const listMarked = (mark: Mark, repository: string): string[] =>
  listFolder(markPath(mark, repository));

/** Of several hooks that try at once, only one gets true. */
export function claimUntold(id: string, repository: string): boolean {
  return tryOr(() => {
    unlinkSync(markPath('untold', repository, id));
    return true;
  }, false);
}
