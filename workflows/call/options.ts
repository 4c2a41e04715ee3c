import type { Options, RequestOf } from '../../base/options.ts';
import { SANDBOXES, SECONDS } from '../../wrapper/call/request.ts';
import { VENDOR_NAMES } from '../../wrapper/vendors/index.ts';

export const callOptions = {
  prompt: {
    type: 'string',
    required: true,
    describe: 'The whole request; the vendor sees nothing else of your work',
  },
  cwd: {
    type: 'path',
    describe:
      'The folder that the agent works in (default: the repository; for edits, the current folder; with web search, an empty one)',
  },
  file: {
    type: 'paths',
    takesStdin: true,
    describe: 'Files to attach, such as a log, a screenshot or a PDF; - is stdin',
  },
  addDir: { type: 'paths', describe: 'Other folders that the agent may read' },
  role: {
    type: 'string',
    describe: 'A role from `agy-dispatch roles`, which adds saved instructions and defaults',
  },
  continue: { type: 'boolean', short: 'c', describe: "Continue this repository's last conversation" },
  fallback: {
    type: 'commas',
    describe:
      'Vendors to try for a read-only call if the first is unavailable, each as VENDOR or VENDOR:MODEL',
  },
  web: { type: 'boolean', describe: 'Allow web search, in a read-only call' },
  sandbox: {
    type: 'string',
    choices: SANDBOXES,
    commandLineOnly: true,
    describe: 'What the agent may do: only read, also edit the workspace, or anything (default: read-only)',
  },
  vendor: { type: 'string', choices: VENDOR_NAMES, describe: 'The coding agent to call (default: agy)' },
  model: { type: 'string', describe: "A model id from `agy-dispatch models` (default: the vendor's own)" },
  effort: { type: 'string', describe: 'Reasoning effort, such as low or high' },
  timeoutSeconds: {
    ...SECONDS,
    name: 'timeout',
    describe: 'Seconds allowed for each call, including its retries (default: 600)',
  },
  idleTimeout: {
    ...SECONDS,
    describe: 'End a run that prints nothing for this many seconds (default: off)',
  },
  schema: { type: 'schema', describe: 'A JSON Schema that the answer must match' },
  conversation: { type: 'string', describe: 'Continue the conversation with this conversation_id' },
  repairMode: {
    type: 'boolean',
    describe: 'Do not retry when the servers are busy. Use it to test a newly learned rule',
  },
  autoRepair: {
    type: 'boolean',
    describe: 'If the call fails in an unknown way, run `repair` on it within the same timeout',
  },
  maxToolCalls: { type: 'integer', min: 1, describe: 'End a run that makes more tool calls than this' },
  force: { type: 'boolean', describe: 'Call even if a recent call found the quota used up' },
  // Not a `path`, which may not be a pipe in a job. `checkOutput` resolves it.
  output: {
    type: 'string',
    commandLineOnly: true,
    describe: 'Write the answer to this file instead of stdout',
  },
  trustWorkspace: {
    type: 'boolean',
    commandLineOnly: true,
    describe: 'Run even if the workspace configures hooks or MCP servers, and allow edits to those files',
  },
  copies: { type: 'copies', internal: true, describe: 'The attached files that have been read already' },
  brief: { type: 'string', internal: true, describe: "The role's brief" },
  readAuditFile: { type: 'string', internal: true, describe: 'The value of AGY_DISPATCH_READ_AUDIT_FILE' },
} as const satisfies Options;

export type CallInput = RequestOf<typeof callOptions>;
