import * as z from 'zod/mini';
import { sendablePath } from '../../../base/config/bounds.ts';
import { AdvisedError, UsageError } from '../../../base/errors.ts';
import { nameOf, readText } from '../../../base/input.ts';
import { inputSchema } from '../../../base/option-schemas.ts';
import { portable, type RequestOf } from '../../../base/options.ts';
import { realPath } from '../../../base/os/paths.ts';
import { maskSecrets } from '../../../base/secrets/find.ts';
import { worktreeOf } from '../../../base/store/custody.ts';
import { parseYaml } from '../../../base/yaml.ts';
import { pathFrom } from '../../../wrapper/call/resolve.ts';
import { callOptions } from '../../call/options.ts';
import type { Context } from '../../context.ts';
import { type GroupStatus, groupStatus } from '../follow/status.ts';
import type { Work } from '../operations/index.ts';
import type { groupOptions } from '../options.ts';
import { maxParallel } from '../queue/launch.ts';
import { advance } from '../queue/queue.ts';
import {
  type Group,
  groupRecords,
  isActive,
  isGroupId,
  jobRecords,
  newJobId,
  readGroup,
  wholeId,
} from '../store/jobs.ts';
import { type Admitted, admitWork, isTwin, startJobs } from './start.ts';

const NAME = /^[^\p{C}]{1,100}$/u;
const MAX_TARGETS = 500;
/** Each target's job keeps its own copy of what is attached. */
const MAX_ATTACHED_BYTES = 100 << 20;

const { conversation: _, ...perTarget } = portable(callOptions);
const target = inputSchema({
  ...perTarget,
  name: { type: 'string', required: true, describe: 'What tells this target from the others' },
  prompt: { type: 'string', describe: 'What is added to the objective' },
}).check(z.refine(({ name }) => NAME.test(name), 'expected a name on one line, of up to 100 characters'));

/** Targets may also be a map from a name to its prompt or its settings. */
const toList = (targets: unknown) =>
  Array.isArray(targets) || typeof targets !== 'object' || targets === null
    ? targets
    : Object.entries(targets).map(([name, rest]) =>
        typeof rest === 'object' ? { name, ...rest } : { name, prompt: rest },
      );

export const batchSchema = z.strictObject({
  objective: z.string().check(z.trim(), z.minLength(1)),
  targets: z.pipe(z.transform(toList), z.array(target).check(z.minLength(1), z.maxLength(MAX_TARGETS))),
});

type Batch = z.infer<typeof batchSchema>;
type Grouping = RequestOf<typeof groupOptions>;
type StartedGroup = GroupStatus & { reused: boolean };

export async function readBatch(file: string, { cwd, config }: Context): Promise<Batch> {
  const path = sendablePath(pathFrom(cwd, file), '--batch', config);
  const input = { path, label: '--batch', maxBytes: 1 << 20 };
  const advice = 'A batch has an objective, and targets that each have a name.';
  return parseYaml(await readText(input), nameOf(input), batchSchema, advice);
}

/** Starts one job for each target, with `shared` as their other flags. If any target is bad, none starts. */
export async function startBatch(
  { objective, targets }: Batch,
  shared: Omit<RequestOf<typeof callOptions>, 'prompt'>,
  context: Context,
  grouping: Grouping = {},
): Promise<StartedGroup> {
  refuseTakenNames(targets.map(({ name }) => name));
  const members: Admitted[] = [];
  let attachedBytes = 0;
  for (const { name, prompt: added = '', ...own } of targets) {
    const prompt = `${objective}\n\nYour target: ${name}\n${added}`;
    const request = { ...shared, ...own, prompt, readAuditFile: undefined };
    const admitted = await admitWork({ kind: 'call', request }, context).catch((cause) => {
      if (cause instanceof AdvisedError) cause.message = `target "${name}": ${cause.message}`;
      throw cause;
    });
    attachedBytes += admitted.attachedBytes ?? 0;
    if (attachedBytes > MAX_ATTACHED_BYTES)
      throw new UsageError(
        `the targets' attached files are over the limit of ${MAX_ATTACHED_BYTES} bytes in all`,
        'Give the files that they share with --add-dir, or split the batch.',
      );
    members.push({ ...admitted, title: maskSecrets(name) });
  }
  if (shared.sandbox === 'workspace-write' && Math.min(maxParallel(), grouping.maxParallel ?? Infinity) > 1)
    refuseSharedWorktree(targets, (cwd = shared.cwd ?? '.') => worktreeOf(realPath(cwd, context.cwd)));
  return startInGroup(members, grouping);
}

/** Adds one job to a group. Without a name, it is known by the start of its prompt. */
export async function addToGroup(
  work: Work,
  name: string | undefined,
  grouping: Grouping,
  context: Context,
): Promise<StartedGroup> {
  if (name !== undefined && !NAME.test(name))
    throw new UsageError(
      '--name is empty, too long or contains a control character',
      'Give a name on one line, of up to 100 characters.',
    );
  const admitted = await admitWork(work, context);
  return startInGroup([{ ...admitted, title: maskSecrets(name ?? admitted.title) }], grouping);
}

/** Starts jobs as members of a new group, or of the given one. A job's title is its name in the group. */
async function startInGroup(added: Admitted[], { group, maxParallel }: Grouping): Promise<StartedGroup> {
  await advance();
  const twin = group === undefined && groupRecords.list().find((other) => isActiveTwin(other, added));
  if (twin && twin.max_parallel === maxParallel) return { ...groupStatus(twin), reused: true };

  const group_id = group === undefined ? newJobId('group') : wholeId(group);
  if (!isGroupId(group_id))
    throw new UsageError(`"${group}" is not a group's id`, 'Give the id that `job start --batch` printed.');
  await startJobs(added, () => {
    const { members = [], max_parallel } = group === undefined ? {} : readGroup(group_id);
    refuseTakenNames([...members.map(({ name }) => name), ...added.map(({ title }) => title)]);
    return (ids) =>
      groupRecords.write(group_id, {
        group_id,
        members: [...members, ...ids.map((job_id, index) => ({ name: added[index]?.title ?? '', job_id }))],
        max_parallel: maxParallel ?? max_parallel,
      });
  });
  return { ...groupStatus(readGroup(group_id)), reused: false };
}

/** Says whether an active group holds the same requests. Reusing it avoids paying again for its ended jobs. */
function isActiveTwin({ members }: Group, added: Admitted[]): boolean {
  if (members.length !== added.length || members.some(({ name }, index) => name !== added[index]?.title))
    return false;
  const jobs = jobRecords.list(members.map(({ job_id }) => job_id));
  return jobs.some(isActive) && added.every((one, index) => jobs[index] && isTwin(jobs[index], one));
}

function refuseTakenNames(names: string[]): void {
  const twice = names.find((name, index) => names.indexOf(name) < index);
  if (twice !== undefined)
    throw new UsageError(`two targets are named "${twice}"`, 'Give each its own name.');
}

/** Targets run side by side, so all but one of them would be refused as a second writer. */
function refuseSharedWorktree(targets: Batch['targets'], worktreeAt: (cwd?: string) => string): void {
  const writers = new Map<string, string>();
  for (const { name, cwd } of targets) {
    const worktree = worktreeAt(cwd);
    if (writers.has(worktree))
      throw new UsageError(
        `the targets "${writers.get(worktree)}" and "${name}" would both write in ${worktree}`,
        'Give each target a cwd in a worktree of its own, or use `agy-dispatch delegate --background` for each.',
      );
    writers.set(worktree, name);
  }
}
