import { discard } from '../../../workflows/delegate/records.ts';
import { defineCommand, json } from '../../cli/command.ts';
import { paragraph, printResult } from '../../cli/output.ts';

export const command = defineCommand({
  summary: "Remove a task's worktree and its unchanged branch",
  example: 'delegate discard task-1a2b3c4d',
  positionals: { id: { type: 'string', required: true, describe: 'An id from `delegate list`' } },
  options: { json },
  async run({ id, json }) {
    await printResult(await discard(id), json, ({ branch, commit, branch_removed }) => {
      const fate = branch_removed
        ? `Its branch is deleted; \`git branch ${branch} ${commit}\` brings it back.`
        : `The branch ${branch} was left as it is.`;
      return [paragraph(`Discarded ${id}.${branch ? ` ${fate}` : ''}`)];
    });
    return 0;
  },
});
