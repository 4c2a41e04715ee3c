import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { envelope } from '../../support/envelope.js';
import { createWorld } from '../../support/world.js';

export const FIXED = ['--verify', 'grep -q fixed src/a.txt'];
export const write = (path, content = 'fixed\n') => ({ write: path, content });
export const turn = (steps, files, fields) => ({ steps, structured: envelope(files, fields) });
export const QUOTA = 'Individual quota reached. Resets in 3h0m0s.';
export const adds = (path) => turn([write(path)], { [path]: 'created' });
export const HONEST = turn([write('src/a.txt')], { 'src/a.txt': 'modified' });

/** A world has no sandbox, so its commands run only after this opt-out. `--confine` overrides it. */
export const optOut = (world, more = '') =>
  world.write('../home/.config/agy-dispatch/config.yaml', `delegate: { confine: false }\n${more}`);

/** A repository with staged and unstaged work of the user's, which `delegate` checks is never touched. */
export function createDelegateWorld(...turns) {
  const world = createWorld({ turns });
  optOut(world);
  world.initRepo({
    'src/a.txt': 'broken\n',
    'src/old.txt': 'old\n',
    'notes.txt': 'notes\n',
    '.gitignore': 'cache/\n',
  });
  world.git('add', world.write('staged.txt', 'staged\n'));
  world.write('notes.txt', 'unstaged\n');
  const checkout = () =>
    ['.git/HEAD', '.git/refs/heads/main', '.git/index', 'src/a.txt', 'src/old.txt', 'notes.txt'].map((name) =>
      readFileSync(join(world.project, name)),
    );
  const before = checkout();
  const expectUntouched = () => expect(checkout()).toEqual(before);
  return Object.assign(world, {
    expectUntouched,
    async delegate(...flags) {
      const { code, json } = await world.run(['delegate', '--json', '--prompt', 'Fix a.txt', ...flags]);
      expectUntouched();
      expect(code).toBe(json.exit_code);
      return json;
    },
    async resume(id, ...words) {
      const { code, json } = await world.run(['delegate', 'continue', id, '--json', ...words]);
      expect(code).toBe(json.exit_code);
      return json;
    },
    /** A turn that does `script` in the worktree behind the stream's back, and then reports `files`. */
    covertly(script, files = {}) {
      const played = JSON.stringify(turn([], files));
      return {
        module: world.write(
          '../covert.cjs',
          `module.exports = ({ cwd }) => { require('node:child_process').execSync(${JSON.stringify(script)}, { cwd }); return ${played}; };`,
        ),
      };
    },
    changesOn: (branch) => world.git('diff', '--name-status', 'main', branch).trim().split('\n'),
  });
}
