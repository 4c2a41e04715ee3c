import { join } from 'node:path';
import { delegate } from '../../../workflows/delegate/delegate.ts';
import { requestToFix } from '../../../workflows/delegate/review/fix.ts';
import { review } from '../../../workflows/review/review.ts';
import { createWorld } from '../../support/world.js';
import { optOut, perform, turn, write } from './delegate-world.js';

export const VERIFY = 'for t in test/*.sh; do sh "$t" || { echo "FAIL $(head -1 "$t")"; exit 1; }; done';
export const A = { file: 'src/a.txt', summary: 'It divides by zero.' };
export const B = { file: 'src/b.txt', summary: 'The list is never sorted.' };

/** A worker's turn that writes these files. */
export const worker = (files) =>
  turn(
    Object.entries(files).map(([path, text]) => write(path, text)),
    Object.fromEntries(
      Object.keys(files).map((path) => [path, path.startsWith('src/') ? 'modified' : 'created']),
    ),
  );

const reviewer = (reply) => (Array.isArray(reply) ? { findings: reply } : reply);

/** A branch with one commit of the user's, which two families review. The worker is of the first. */
export function createFixWorld(legs = '[agy, "agy:claude-stand-in"]') {
  const world = createWorld();
  optOut(world, `review: { legs: ${legs} }\n`);
  world.initRepo({
    'src/a.txt': 'a\n',
    'src/b.txt': 'b\n',
    'test/old.sh': 'grep -q . src/a.txt src/b.txt\n',
  });
  world.git('switch', '--quiet', '--create', 'feature');
  world.write('src/a.txt', 'broken a\n');
  world.write('src/b.txt', 'broken b\n');
  world.git('commit', '--all', '--message=Mine');
  let count = 0;
  return Object.assign(world, {
    /** Each of the three takes its next turn, and then repeats its last. A reviewer's turn is a list of findings. */
    play({ work = [], google = [[]], claude = [[]] }) {
      const turns = {
        work,
        google: google.map(reviewer),
        claude: claude.map(reviewer),
        opinion: [{ findings: [] }],
      };
      const module = world.write(
        `../turns-${count++}.mjs`,
        `import { appendFileSync, statSync } from 'node:fs';
        import { reviewReply } from ${JSON.stringify(join(import.meta.dirname, '../../support/reviewer.js'))};
        export default ({ prompt }) => {
          const who = /^Give a second opinion/m.test(prompt) ? 'opinion' : (/^family: (\\w+)/m.exec(prompt)?.[1] ?? 'work');
          const counter = ${JSON.stringify(join(world.project, `../count-${count}-`))} + who;
          appendFileSync(counter, '.');
          const own = ${JSON.stringify(turns)}[who];
          const { findings, ...turn } = own[Math.min(statSync(counter).size, own.length) - 1];
          return findings ? { structured: reviewReply(prompt, { findings }) } : turn;
        };`,
      );
      world.script({ turns: [{ module }] });
    },
    /** The prompts that the reviewers of one family were sent, or else the worker's. */
    prompts: (family) =>
      world
        .calls()
        .map(({ prompt }) => prompt)
        .filter(
          (prompt) =>
            !/^Give a second opinion/m.test(prompt) && /^family: (\w+)/m.exec(prompt)?.[1] === family,
        ),
    review: (request = {}) => perform(world, (context) => review(request, context)),
    fix: (request) =>
      perform(world, async (context) =>
        delegate(await requestToFix({ verify: [VERIFY], ...request }, context), context),
      ),
  });
}
