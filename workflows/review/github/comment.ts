import { boundedPath, refuseIfHardened } from '../../../base/config/bounds.ts';
import { messageOf, UsageError } from '../../../base/errors.ts';
import { type Repository, requireRepository } from '../../../base/git/repository.ts';
import { asText, parseObject } from '../../../base/json.ts';
import type { CommentRequest } from '../options.ts';
import { latestReceipt } from '../receipts.ts';
import type { Review } from '../result.ts';
import { ghApi, readPullRequest } from './pull-request.ts';

const MARKER = '<!-- agy-dispatch review -->';
/** GitHub takes 65,536 characters. The rest is room for the marker and the note. */
const MAX_BYTES = 65_000;
const CUT_NOTE = 'The rest does not fit in a comment. `agy-dispatch review show` prints all of it.';
const ACTIONS_LOGIN = 'github-actions[bot]';

export interface Comment extends Pick<Review, 'verdict' | 'review_id'> {
  pr: number;
  head: string;
  /** With `dry_run`, this is what would have been done. */
  action: 'created' | 'updated';
  dry_run: boolean;
  url: string | null;
  body: string;
}

/** Keeps one comment on a pull request, with its latest review. Each line that `render` gives must be whole Markdown. */
export async function comment(
  { pr, cwd = '.', dryRun = false }: CommentRequest,
  render: (review: Review) => string[],
): Promise<Comment> {
  refuseIfHardened('comment');
  const repository = await requireRepository(boundedPath(cwd, '--cwd'));
  const pull = await readPullRequest(repository, pr);
  const { sha: head } = pull.head;
  const receipt = latestReceipt(repository, `pr/${pr}`);
  if (receipt?.head !== head)
    throw new UsageError(
      receipt
        ? `pull request ${pr} has changed since its latest review, so nothing was posted`
        : `there is no review of pull request ${pr}`,
      `Run \`agy-dispatch review --pr ${pr}\` first.`,
    );

  const { verdict, review_id } = receipt.review;
  const body = bodyOf(render(receipt.review));
  const issues = `repos/${pull.base.repo.full_name}/issues`;
  const id = await findOwnComment(repository, `${issues}/${pr}/comments`);
  const request = id
    ? [`${issues}/comments/${id}`, '--method', 'PATCH']
    : [`${issues}/${pr}/comments`, '--method', 'POST'];
  const url = dryRun ? null : asText(parseObject(await ghApi(repository, request, { body }))?.html_url);
  return { pr, head, verdict, review_id, action: id ? 'updated' : 'created', dry_run: dryRun, url, body };
}

/** Only whole lines are kept, since a cut inside a code span would let its text act as Markdown. */
function bodyOf(report: string[]): string {
  const lines = report.map((line) => line.replaceAll('<!--', '<! --'));
  let bytes = 0;
  const kept = lines.filter((line) => {
    bytes += Buffer.byteLength(line) + 1;
    return bytes <= MAX_BYTES;
  });
  return [MARKER, '', ...kept, ...(kept.length < lines.length ? ['', CUT_NOTE] : [])].join('\n');
}

/** Anybody can write the marker, so it counts only at the start of one of the user's own comments. */
async function findOwnComment(repository: Repository, path: string): Promise<string | undefined> {
  const login = await signedInAs(repository);
  const filter = `.[] | select(.user.login == ${JSON.stringify(login)} and (.body // "" | startswith("${MARKER}"))) | .id`;
  const ids = await ghApi(repository, [`${path}?per_page=100`, '--paginate', '--jq', filter]);
  return /^\d+$/m.exec(ids)?.[0];
}

async function signedInAs(repository: Repository): Promise<string> {
  try {
    return asText(parseObject(await ghApi(repository, ['user']))?.login);
  } catch (error) {
    // The token of GitHub Actions belongs to no user, and GitHub refuses it in these words.
    if (messageOf(error).includes('not accessible by integration')) return ACTIONS_LOGIN;
    throw error;
  }
}
