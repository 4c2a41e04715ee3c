import { join } from 'node:path';
import { createReviewWorld } from '../review-world.js';

export const MARKER = '<!-- agy-dispatch review -->';

/** A fork's clone that lacks the commits of pull request 7, whose target has moved on. `pull` is GitHub's description of it. */
export function createPullRequestWorld(legs) {
  const world = createReviewWorld(legs);
  const hub = join(world.root, 'hub');
  const inHub = (...args) => world.git('-C', hub, ...args).trim();
  const commit = (name) => {
    world.write(join(hub, name), `export const name = '${name}';\n`);
    inHub('add', '--all');
    inHub('commit', '-m', `Add ${name}`);
    return inHub('rev-parse', 'HEAD');
  };
  world.git('clone', '.', hub);
  const mergeBase = commit('shared.js');
  const target = commit('later.js');
  inHub('switch', '--detach', mergeBase);
  const head = commit('feature.js');
  inHub('update-ref', 'refs/pull/7/head', head);
  inHub('tag', 'v1');

  const address = 'git@github.localhost:acme/app.git';
  world.git('remote', 'add', 'origin', 'git@github.localhost:me/app.git');
  world.git('remote', 'add', 'upstream', address);
  world.git('config', `url.${hub}.insteadOf`, address);
  const repo = { full_name: 'acme/app', clone_url: 'http://github.localhost/acme/app.git' };
  const pull = { head: { sha: head }, base: { sha: target, ref: 'main', repo } };
  return Object.assign(world, { pull, mergeBase });
}
