import type * as z from 'zod/mini';
import { UsageError } from '../../base/errors.ts';
import { completeId } from '../../base/names.ts';
import { listFolder, statePath } from '../../base/store/files.ts';
import { leniently, readStored, writeStored } from '../../base/store/record.ts';
import {
  type Group,
  groupSchema,
  type Job,
  jobSchema,
  resultSchema,
  type StoredResult,
  type Turn,
  turnSchema,
} from './formats.ts';
import type { TurnPlace } from './kinds/kind.ts';

const JOB_ID = /^job-[\da-f]{12}$/;
const GROUP_ID = /^group-[\da-f]{12}$/;
const WAY_OUT = 'The other jobs are not affected. To remove this job, delete its folder.';

export const jobPath = (...parts: string[]): string => statePath('jobs', ...parts);
export const turnPath = (id: string, turn: number): string => jobPath(id, `turn-${turn}.json`);
export const resultPath = (id: string, turn: number): string => jobPath(id, `result-${turn}.json`);
export const groupPath = (id: string): string => jobPath('groups', `${id}.json`);
export const isGroupId = (id: string): boolean => GROUP_ID.test(id);
export const listJobIds = (folder = ''): string[] =>
  listFolder(jobPath(folder)).filter((name) => JOB_ID.test(name));

const listGroupIds = () =>
  listFolder(jobPath('groups'))
    .map((name) => name.replace(/\.json$/, ''))
    .filter(isGroupId);

/** Completes the id of a job or a group, as a caller gave it. */
export const wholeId = (given: string): string =>
  JOB_ID.test(given) ? given : completeId(given, [...listJobIds(), ...listGroupIds()]);

export function readJob(id: string): Job {
  if (JOB_ID.test(id)) return required(id, jobPath(id, 'job.json'), jobSchema);
  throw new UsageError(
    `"${id}" is not a job's id`,
    'An id looks like job-1a2b3c4d5e6f; `agy-dispatch job list` shows them.',
  );
}

export const readGroup = (id: string): Group => required(id, groupPath(id), groupSchema);
export const readStoredResult = (id: string, turn: number): StoredResult | undefined =>
  readStored(resultPath(id, turn), resultSchema, WAY_OUT);

export function readTurn(id: string, number: number): Turn {
  const { environment, ...turn } = required(`turn ${number} of ${id}`, turnPath(id, number), turnSchema);
  // In version 1, an MCP client's `confine: false` only spelt out the default. It was no opt-out.
  if (environment && turn.task.kind === 'delegate' && !turn.task.request.confine)
    delete turn.task.request.confine;
  return turn;
}

export function placeOf(id: string, turn: number, cwd: string): TurnPlace {
  return { cwd, pathOf: (name) => jobPath(id, `${name}-${turn}.txt`) };
}

export function saveJob(job: Job): Job {
  writeStored(jobPath(job.job_id, 'job.json'), job);
  return job;
}

export function readJobs(ids: string[]): Job[] {
  return ids.flatMap((id) => leniently(() => readJob(id)) ?? []);
}

export function readGroups(): Group[] {
  return listGroupIds().flatMap((id) => leniently(() => readGroup(id)) ?? []);
}

function required<T>(name: string, path: string, schema: z.ZodMiniType<T>): T {
  const value = readStored(path, schema, WAY_OUT);
  if (value) return value;
  throw new UsageError(
    `there is no ${name}`,
    '`agy-dispatch job list` shows the jobs. Old jobs that have ended are removed automatically.',
  );
}
