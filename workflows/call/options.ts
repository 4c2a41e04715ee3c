import type { Options, RequestOf } from '../../base/options.ts';
import { SANDBOXES, SECONDS } from '../../wrapper/call/request.ts';
import { VENDOR_NAMES } from '../../wrapper/vendors/index.ts';

export const callOptions = {
  prompt: {
    type: 'string',
    required: true,
    value: 'TEXT',
    describe: 'The whole request; the vendor sees nothing else of your work',
  },
  cwd: {
    type: 'path',
    group: 'input',
    value: 'DIR',
    describe:
      'The folder that the agent works in (default: the repository; for edits, the current folder; with web search, an empty one)',
  },
  file: {
    type: 'paths',
    takesStdin: true,
    describe: 'A text file, an image or a PDF to attach, such as a log or a screenshot; - is stdin',
  },
  addDir: {
    type: 'paths',
    group: 'input',
    value: 'DIR',
    describe: 'Another folder that the agent may read, apart from its secret and ignored files',
  },
  role: {
    type: 'string',
    group: 'model',
    describe: 'A role from `agy-dispatch roles`, which adds saved instructions and defaults',
  },
  continue: {
    type: 'boolean',
    short: 'c',
    describe: "Continue this repository's last conversation, with the same vendor, model and folder",
  },
  fallback: {
    type: 'commas',
    group: 'model',
    describe:
      'Who answers a read-only call if the vendor is unavailable, each as VENDOR or VENDOR:MODEL (default: the setting `fallback`, or nobody)',
  },
  web: { type: 'boolean', describe: 'Allow web search, in a read-only call' },
  sandbox: {
    type: 'string',
    choices: SANDBOXES,
    commandLineOnly: true,
    describe:
      'What the agent may do: only read, also edit the folder that it works in, or anything that you can (default: read-only)',
  },
  vendor: {
    type: 'string',
    choices: VENDOR_NAMES,
    group: 'model',
    describe: 'The coding agent to call (default: agy)',
  },
  model: {
    type: 'string',
    group: 'model',
    describe:
      'A model id from `agy-dispatch models` (default: your setting for the vendor, or its own choice)',
  },
  effort: {
    type: 'string',
    group: 'model',
    value: 'LEVEL',
    describe:
      'How hard the model thinks. agy and claude take low, medium, high, xhigh or max, codex has its own levels, and gemini has none (default: your setting for the vendor, or its own choice)',
  },
  timeoutSeconds: {
    ...SECONDS,
    name: 'timeout',
    group: 'limits',
    describe:
      'Seconds allowed for each call, including its retries (default: your setting for the vendor, or 600)',
  },
  idleTimeout: {
    ...SECONDS,
    group: 'limits',
    describe:
      'End a run that prints nothing for this many seconds, and keep what it has done (default: no limit)',
  },
  schema: { type: 'schema', group: 'output', describe: 'A JSON Schema that the answer must match' },
  conversation: {
    type: 'string',
    group: 'input',
    value: 'ID',
    describe: 'Continue the conversation with this conversation_id, from a result of the last 30 days',
  },
  repairMode: {
    type: 'boolean',
    group: 'rare',
    describe:
      'Make one attempt, even if the quota was used up or the servers are busy. Use it to test a newly learned rule',
  },
  autoRepair: {
    type: 'boolean',
    group: 'rare',
    describe: 'If the call fails in an unknown way, run `repair` on it within the same timeout',
  },
  maxToolCalls: {
    type: 'integer',
    min: 1,
    group: 'limits',
    describe: 'End a run that makes more tool calls than this (default: no limit)',
  },
  force: { type: 'boolean', group: 'rare', describe: 'Call even if a recent call found the quota used up' },
  // Not a `path`, which may not be a pipe in a job. `checkOutput` resolves it.
  output: {
    type: 'string',
    commandLineOnly: true,
    group: 'output',
    value: 'FILE',
    describe: 'Write the answer to this file instead of stdout',
  },
  trustWorkspace: {
    type: 'boolean',
    commandLineOnly: true,
    group: 'access',
    describe:
      'Run even if the folder configures hooks or MCP servers, which can run code, and allow edits to those files',
  },
  copies: { type: 'copies', internal: true, describe: 'The attached files that have been read already' },
  brief: { type: 'string', internal: true, describe: "The role's brief" },
  readAuditFile: { type: 'string', internal: true, describe: 'The value of AGY_DISPATCH_READ_AUDIT_FILE' },
} as const satisfies Options;

export type CallInput = RequestOf<typeof callOptions>;
