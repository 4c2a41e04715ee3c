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
    review: async (...args) => (await world.run(['review', ...args, '--json'])).json,
  });
}
