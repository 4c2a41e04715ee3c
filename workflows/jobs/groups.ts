import { UsageError } from '../../base/errors.ts';
import type { RequestOf } from '../../base/options.ts';
import { FORMAT } from '../../base/store/files.ts';
import { writeStored } from '../../base/store/record.ts';
import { type Group, isActive } from './formats.ts';
import type { groupOptions } from './options.ts';
import { advance } from './queue.ts';
import { type Admitted, isTwin, newJobId, startJobs } from './start.ts';
import { type GroupStatus, groupStatus } from './status.ts';
import { groupPath, isGroupId, readGroup, readGroups, readJobs, wholeId } from './store.ts';

export type Grouping = RequestOf<typeof groupOptions>;
export type StartedGroup = GroupStatus & { reused: boolean };

/** Starts tasks as members of a new group, or of the given one. A task's title is its name in the group. */
export async function startInGroup(
  tasks: Admitted[],
  { group, maxParallel }: Grouping,
): Promise<StartedGroup> {
  if (maxParallel !== undefined && !(Number.isSafeInteger(maxParallel) && maxParallel >= 1))
    throw new UsageError(`--max-parallel cannot be ${maxParallel}`, 'Give a whole number of 1 or more.');
  await advance();
  const twin = group === undefined && readGroups().find((other) => isActiveTwin(other, tasks));
  if (twin && twin.max_parallel === maxParallel) return { ...groupStatus(twin), reused: true };

  const group_id = group === undefined ? newJobId('group') : wholeGroupId(group);
  await startJobs(tasks, () => {
    const before: Group =
      group === undefined ? { format: FORMAT, group_id, members: [] } : readGroup(group_id);
    refuseTakenNames([...before.members.map(({ name }) => name), ...tasks.map(({ title }) => title)]);
    return (ids) => {
      const added = ids.map((job_id, index) => ({ name: tasks[index]?.title ?? '', job_id }));
      const members = [...before.members, ...added];
      const after: Group = {
        ...before,
        members,
        max_parallel: maxParallel ?? before.max_parallel,
      };
      writeStored(groupPath(group_id), after);
    };
  });
  return { ...groupStatus(readGroup(group_id)), reused: false };
}

function wholeGroupId(given: string): string {
  const id = wholeId(given);
  if (isGroupId(id)) return id;
  throw new UsageError(`"${given}" is not a group's id`, 'Give the id that `job start --batch` printed.');
}

export function refuseTakenNames(names: string[]): void {
  const twice = names.find((name, index) => names.indexOf(name) < index);
  if (twice !== undefined)
    throw new UsageError(`two targets are named "${twice}"`, 'Give each its own name.');
}

/** Says whether an active group holds the same requests. Reusing it avoids paying again for its ended jobs. */
function isActiveTwin({ members }: Group, tasks: Admitted[]): boolean {
  if (members.length !== tasks.length || members.some(({ name }, index) => name !== tasks[index]?.title))
    return false;
  const jobs = readJobs(members.map(({ job_id }) => job_id));
  return jobs.some(isActive) && tasks.every((task, index) => jobs[index] && isTwin(jobs[index], task));
}
