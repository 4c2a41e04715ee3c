import { waive } from '../../workflows/review/waive.ts';
import { boundedPath } from '../../wrapper/bounds.ts';
import { requireRepository } from '../../wrapper/repository.ts';
import { defineCommand, json } from '../cli/command.ts';
import { paragraph, printResult } from '../cli/output.ts';

export const command = defineCommand({
  summary: 'Overrule a false finding, on the record',
  example: 'waive f-1a2b3c4d --reason "The caller holds the lock"',
  positionals: { finding: { type: 'string', required: true, describe: 'An id from the latest review' } },
  options: {
    reason: { type: 'string', required: true, describe: 'Why it is false' },
    cwd: { type: 'string', describe: 'The repository (default: here)' },
    json,
  },
  async run({ finding, reason, cwd = '.', json }) {
    const review = await waive(await requireRepository(boundedPath(cwd, '--cwd')), finding, reason);
    await printResult({ ...review, exit_code: 0 }, json, () => [
      paragraph(`Waived ${finding}. The review now reads ${review.verdict}: ${review.reason}.`),
    ]);
    return 0;
  },
});
