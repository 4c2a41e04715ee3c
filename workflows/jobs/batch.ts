import * as z from 'zod/mini';
import { sendablePath } from '../../base/config/bounds.ts';
import { AdvisedError, UsageError } from '../../base/errors.ts';
import { nameOf, readText } from '../../base/input.ts';
import { inputSchema } from '../../base/option-schemas.ts';
import { portable } from '../../base/options.ts';
import { realPath } from '../../base/os/paths.ts';
import { maskSecrets } from '../../base/secrets/find.ts';
import { worktreeOf } from '../../base/store/custody.ts';
import { parseYaml } from '../../base/yaml.ts';
import { sizeOf } from '../call/attachments.ts';
import { type CallTask, callOptions } from '../call/options.ts';
import type { Context } from '../context.ts';
import { type Grouping, refuseTakenNames, type StartedGroup, startInGroup } from './groups.ts';
import type { Task } from './kinds/index.ts';
import { type Admitted, admitTask } from './start.ts';
import { maxParallel } from './submit.ts';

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
        typeof rest === 'string' ? { name, prompt: rest } : { name, ...rest },
      );

export const batchSchema = z.strictObject({
  objective: z.string().check(z.trim(), z.minLength(1)),
  targets: z.pipe(z.transform(toList), z.array(target).check(z.minLength(1), z.maxLength(MAX_TARGETS))),
});

export type Batch = z.infer<typeof batchSchema>;

export async function readBatch(file: string, context: Context): Promise<Batch> {
  const input = { path: sendablePath(file, '--batch', context.config), label: '--batch', maxBytes: 1 << 20 };
  const advice = 'A batch has an objective, and targets that each have a name.';
  return parseYaml(await readText(input), nameOf(input), batchSchema, advice);
}

/** Starts one job for each target, with `shared` as their other flags. If any target is bad, none starts. */
export async function startBatch(
  { objective, targets }: Batch,
  shared: Omit<CallTask, 'prompt'>,
  context: Context,
  grouping: Grouping = {},
): Promise<StartedGroup> {
  refuseTakenNames(targets.map(({ name }) => name));
  const admitted: Admitted[] = [];
  let attachedBytes = 0;
  for (const { name, prompt = '', ...own } of targets) {
    const request = {
      ...shared,
      ...own,
      readAuditFile: undefined,
      prompt: `${objective}\n\nYour target: ${name}\n${prompt}`,
    };
    const task = await admitTask({ kind: 'call', request }, context).catch((cause) => {
      if (cause instanceof AdvisedError) cause.message = `target "${name}": ${cause.message}`;
      throw cause;
    });
    if (task.turn.task.kind === 'call') attachedBytes += sizeOf(task.turn.task.request.copies);
    if (attachedBytes > MAX_ATTACHED_BYTES)
      throw new UsageError(
        `the targets' attached files are over the limit of ${MAX_ATTACHED_BYTES} bytes in all`,
        'Give the files that they share with --add-dir, or split the batch.',
      );
    admitted.push({ ...task, title: maskSecrets(name) });
  }
  if (shared.sandbox === 'workspace-write' && Math.min(maxParallel(), grouping.maxParallel ?? Infinity) > 1)
    refuseSharedWorktree(targets, shared.cwd);

  return startInGroup(admitted, grouping);
}

/** Adds one task to a group. Without a name, it is known by the start of its prompt. */
export async function addToGroup(
  task: Task,
  name: string | undefined,
  grouping: Grouping,
  context: Context,
): Promise<StartedGroup> {
  if (name !== undefined && !NAME.test(name))
    throw new UsageError(
      '--name is empty, too long or contains a control character',
      'Give a name on one line, of up to 100 characters.',
    );
  const admitted = await admitTask(task, context);
  return startInGroup([{ ...admitted, title: maskSecrets(name ?? admitted.title) }], grouping);
}

/** Targets run side by side, so all but one of them would be refused as a second writer. */
function refuseSharedWorktree(targets: { name: string; cwd?: string }[], sharedCwd = '.'): void {
  const writers = new Map<string, string>();
  for (const { name, cwd = sharedCwd } of targets) {
    const worktree = worktreeOf(realPath(cwd));
    if (writers.has(worktree))
      throw new UsageError(
        `the targets "${writers.get(worktree)}" and "${name}" would both write in ${worktree}`,
        'Give each target a cwd in a worktree of its own, or use `agy-dispatch delegate --background` for each.',
      );
    writers.set(worktree, name);
  }
}
