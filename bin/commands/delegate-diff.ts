import { diffTask } from '../../workflows/delegate/diff.ts';
import { taskId } from '../../workflows/delegate/options.ts';
import { latestTaskId, wholeTaskId } from '../../workflows/delegate/task/records.ts';
import { defineCommand } from '../cli/command.ts';
import { write } from '../cli/output.ts';

export const command = defineCommand({
  summary: "Print a task's change as a patch",
  example: 'delegate diff task-1a2b3c4d',
  positionals: { id: { type: 'string', describe: `${taskId.describe} (default: this repository's latest)` } },
  async run({ id, json }) {
    const { patch, ...rest } = await diffTask(id === undefined ? latestTaskId() : wholeTaskId(id));
    if (json) return { ...rest, patch: String(patch) };
    await write(patch);
    return 0;
  },
});
