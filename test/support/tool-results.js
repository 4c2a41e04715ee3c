import { existsSync, readFileSync } from 'node:fs';

/** What each of the stand-in's tools gave the model: its `tool` and `target`, with a `result` or an `error`. */
export function toolResults(world) {
  const path = `${world.env.STAND_IN_SCRIPT}.results`;
  return existsSync(path) ? readFileSync(path, 'utf8').trim().split('\n').map(JSON.parse) : [];
}
