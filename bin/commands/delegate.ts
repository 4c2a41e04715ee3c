import { UsageError } from '../../base/errors.ts';
import { suggest } from '../../base/names.ts';
import { type Context, withConfig } from '../../workflows/context.ts';
import { diffTask } from '../../workflows/delegate/diff.ts';
import { land } from '../../workflows/delegate/land/land.ts';
import {
  continueTaskOptions,
  type DelegateRequest,
  delegateOptions,
  landOptions,
  taskId,
} from '../../workflows/delegate/options.ts';
import type { Delegation } from '../../workflows/delegate/result.ts';
import { discard, latestTaskId, listDelegations } from '../../workflows/delegate/task/list.ts';
import { wholeTaskId } from '../../workflows/delegate/task/records.ts';
import { delegateOperation } from '../../workflows/jobs/operations/delegate.ts';
import { background } from '../../workflows/jobs/options.ts';
import { perform } from '../cli/background.ts';
import { promptFlags, readPrompt, refuseFileName } from '../cli/call-input.ts';
import { defineCommand } from '../cli/command.ts';
import { paragraph, write } from '../cli/output.ts';
import { interruptible } from '../cli/signals.ts';
import { renderDelegation, renderLanding, renderListed } from '../render/delegation.ts';

const screens = () => import('../render/delegation-screen.ts');
const SUBCOMMANDS = ['continue', 'diff', 'land', 'list', 'discard'].map((word) => `delegate ${word}`);
const text = { type: 'string', describe: 'The task for the agent, instead of --prompt' } as const;
const latestId = {
  type: 'string',
  describe: `${taskId.describe} (default: this repository's latest)`,
} as const;
const chooseTask = (id: string | undefined, cwd?: string) =>
  id === undefined ? latestTaskId(cwd) : wholeTaskId(id);

export const delegateCommand = defineCommand({
  summary: 'Have an agent make a change on a new branch, and check it',
  example: 'delegate --only "src/**" --verify "npm test" "Fix the parser"',
  positionals: { text },
  options: { ...delegateOptions, ...promptFlags, background },
  errorKeys: delegateOperation.errorKeys,
  async run({ background, json, promptFile, text, ...values }, caller) {
    if (text !== undefined && /^[\w-]*$/.test(text))
      throw new UsageError(
        `there is no command "delegate ${text}"`,
        `${suggest(`delegate ${text}`, SUBCOMMANDS)}A request needs more than one word, in quotes.`,
      );
    const context = await withConfig(caller);
    refuseFileName(text, context);
    const prompt = await readPrompt({ ...values, promptFile, text }, context);
    return run({ ...values, prompt }, context, { background, json });
  },
  render: renderDelegation,
  screen: async (result) => (await screens()).showDelegation(result),
});

export const continueCommand = defineCommand({
  summary: "Answer a task's question, give feedback, or resume it",
  example: 'delegate continue task-1a2b3c4d "Use the second option"',
  positionals: { id: latestId, text: { ...text, describe: continueTaskOptions.prompt.describe } },
  options: { ...continueTaskOptions, promptFile: promptFlags.promptFile, background },
  errorKeys: delegateOperation.errorKeys,
  async run({ id: first, background, json, promptFile, text: second, ...values }, caller) {
    // No id has a space in it. A single word is always read as an id, so that a mistyped one is never sent to a worker.
    const [id, text] = second === undefined && /\s/.test(first ?? '') ? [undefined, first] : [first, second];
    const context = await withConfig(caller);
    const hasText = [text, promptFile, values.prompt].some((source) => source !== undefined);
    const prompt = hasText ? await readPrompt({ ...values, promptFile, text }, context) : '';
    return run({ ...values, prompt, resume: chooseTask(id, context.cwd) }, context, { background, json });
  },
  render: renderDelegation,
  screen: async (result) => (await screens()).showDelegation(result),
});

function run(
  request: DelegateRequest,
  context: Context,
  how: { background?: boolean; json?: boolean },
): Promise<Delegation | number> {
  return perform(delegateOperation, { kind: 'delegate', request }, context, how);
}

export const listCommand = defineCommand({
  summary: 'List delegated tasks, with their branches and worktrees',
  example: 'delegate list',
  run: listDelegations,
  render: (tasks) => [tasks.map(renderListed).join('\n\n') || 'Nothing has been delegated.'],
  screen: async (result) => (await screens()).showTasks(result),
});

export const discardCommand = defineCommand({
  summary: "Remove a task's worktree, and its branch unless you changed it",
  example: 'delegate discard task-1a2b3c4d',
  positionals: { id: taskId },
  run: ({ id }) => discard(wholeTaskId(id)),
  render({ delegation_id, branch, branch_commit, branch_removed }) {
    const fate = branch_removed
      ? `Its branch is deleted; \`git branch ${branch} ${branch_commit}\` brings it back.`
      : `The branch ${branch} was left as it is.`;
    return [paragraph(`Discarded ${delegation_id}.${branch ? ` ${fate}` : ''}`)];
  },
});

export const diffCommand = defineCommand({
  summary: "Print a task's change as a patch",
  example: 'delegate diff task-1a2b3c4d',
  positionals: { id: latestId },
  async run({ id, json }, { cwd }) {
    const { patch, ...rest } = await diffTask(chooseTask(id, cwd));
    if (json) return { ...rest, patch: String(patch) };
    await write(patch);
    return 0;
  },
});

export const landCommand = defineCommand({
  summary: 'Land a task as one commit or as edits, if your checks pass',
  example: 'delegate land task-1a2b3c4d',
  positionals: { id: latestId },
  options: landOptions,
  errorKeys: delegateOperation.errorKeys,
  async run({ id, json, ...request }, caller) {
    const context = await withConfig(caller);
    return interruptible((signal) => land(chooseTask(id, context.cwd), request, { ...context, signal }));
  },
  render: renderLanding,
  screen: async (result) => (await screens()).showLanding(result),
});
