import { gate } from '../../workflows/gate/gate.ts';
import { clip } from '../../wrapper/text.ts';
import { defineCommand, json, peerUsageError } from '../cli/command.ts';
import { paragraph, printResult } from '../cli/output.ts';
import { renderViolations } from '../render/violations.ts';

export const command = defineCommand({
  summary: "Hold a worker's report to Git and your checks",
  example: 'gate --envelope report.json --base HASH --verify "npm test"',
  options: {
    envelope: { type: 'string', required: true, describe: "A JSON file with the worker's report" },
    repo: { type: 'string', describe: 'The root of the worktree (default: here)' },
    base: { type: 'string', required: true, describe: 'The full hash of the commit that it started from' },
    allow: { type: 'list', describe: 'An fnmatch glob of changes that need no report' },
    only: { type: 'list', describe: 'An fnmatch glob; no other path may change' },
    'expect-edits': { type: 'boolean', describe: 'Fail if the report lists no file' },
    verify: { type: 'list', describe: 'A command for bash, run from here; at least one' },
    json,
  },
  describeError: peerUsageError,
  async run({
    envelope,
    repo = '.',
    base,
    allow = [],
    only = [],
    verify = [],
    'expect-edits': expectEdits = false,
    json = false,
  }) {
    const result = await gate({ envelope, repo, base, allow, only, verify, expectEdits, quiet: json });
    await printResult(result, json, ({ step, reason, violations }) => [
      paragraph(`${step === 'passed' ? step : 'failed'}: ${clip(reason, 500)}`),
      ...renderViolations(violations),
    ]);
    return result.exit_code;
  },
});
