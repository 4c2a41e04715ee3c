import { checkReview } from '../../../workflows/review/check.ts';
import { boundedPath } from '../../../wrapper/bounds.ts';
import { requireRepository } from '../../../wrapper/repository.ts';
import { defineCommand, json } from '../../cli/command.ts';
import { paragraph, printResult } from '../../cli/output.ts';

export const command = defineCommand({
  summary: 'Exit 0 only if the change, as it is now, has passed',
  example: 'review check',
  options: {
    base: { type: 'string', describe: 'Where the change starts (default: the default branch)' },
    cwd: { type: 'string', describe: 'The repository (default: here)' },
    json,
  },
  async run({ base, cwd = '.', json }) {
    const check = await checkReview(await requireRepository(boundedPath(cwd, '--cwd')), base);
    await printResult(check, json, ({ verdict, reason, advice }) => [
      paragraph(`${verdict}: ${reason}. ${advice}`),
    ]);
    return check.exit_code;
  },
});
