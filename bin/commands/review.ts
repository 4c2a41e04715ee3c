import { boundedPath } from '../../base/config/bounds.ts';
import { UsageError } from '../../base/errors.ts';
import { requireRepository } from '../../base/git/repository.ts';
import { readText } from '../../base/input.ts';
import { suggest } from '../../base/names.ts';
import { plural } from '../../base/text.ts';
import { withConfig } from '../../workflows/context.ts';
import { reviewOperation } from '../../workflows/jobs/operations/review.ts';
import { background } from '../../workflows/jobs/options.ts';
import { checkReview } from '../../workflows/review/check/check.ts';
import { comment } from '../../workflows/review/github/comment.ts';
import { commentOptions, reviewOptions } from '../../workflows/review/options.ts';
import { latestReview } from '../../workflows/review/receipts.ts';
import type { Estimate, Review } from '../../workflows/review/result.ts';
import { previewReview } from '../../workflows/review/review.ts';
import { waive } from '../../workflows/review/waive.ts';
import { perform } from '../cli/background.ts';
import { defineCommand } from '../cli/command.ts';
import { isPersonLooking, log, paragraph, printResult } from '../cli/output.ts';
import { renderEstimate, renderReview } from '../render/review.ts';
import { renderMarkdown } from '../render/review-markdown.ts';
import { leftOut } from '../render/review-words.ts';

const MAX_PUSH_BYTES = 16 << 20;
/** Without this limit, one long finding could push all the others out of the comment. */
const MAX_QUOTE_LENGTH = 2000;

const screens = () => import('../render/review-screen.ts');
const { commit, ...flags } = reviewOperation.options;

export const reviewCommand = defineCommand({
  summary: 'Have models from different vendors review your change',
  example: 'review --base main --focus "error handling"',
  positionals: { commit },
  options: { ...flags, background },
  errorKeys: reviewOperation.errorKeys,
  async run({ background, json, ...request }, caller): Promise<Review | Estimate | number> {
    refuseSlip(request.commit);
    const context = await withConfig(caller);
    if (request.dryRun) return (await previewReview(request, context)).estimate;
    const listening = { ...context, onEstimate: announce };
    return perform(reviewOperation, { kind: 'review', request }, listening, { background, json });
  },
  render: (result, { format }) =>
    'dry_run' in result ? renderEstimate(result) : renderReview(result, format),
  async screen(result, request) {
    const { showEstimate, showReview } = await screens();
    return 'dry_run' in result ? showEstimate(result, request) : showReview(result, request);
  },
});

export const showCommand = defineCommand({
  summary: 'Print the latest review again',
  example: 'review show --format markdown',
  options: { format: reviewOptions.format, cwd: reviewOptions.cwd },
  async run({ format, cwd, json }) {
    const review = await latestReview(await repositoryIn(cwd));
    await printResult(
      review,
      json,
      () => renderReview(review, format),
      async () => (await screens()).showReview(review, { format, cwd }, true),
    );
    return 0;
  },
});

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
  async run({ base, staged, pushed, remote: given, cwd }) {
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
    const repository = await repositoryIn(cwd);
    const push = pushed
      ? { remote, input: await readText({ label: 'the push', maxBytes: MAX_PUSH_BYTES }) }
      : undefined;
    return checkReview(repository, { base, staged, push, cwd });
  },
  render: ({ verdict, reason, advice }) => [paragraph(`${verdict}: ${reason}. ${advice}`)],
  screen: async (result) => (await screens()).showCheck(result),
});

export const waiveCommand = defineCommand({
  summary: "Overrule a review's wrong finding, or accept an unseen file",
  example: 'waive f-1a2b3c4d --reason "The caller holds the lock"',
  positionals: {
    finding: {
      type: 'string',
      required: true,
      describe: "The finding's id, or the path of an unseen file, from the latest review",
    },
  },
  options: {
    reason: { type: 'string', required: true, describe: 'Why the finding is wrong, or the file is safe' },
    cwd: reviewOptions.cwd,
  },
  async run({ finding, reason, cwd }) {
    const repository = await repositoryIn(cwd);
    return { ...(await waive(repository, finding, reason, cwd ?? '.')), exit_code: 0 };
  },
  render: ({ verdict, reason }, { finding }) => [
    paragraph(`Waived ${finding}. The review's verdict is now ${verdict}: ${reason}.`),
  ],
  screen: async (review, { finding, cwd }) => (await screens()).showWaiver(review, finding, cwd),
});

export const commentCommand = defineCommand({
  summary: 'Post the latest review of a pull request as a GitHub comment',
  example: 'comment --pr 12 --dry-run',
  options: commentOptions,
  run: (request) => comment(request, (review) => renderMarkdown(review, MAX_QUOTE_LENGTH)),
  render: ({ pr, action, dry_run, url, body }) =>
    dry_run
      ? [`This comment would be ${action} on pull request ${pr}:`, '', body]
      : [paragraph(`The comment on pull request ${pr} was ${action}: ${url}`)],
});

/** A slip must not become a paid review. Whoever types `review main` would take a pass on its last commit for their own. */
function refuseSlip(name = ''): void {
  const meant = suggest(`review ${name}`, ['review check', 'review show']);
  if (meant && name.length > 3)
    throw new UsageError(
      `there is no command "review ${name}"`,
      `${meant}If that is a commit, write ${name}~0.`,
    );
  if (!/^(?:(?:origin|upstream)\/)?(?:main|master|trunk|develop)$/.test(name)) return;
  throw new UsageError(
    `"${name}" could mean a base or a commit`,
    `Run \`agy-dispatch review --base ${name}\` for your change, or \`agy-dispatch review ${name}~0\` for that branch's last commit.`,
  );
}

const repositoryIn = (cwd = '.') => requireRepository(boundedPath(cwd, '--cwd'));

/** A person sees a line for each reviewer instead, and then the screen. */
function announce({ range, files, left_out, bytes, legs, calls }: Estimate): void {
  if (isPersonLooking(process.stderr)) return;
  log(
    `reviewing ${range}: ${plural(files.length, 'file')}, ${plural(bytes, 'byte')}, ${plural(calls, 'call')} to ${legs.map(({ name }) => name).join(', ')}`,
  );
  if (left_out.length > 0) log(`left out: ${leftOut(left_out)}`);
}
