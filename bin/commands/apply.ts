import { applyReply } from '../../workflows/repair/apply.ts';
import { MAX_REPLY_BYTES } from '../../workflows/repair/reply.ts';
import { errorResult } from '../../workflows/repair/result.ts';
import { boundedPath } from '../../wrapper/bounds.ts';
import { UsageError } from '../../wrapper/errors.ts';
import { readText } from '../../wrapper/input.ts';
import { readOwnRunLog } from '../../wrapper/state/run-logs.ts';
import { defineCommand, json } from '../cli/command.ts';
import { printRepair, runLogArgument } from '../cli/repair-output.ts';

export const command = defineCommand({
  summary: "Check an analyzer's reply, and learn its rule",
  example: 'apply RUN_LOG --reply-file reply.json',
  positionals: runLogArgument,
  options: {
    'reply-file': { type: 'string', describe: "The analyzer's whole reply (default: stdin)" },
    'dry-run': { type: 'boolean', describe: 'Say what would happen, and write nothing' },
    json,
  },
  describeError: errorResult,
  async run({ run_log, 'reply-file': file, 'dry-run': dryRun, json }) {
    const runLog = readOwnRunLog(run_log);
    if (file === undefined && process.stdin.isTTY)
      throw new UsageError(
        'there is no reply',
        'Pipe it in, or give --reply-file. `agy-dispatch repair` gets one for you.',
      );
    const path = file === undefined ? undefined : boundedPath(file, '--reply-file');
    const reply = await readText({ path, label: 'the reply', maxBytes: MAX_REPLY_BYTES });
    return printRepair(await applyReply(runLog, reply, dryRun), json);
  },
});
