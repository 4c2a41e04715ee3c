import { existsSync, readFileSync, unlinkSync } from 'node:fs';
import { tryOr } from '../../../base/errors.ts';
import { asText, parseObject } from '../../../base/json.ts';
import { rmSync } from '../../../base/os/files.ts';
import { listFolder, recordsPath, writePrivate } from '../../../base/store/files.ts';

// Marks are empty files that spare the queue and the hosts' hooks from opening every job. This file loads no schema,
// because a hook runs each time that a leader stops.
//
//   active/ID                   The job is queued or running.
//   unread/REPOSITORY/ID.TURN   Nobody has been given all of that turn's result.
//   untold/REPOSITORY/ID        No leader has heard that the job has ended.

type Marked = { job_id: string; repository: string };

export const jobsFolder = (...parts: string[]): string => recordsPath('jobs', ...parts);

/** A file's name has a limit, so two very long paths may share a folder. The job's record tells them apart. */
const folderOf = (mark: 'unread' | 'untold', repository: string) =>
  jobsFolder(mark, encodeURIComponent(repository).slice(-200));
const unreadPath = ({ job_id, repository }: Marked, turn: number) =>
  `${folderOf('unread', repository)}/${job_id}.${turn}`;
const untoldPath = ({ job_id, repository }: Marked) => `${folderOf('untold', repository)}/${job_id}`;

const put = (path: string): void => void writePrivate(path, '');
const drop = (path: string) => rmSync(path, { force: true });

export const markActive = (id: string): void => put(jobsFolder('active', id));
export const markEnded = (id: string): void => drop(jobsFolder('active', id));
export const listActiveIds = (): string[] => listFolder(jobsFolder('active'));

export const markUnread = (job: Marked, turn: number): void => put(unreadPath(job, turn));
export const markRead = (job: Marked, turn: number): void => drop(unreadPath(job, turn));
export const isUnread = (job: Marked, turn: number): boolean => existsSync(unreadPath(job, turn));

export const markUntold = (job: Marked): void => put(untoldPath(job));
export const markTold = (job: Marked): void => drop(untoldPath(job));

/** A leader is given only ids and states, never a vendor's text. */
export interface JobNews {
  id: string;
  state: string;
}

export const activeJobsOf = (repository: string): JobNews[] =>
  listActiveIds().flatMap((id) => newsOf(id, repository, ['queued', 'running']));

/** The ended jobs whose last result is unread. */
export function unreadJobsOf(repository: string): JobNews[] {
  return listFolder(folderOf('unread', repository)).flatMap((name) => {
    const [id = '', turn] = name.split('.');
    return newsOf(id, repository, ['done', 'failed', 'lost'], Number(turn));
  });
}

/** The ended jobs that no leader has heard of. Of several hooks that ask at once, only one gets each. */
export function claimUntoldJobsOf(repository: string): JobNews[] {
  const claim = (job_id: string) => {
    unlinkSync(untoldPath({ job_id, repository }));
    return true;
  };
  return listFolder(folderOf('untold', repository))
    .flatMap((id) => newsOf(id, repository, ['done', 'failed', 'lost']))
    .filter(({ id }) => tryOr(() => claim(id), false));
}

function newsOf(id: string, repository: string, states: string[], turn?: number): JobNews[] {
  const job = parseObject(tryOr(() => readFileSync(jobsFolder(id, 'job.json'), 'utf8'), ''));
  const state = asText(job?.state);
  const isNews = job?.repository === repository && states.includes(state) && (turn ?? job.turn) === job.turn;
  return isNews ? [{ id, state }] : [];
}
