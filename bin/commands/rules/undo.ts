import { undoRule } from '../../../workflows/repair/undo.ts';
import { defineCommand, json } from '../../cli/command.ts';
import { printResult } from '../../cli/output.ts';

export const command = defineCommand({
  summary: 'Remove a learned rule',
  example: 'rules undo rule-1a2b3c4d',
  positionals: { id: { type: 'string', required: true, describe: 'A rule_id from `rules list`' } },
  options: { json },
  async run({ id, json }) {
    await printResult(await undoRule(id), json, ({ rule_id, classification }) => [
      `Removed ${rule_id}, a ${classification} rule.`,
    ]);
    return 0;
  },
});
