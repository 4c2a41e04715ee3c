import { boundedPath } from '../../../base/config/bounds.ts';
import { requireRepository } from '../../../base/git/repository.ts';
import { type HookChange, installHook, removeHook } from '../../../workflows/hooks/git-hooks.ts';
import { defineCommand } from '../../cli/command.ts';
import { outcome, place } from '../../render/adaptive.ts';

const SAID: Record<HookChange['action'], string> = {
  installed: 'is installed',
  updated: 'is updated',
  unchanged: 'already runs the check',
  removed: 'is removed',
  absent: 'is not there',
  foreign: 'was not written by agy-dispatch, so it stays as it is',
};

const gitHookCommand = (summary: string, example: string, change: typeof installHook) =>
  defineCommand({
    summary,
    example,
    positionals: {
      hook: { type: 'string', required: true, choices: ['pre-commit', 'pre-push'], describe: 'The Git hook' },
    },
    options: {
      cwd: { type: 'path', value: 'DIR', describe: 'The repository (default: the current folder)' },
    },
    async run({ hook, cwd = '.' }) {
      return { exit_code: 0, ...(await change(await requireRepository(boundedPath(cwd, '--cwd')), hook)) };
    },
    render: ({ path, action }) =>
      outcome(action === 'foreign' ? 'look' : 'good', `The hook ${place(path)} ${SAID[action]}.`),
  });

export const installCommand = gitHookCommand(
  'Make Git refuse a commit or a push that has not passed review',
  'hook install pre-push',
  installHook,
);
export const removeCommand = gitHookCommand(
  'Remove a Git hook that `hook install` wrote',
  'hook remove pre-push',
  removeHook,
);
