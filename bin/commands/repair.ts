import { repair } from '../../workflows/repair/repair.ts';
import { errorResult } from '../../workflows/repair/result.ts';
import { readOwnRunLog } from '../../wrapper/state/run-logs.ts';
import { VENDOR_NAMES } from '../../wrapper/vendors/index.ts';
import { defineCommand, json } from '../cli/command.ts';
import { printRepair, runLogArgument } from '../cli/repair-output.ts';
import { interruptible } from '../cli/signals.ts';

export const command = defineCommand({
  summary: 'Have a new failure analysed, and learn it',
  example: 'repair RUN_LOG --analyzer claude',
  positionals: runLogArgument,
  options: {
    analyzer: {
      type: 'string',
      choices: VENDOR_NAMES,
      describe: 'Who reads the run-log (default: configured, else the first installed)',
    },
    timeout: { type: 'number', describe: 'Seconds for the whole repair (default: 300)' },
    json,
  },
  describeError: errorResult,
  async run({ run_log, analyzer, timeout, json }) {
    const runLog = readOwnRunLog(run_log);
    return printRepair(
      await interruptible((signal) => repair(runLog, { analyzer, timeoutSeconds: timeout, signal })),
      json,
    );
  },
});
