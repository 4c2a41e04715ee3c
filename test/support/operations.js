import { expect } from 'vitest';
import { envelope } from './envelope.js';
import { createJobWorld } from './jobs.js';
import { reviewerTurn } from './reviewer.js';

export const ASK = ['ask', '--prompt', 'Hello'];
export const REVIEW = ['review', '--legs', 'agy'];
export const DELEGATE = ['delegate', '--prompt', 'Fix a.txt'];

/** A repository with one uncommitted file, in which a call, a review and a delegation all succeed. */
export function createOperationWorld(env = {}, create = createJobWorld) {
  const world = create([], env);
  const structured = envelope({ 'src/a.txt': 'modified' });
  world.script({
    turns: [
      { when: 'HOLD', steps: [{ awaitFile: `${world.root}/gate` }, { say: 'Released.' }] },
      { when: '\nfamily: ', ...reviewerTurn(world) },
      { when: 'Fix a.txt', steps: [{ write: 'src/a.txt', content: 'fixed\n' }], structured },
    ],
  });
  world.initRepo({ 'src/a.txt': 'broken\n' });
  world.write('app.js', 'export const submitted = 1;\n');
  // A world has no sandbox.
  const configure = (text) =>
    world.write(`${world.home}/.config/agy-dispatch/config.yaml`, `delegate: { confine: false }\n${text}`);
  configure('');
  return Object.assign(world, {
    configure,
    async submit(args, options) {
      const { code, json, stderr } = await world.run([...args, '--background', '--json'], options);
      expect(code, stderr).toBe(0);
      return json;
    },
  });
}
