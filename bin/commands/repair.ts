import { boundedPath } from '../../base/config/bounds.ts';
import { UsageError } from '../../base/errors.ts';
import { readText } from '../../base/input.ts';
import { withConfig } from '../../workflows/context.ts';
import { applyReply } from '../../workflows/repair/apply.ts';
import { repair } from '../../workflows/repair/repair.ts';
import { MAX_REPLY_BYTES } from '../../workflows/repair/reply.ts';
import { errorResult, type RepairResult } from '../../workflows/repair/result.ts';
import { SECONDS } from '../../wrapper/call/request.ts';
import { readOwnRunLog } from '../../wrapper/state/run-logs.ts';
import { VENDOR_NAMES } from '../../wrapper/vendors/index.ts';
import { defineCommand } from '../cli/command.ts';
import { fields } from '../cli/output.ts';
import { headline, type Mark, nextSteps } from '../cli/screen.ts';
import { interruptible } from '../cli/signals.ts';
import { remark } from '../render/adaptive.ts';
import { latestFailure, runLogPositional } from './show.ts';

const runLogArgument = {
  run_log: {
    type: 'string',
    required: true,
    describe: 'The run-log of a failed call, as its result names it',
  },
} as const;

function renderRepair(result: RepairResult): string[] {
  const { outcome, dry_run, rule_id, classification, reason, next_action, advice } = result;
  return [
    dry_run ? `${outcome} (dry run: nothing was written)` : outcome,
    ...fields({ rule: rule_id, classification, reason, 'next action': next_action, advice }),
  ];
}

const OUTCOMES: Record<RepairResult['outcome'], [Mark, string]> = {
  applied: ['good', 'A rule is learned'],
  'already-known': ['good', 'This failure is known already'],
  escalated: ['look', 'No rule fits this failure'],
  refused: ['failed', 'No rule is learned'],
  failed: ['failed', 'The analysis failed'],
};

function showRepair({ outcome, dry_run, rule_id, reason, advice }: RepairResult): string[] {
  const [kind, words] = OUTCOMES[outcome];
  return [
    ...headline(kind, words, dry_run ? 'dry run: nothing was written' : (rule_id ?? '')),
    ...remark(`Reason: ${reason}.`),
    ...remark(advice),
    ...nextSteps([outcome === 'applied' && rule_id ? [`rules undo ${rule_id}`, 'forget it again'] : null]),
  ];
}

export const repairCommand = defineCommand({
  summary: 'Have a model analyse an unknown failure, and learn a rule',
  example: 'repair --analyzer claude',
  positionals: runLogPositional,
  options: {
    analyzer: {
      type: 'string',
      choices: VENDOR_NAMES,
      value: 'VENDOR',
      describe:
        'The vendor that analyses the run-log (default: the one in the config file, or the first installed)',
    },
    timeout: {
      ...SECONDS,
      describe: 'Seconds allowed for the whole repair (default: 300)',
    },
  },
  describeError: errorResult,
  async run({ run_log, analyzer, timeout }, caller) {
    const runLog = readOwnRunLog(run_log ?? latestFailure('repair'));
    const context = await withConfig(caller);
    return interruptible((signal) =>
      repair(runLog, { analyzer, timeoutSeconds: timeout }, { ...context, signal }),
    );
  },
  render: renderRepair,
  screen: showRepair,
});

export const applyCommand = defineCommand({
  summary: 'Check and learn a rule from an analysis that you already have',
  example: 'apply RUN_LOG --reply-file reply.json',
  positionals: runLogArgument,
  options: {
    replyFile: {
      type: 'path',
      value: 'FILE',
      describe: 'A file with the whole reply of the model that analysed the failure (default: stdin)',
    },
    dryRun: { type: 'boolean', describe: 'Say what would happen, and write nothing' },
  },
  describeError: errorResult,
  async run({ run_log, replyFile: file, dryRun }) {
    const runLog = readOwnRunLog(run_log);
    if (file === undefined && process.stdin.isTTY)
      throw new UsageError(
        'there is no reply',
        'Pipe it in, or give --reply-file. `agy-dispatch repair` gets one for you.',
      );
    const path = file === undefined ? undefined : boundedPath(file, '--reply-file');
    const reply = await readText({ path, label: 'the reply', maxBytes: MAX_REPLY_BYTES });
    return applyReply(runLog, reply, dryRun);
  },
  render: renderRepair,
  screen: showRepair,
});
