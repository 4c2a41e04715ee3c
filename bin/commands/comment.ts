import { comment } from '../../workflows/review/github/comment.ts';
import { commentOptions } from '../../workflows/review/github/options.ts';
import { defineCommand } from '../cli/command.ts';
import { paragraph } from '../cli/output.ts';
import { renderMarkdown } from '../render/review-markdown.ts';

/** Without this limit, one long finding could push all the others out of the comment. */
const MAX_QUOTE_LENGTH = 2000;

export const command = defineCommand({
  summary: 'Post the latest review of a pull request as a GitHub comment',
  example: 'comment --pr 12 --dry-run',
  options: commentOptions,
  run: (request) => comment(request, (review) => renderMarkdown(review, MAX_QUOTE_LENGTH)),
  render: ({ pr, action, dry_run, url, body }) =>
    dry_run
      ? [`This comment would be ${action} on pull request ${pr}:`, '', body]
      : [paragraph(`The comment on pull request ${pr} was ${action}: ${url}`)],
});
