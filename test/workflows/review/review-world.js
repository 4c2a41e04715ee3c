import { explain } from '../../../base/errors.ts';
import { requireRepository } from '../../../base/git/repository.ts';
import { parseValues, tokenize } from '../../../bin/cli/parse.ts';
import { checkCommand, reviewCommand } from '../../../bin/commands/review.ts';
import { checkReview } from '../../../workflows/review/check/check.ts';
import { previewReview, review } from '../../../workflows/review/review.ts';
import { waive } from '../../../workflows/review/waive.ts';
import { errorReport } from '../../../wrapper/call/report.ts';
import { createContext, withItsWarnings } from '../../support/context.js';
import { reviewerTurn } from '../../support/reviewer.js';
import { createWorld } from '../../support/world.js';

export const TWO_LEGS = ['--legs', 'agy,agy:claude-stand-in'];
export const QUOTA = { error: 'Individual quota reached. Resets in 3h0m0s.' };
export const APP = Array.from(
  { length: 30 },
  (_, line) => `export const value${line} = compute(${line});\n`,
).join('');

/** A repository with one uncommitted file. `legs` scripts each family: reviewer options, a list of them, or an error. */
export function createReviewWorld(legs = {}) {
  const world = createWorld();
  world.initRepo({ 'README.md': 'A project.\n' });
  world.write('app.js', APP);
  function scriptLegs({ google = {}, claude = {} }) {
    const turns = Object.entries({ google, claude }).flatMap(([family, replies]) =>
      [replies].flat().map((reply) => ({
        when: `\nfamily: ${family}`,
        ...(reply.error ? reply : reviewerTurn(world, reply)),
      })),
    );
    world.script({ turns });
  }
  scriptLegs(legs);
  return Object.assign(world, {
    scriptLegs,
    /** What `review ARGS --json` prints. It runs in this process, and `world.run` is there for the real CLI. */
    review: (...args) => inProcess(world, (context) => reviewOrCheck(args, context)),
    waive: (id, reason = 'It is false.') =>
      inProcess(world, async ({ cwd }) => waive(await requireRepository(cwd), id, reason, cwd)),
  });
}

async function reviewOrCheck(args, context) {
  const parse = (command, words) => parseValues(tokenize(words, command), command, 'review', []);
  if (args[0] === 'check')
    return checkReview(await requireRepository(context.cwd), parse(checkCommand, args.slice(1)));
  const request = parse(reviewCommand, args);
  return request.dryRun ? (await previewReview(request, context)).estimate : review(request, context);
}

async function inProcess(world, operation) {
  const context = await createContext(world);
  const result = await withItsWarnings(() =>
    operation(context).catch((thrown) => {
      const error = explain(thrown);
      if (error.kind === 'bug') throw thrown;
      return errorReport(error);
    }),
  );
  return JSON.parse(JSON.stringify(result));
}
