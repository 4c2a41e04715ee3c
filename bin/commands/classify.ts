import { boundedPath } from '../../wrapper/bounds.ts';
import { SANDBOXES } from '../../wrapper/call/request.ts';
import { classify } from '../../wrapper/classify.ts';
import { UsageError } from '../../wrapper/errors.ts';
import { modelOptions } from '../cli/call-options.ts';
import { defineCommand, json } from '../cli/command.ts';
import { fields, printResult } from '../cli/output.ts';

export const command = defineCommand({
  summary: 'Judge a saved stream or a run-log, with no vendor call',
  example: 'classify run.ndjson --stderr run.stderr --exit-code 3',
  positionals: { file: { type: 'string', required: true, describe: "The vendor's stdout, or a run-log" } },
  options: {
    stderr: { type: 'string', describe: "A file with the vendor's stderr" },
    'exit-code': { type: 'number', describe: "The vendor's exit code (default: 0)" },
    sandbox: {
      type: 'string',
      choices: SANDBOXES,
      describe: 'The sandbox to hold the run to (default: permissive)',
    },
    web: { type: 'boolean', describe: 'The run was a --web call' },
    vendor: { ...modelOptions.vendor, describe: 'Whose stream it is (default: agy)' },
    json,
  },
  async run({ file, stderr, 'exit-code': exitCode, sandbox, web, vendor, json }) {
    if (!Number.isSafeInteger(exitCode ?? 0))
      throw new UsageError(`--exit-code cannot be ${exitCode}`, 'Give a whole number.');
    const stderrPath = stderr === undefined ? undefined : boundedPath(stderr, '--stderr');
    const report = await classify({
      path: boundedPath(file, 'the file', { orState: true }),
      stderrPath,
      exitCode,
      sandbox,
      web,
      vendor,
    });
    await printResult(report, json, ({ classification, reason, next_action, advice, rule_id }) => [
      `${classification}`,
      ...fields({ reason, 'next action': next_action, advice, rule: rule_id }),
    ]);
    return report.exit_code;
  },
});
