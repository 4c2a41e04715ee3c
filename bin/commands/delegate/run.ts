import { delegate } from '../../../workflows/delegate/delegate.ts';
import type { DelegateRequest } from '../../../workflows/delegate/formats.ts';
import { runInBackground } from '../../cli/background.ts';
import { callOptions, modelOptions, promptOptions, readPrompt } from '../../cli/call-options.ts';
import { background, defineCommand, json } from '../../cli/command.ts';
import { printResult } from '../../cli/output.ts';
import { showProgress, watchCall } from '../../cli/progress.ts';
import { interruptible } from '../../cli/signals.ts';
import { renderDelegation } from '../../render/delegation.ts';

export const command = defineCommand({
  summary: 'Have a worker make a change, checked, on a new branch',
  example: 'delegate --only "src/**" --verify "npm test" --prompt "Fix the parser"',
  options: {
    ...promptOptions,
    cwd: { type: 'string', describe: 'The repository (default: here)' },
    base: { type: 'string', describe: 'The commit to start from (default: HEAD)' },
    branch: { type: 'string', describe: 'The new branch (default: agy-dispatch/ID)' },
    only: { type: 'list', describe: 'A Git glob; no other path may change' },
    allow: { type: 'list', describe: 'A Git glob of changes that need no report' },
    setup: { type: 'string', describe: 'A command that prepares the worktree, such as an install' },
    verify: { type: 'list', describe: 'A command that must pass. It is not sandboxed' },
    rounds: { type: 'number', describe: "The worker's turns, at most (default: 2)" },
    ...modelOptions,
    timeout: { type: 'number', describe: 'Seconds for each call and each command (default: 600)' },
    fallback: { ...modelOptions.vendor, describe: 'Who works if that vendor is unavailable' },
    'max-tool-calls': callOptions['max-tool-calls'],
    'trust-workspace': callOptions['trust-workspace'],
    background,
    json,
  },
  async run(values) {
    const {
      'prompt-file': _,
      timeout,
      'max-tool-calls': maxToolCalls,
      'trust-workspace': trustWorkspace,
      background,
      json,
      ...rest
    } = values;
    const request: DelegateRequest = {
      ...rest,
      prompt: await readPrompt(values),
      timeoutSeconds: timeout,
      maxToolCalls,
      trustWorkspace,
    };
    if (background) return runInBackground({ kind: 'delegate', request }, json);
    const result = await interruptible((signal) =>
      delegate(request, { ...watchCall(), onProgress: showProgress, signal }),
    );
    await printResult(result, json, renderDelegation);
    return result.exit_code;
  },
});
