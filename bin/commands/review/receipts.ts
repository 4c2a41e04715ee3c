import { boundedPath } from '../../../base/config/bounds.ts';
import { UsageError } from '../../../base/errors.ts';
import { requireRepository } from '../../../base/git/repository.ts';
import { readText } from '../../../base/input.ts';
import { checkReview } from '../../../workflows/review/check/check.ts';
import { reviewOptions } from '../../../workflows/review/options.ts';
import { waive } from '../../../workflows/review/waive.ts';
import { defineCommand } from '../../cli/command.ts';
import { paragraph } from '../../cli/output.ts';

const MAX_PUSH_BYTES = 16 << 20;

export const checkCommand = defineCommand({
  summary: 'Exit 0 only if the change, as it is now, has passed review',
  example: 'review check',
  positionals: {
    remote: { type: 'list', describe: "With --pushed, the remote's name and address, as Git gives them" },
  },
  options: {
    base: {
      type: 'string',
      describe: 'The branch or commit that the change starts from (default: the default branch)',
    },
    staged: { type: 'boolean', describe: 'Check exactly what is staged, for a pre-commit hook' },
    pushed: { type: 'boolean', describe: 'Check the commits that Git names on stdin, for a pre-push hook' },
    cwd: reviewOptions.cwd,
  },
  async run({ base, staged, pushed, remote: given, cwd }, _caller) {
    const remote = given?.[0];
    if (remote !== undefined && !pushed)
      throw new UsageError(
        `unexpected argument "${remote}"`,
        'Only --pushed takes a remote. A base goes after --base.',
      );
    if (pushed && process.stdin.isTTY)
      throw new UsageError(
        '--pushed reads what Git gives a pre-push hook',
        'Run `agy-dispatch hook install pre-push`.',
      );
    const repository = await requireRepository(boundedPath(cwd ?? '.', '--cwd'));
    const push = pushed
      ? { remote, input: await readText({ label: 'the push', maxBytes: MAX_PUSH_BYTES }) }
      : undefined;
    return checkReview(repository, { base, staged, push, cwd });
  },
  render: ({ verdict, reason, advice }) => [paragraph(`${verdict}: ${reason}. ${advice}`)],
});

export const waiveCommand = defineCommand({
  summary: "Overrule a review's wrong finding, and record why",
  example: 'waive f-1a2b3c4d --reason "The caller holds the lock"',
  positionals: {
    finding: { type: 'string', required: true, describe: "The finding's id, from the latest review" },
  },
  options: {
    reason: { type: 'string', required: true, describe: 'Why the finding is wrong' },
    cwd: reviewOptions.cwd,
  },
  async run({ finding, reason, cwd = '.' }) {
    const repository = await requireRepository(boundedPath(cwd, '--cwd'));
    return { ...(await waive(repository, finding, reason)), exit_code: 0 };
  },
  render: ({ verdict, reason }, { finding }) => [
    paragraph(`Waived ${finding}. The review's verdict is now ${verdict}: ${reason}.`),
  ],
});
