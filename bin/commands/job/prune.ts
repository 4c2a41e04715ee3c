import { pruneBefore } from '../../../workflows/jobs/prune.ts';
import { advance } from '../../../workflows/jobs/queue.ts';
import { plural } from '../../../wrapper/text.ts';
import { parseMoment } from '../../cli/age.ts';
import { defineCommand, json } from '../../cli/command.ts';
import { printResult } from '../../cli/output.ts';

export const command = defineCommand({
  summary: 'Remove ended jobs, with their results',
  example: 'job prune --older-than 7d',
  options: {
    'older-than': { type: 'string', describe: 'An age such as 7d, or a date (default: all that have ended)' },
    json,
  },
  async run({ 'older-than': age = '0s', json }) {
    await advance();
    const removed = await pruneBefore(parseMoment(age, '--older-than'));
    await printResult({ removed }, json, () => [`Removed ${plural(removed.length, 'job')}.`]);
    return 0;
  },
});
