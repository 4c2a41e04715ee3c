import { importRules } from '../../../workflows/repair/import.ts';
import { boundedPath } from '../../../wrapper/bounds.ts';
import { defineCommand, json } from '../../cli/command.ts';
import { paragraph, printResult } from '../../cli/output.ts';

export const command = defineCommand({
  summary: "Take over triad-dispatch's learned patterns",
  example: 'rules import ~/.config/triad-dispatch/classifier-patches.json',
  positionals: { file: { type: 'string', required: true, describe: 'A classifier-patches.json' } },
  options: { json },
  async run({ file, json }) {
    await printResult(await importRules(boundedPath(file, 'the file')), json, ({ imported, skipped }) => [
      ...imported.map(({ entry, rule_id }) => paragraph(`${entry} as ${rule_id}`, 'imported  ')),
      ...skipped.map(({ entry, reason }) => paragraph(`${entry}: ${reason}`, 'skipped   ')),
      `${imported.length} imported, ${skipped.length} skipped.`,
    ]);
    return 0;
  },
});
