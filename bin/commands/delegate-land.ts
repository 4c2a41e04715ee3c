import { withConfig } from '../../workflows/context.ts';
import { land } from '../../workflows/delegate/land/land.ts';
import { DELEGATE_ERROR_KEYS, landOptions, taskId } from '../../workflows/delegate/options.ts';
import { wholeTaskId } from '../../workflows/delegate/task/records.ts';
import { defineCommand } from '../cli/command.ts';
import { fields, paint, paragraph } from '../cli/output.ts';
import { interruptible } from '../cli/signals.ts';
import { showProgress } from '../cli/terminal.ts';
import { renderChecks, renderConfinement } from '../render/delegation.ts';
import { renderViolations } from '../render/violations.ts';

export const command = defineCommand({
  summary: 'Merge a delegated task, if your checks pass after the merge',
  example: 'delegate land task-1a2b3c4d',
  positionals: { id: taskId },
  options: landOptions,
  errorKeys: DELEGATE_ERROR_KEYS,
  async run({ id, json, ...request }, caller) {
    const context = await withConfig(caller);
    return interruptible((signal) =>
      land(wholeTaskId(id), request, { ...context, onProgress: showProgress, signal }),
    );
  },
  render: ({ outcome, reason, advice, commit, paths, doubts, violations, checks, confinement }) => [
    paint(['bold', outcome === 'landed' ? 'green' : 'red'], outcome),
    ...fields({ reason, commit, files: paths.join(', ') }),
    ...doubts.map((doubt) => paragraph(`doubt (${doubt.kind}): ${doubt.paths.join(', ')}`)),
    ...renderViolations(violations),
    ...renderChecks(checks),
    ...renderConfinement(confinement),
    '',
    paragraph(outcome === 'landed' ? advice : `Nothing was merged. ${advice}`),
  ],
});
