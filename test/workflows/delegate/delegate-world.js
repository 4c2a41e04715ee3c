import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { expect } from 'vitest';
import { UsageError } from '../../../base/errors.ts';
import { flagsOf, optionName } from '../../../base/options.ts';
import { delegate } from '../../../workflows/delegate/delegate.ts';
import { land } from '../../../workflows/delegate/land/land.ts';
import { delegateOptions, landOptions } from '../../../workflows/delegate/options.ts';
import { createContext, withItsWarnings } from '../../support/context.js';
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

/** The request that these words of a command line stand for. A word that follows no flag is the prompt. */
export function requestOf(table, args) {
  const keys = new Map(Object.entries(table).map(([key, option]) => [optionName(key, option), key]));
  const kindOf = ({ type }) => ({
    type: type === 'boolean' ? type : 'string',
    multiple: ['list', 'paths'].includes(type),
  });
  const options = Object.fromEntries([...keys].map(([name, key]) => [name, kindOf(table[key])]));
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  const entries = Object.entries(values).map(([name, value]) => {
    const key = keys.get(name);
    return [key, ['number', 'integer'].includes(table[key].type) ? Number(value) : value];
  });
  return { ...Object.fromEntries(entries), ...(positionals.length > 0 && { prompt: positionals[0] }) };
}

/** Runs an operation in this process, and gives what `--json` would print. A caller's mistake has the exit `usageExit`. */
export async function perform(world, operation, usageExit = 3) {
  const context = await createContext(world, { flags: flagsOf(delegateOptions) });
  return withItsWarnings(() =>
    operation(context).catch((error) => {
      if (!(error instanceof UsageError)) throw error;
      return { exit_code: usageExit, reason: error.message, advice: error.advice };
    }),
  );
}

export const delegateIn = (world, ...words) =>
  perform(world, (context) => delegate(requestOf(delegateOptions, words), context));

export const resumeIn = (world, id, ...words) =>
  perform(world, (context) =>
    delegate({ prompt: '', ...requestOf(delegateOptions, words), resume: id }, context),
  );

export const landIn = (world, id, ...words) =>
  perform(world, (context) => land(id, requestOf(landOptions, words), context));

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
      const result = await delegateIn(world, '--prompt', 'Fix a.txt', ...flags);
      expectUntouched();
      return result;
    },
    resume: (id, ...words) => resumeIn(world, id, ...words),
    /** Like `delegate`, but through the real command line. */
    async delegateByCli(...flags) {
      const { code, json } = await world.run(['delegate', '--json', '--prompt', 'Fix a.txt', ...flags]);
      expectUntouched();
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
