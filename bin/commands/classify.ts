import { boundedPath } from '../../base/config/bounds.ts';
import { callOptions } from '../../workflows/call/options.ts';
import { SANDBOXES } from '../../wrapper/call/request.ts';
import { classify } from '../../wrapper/classify.ts';
import { defineCommand } from '../cli/command.ts';
import { fields } from '../cli/output.ts';

export const command = defineCommand({
  summary: 'Classify a run from its saved output, without making a call',
  example: 'classify run.ndjson --stderr run.stderr --exit-code 3',
  positionals: {
    file: {
      type: 'string',
      required: true,
      describe: "A file with the vendor's stdout, or a failed call's run-log",
    },
  },
  options: {
    stderr: { type: 'string', describe: "A file with the vendor's stderr" },
    exitCode: { type: 'integer', describe: "The vendor's exit code (default: 0)" },
    sandbox: {
      type: 'string',
      choices: SANDBOXES,
      describe: 'The sandbox whose limits the run had to keep (default: permissive)',
    },
    web: { type: 'boolean', describe: 'The run was a --web call' },
    vendor: { ...callOptions.vendor, describe: 'The vendor that produced the output (default: agy)' },
  },
  run({ file, stderr, json: _, ...saved }) {
    const stderrPath = stderr === undefined ? undefined : boundedPath(stderr, '--stderr');
    return classify({ ...saved, path: boundedPath(file, 'the file', { orState: true }), stderrPath });
  },
  render: ({ classification, reason, next_action, advice, rule_id }) => [
    `${classification}`,
    ...fields({ reason, 'next action': next_action, advice, rule: rule_id }),
  ],
});
