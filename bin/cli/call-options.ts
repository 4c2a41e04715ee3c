import type { CallTask } from '../../workflows/call-task.ts';
import { sendablePath } from '../../wrapper/bounds.ts';
import { SANDBOXES } from '../../wrapper/call/request.ts';
import { DEFAULT_TIMEOUT_SECONDS } from '../../wrapper/call/settings.ts';
import { UsageError } from '../../wrapper/errors.ts';
import { decodeText, nameOf, readBytes } from '../../wrapper/input.ts';
import { readSchemaSource } from '../../wrapper/schema/load.ts';
import { readAuditOverride } from '../../wrapper/state/logs.ts';
import { VENDOR_NAMES } from '../../wrapper/vendors/index.ts';
import { json, type Values } from './command.ts';

export const promptOptions = {
  prompt: { type: 'string', describe: 'The request; else --prompt-file, else stdin' },
  'prompt-file': { type: 'string', describe: 'A UTF-8 file that holds the request' },
} as const;

export const modelOptions = {
  vendor: { type: 'string', choices: VENDOR_NAMES, describe: 'Who is called (default: agy)' },
  model: { type: 'string', describe: "An id from `models` (default: the vendor's own)" },
  effort: { type: 'string', describe: 'Reasoning effort, such as low or high' },
  timeout: {
    type: 'number',
    describe: `Seconds for a call with its retries (default: ${DEFAULT_TIMEOUT_SECONDS})`,
  },
} as const;

/** Nothing here can change a user's files or run a command, so a skill may approve it all in advance. */
export const askOptions = {
  ...promptOptions,
  cwd: { type: 'string', describe: 'The workspace (default: here; with --web, an empty folder)' },
  web: { type: 'boolean', describe: 'Allow web search; read-only calls only' },
  sandbox: { type: 'string', choices: ['read-only'], describe: 'What the vendor may do' },
  ...modelOptions,
  schema: { type: 'string', describe: 'A JSON Schema file that the answer must match' },
  conversation: { type: 'string', describe: 'Resume this conversation_id' },
  json,
  'repair-mode': { type: 'boolean', describe: 'Make no capacity retries, to check a learned rule live' },
  'auto-repair': {
    type: 'boolean',
    describe: 'Have a new failure analysed and learned, inside the deadline',
  },
  'max-tool-calls': { type: 'number', describe: 'End a run that makes more tool calls than this' },
  force: { type: 'boolean', describe: 'Call even behind a remembered quota wall' },
  debug: { type: 'boolean', describe: "Show the vendor's own stderr" },
} as const;

export const callOptions = {
  ...askOptions,
  sandbox: { type: 'string', choices: SANDBOXES, describe: 'What the vendor may do (default: read-only)' },
  schema: { type: 'string', describe: 'A JSON Schema file, or MODULE:EXPORT of a zod schema' },
  output: { type: 'string', describe: 'Write the answer to this file instead of stdout' },
  'trust-workspace': { type: 'boolean', describe: 'Run although the workspace has hooks or MCP servers' },
} as const;

export type CallValues = Partial<Values<typeof callOptions>>;

/** Far more than any vendor takes. */
const MAX_READ_BYTES = 4 << 20;

export async function readPrompt(values: Partial<Values<typeof promptOptions>>): Promise<string> {
  const { prompt, 'prompt-file': file } = values;
  if (prompt !== undefined && file !== undefined)
    throw new UsageError('both --prompt and --prompt-file are given', 'Give one of them.');
  if (prompt !== undefined) return prompt;
  if (file === undefined && process.stdin.isTTY)
    throw new UsageError('there is no prompt', 'Give it with --prompt, with --prompt-file or on stdin.');
  const input =
    file === undefined
      ? { label: 'the prompt' }
      : { label: '--prompt-file', path: await sendablePath(file, '--prompt-file') };
  const bytes = await readBytes({ ...input, maxBytes: MAX_READ_BYTES });
  // The start of a huge prompt is enough for the call to refuse it as `token-limit`.
  return bytes.length > MAX_READ_BYTES ? bytes.toString() : decodeText(bytes, nameOf(input));
}

export async function readTask(values: CallValues): Promise<CallTask> {
  return { ...(await readFlags(values)), prompt: await readPrompt(values) };
}

export async function readFlags(values: CallValues): Promise<Omit<CallTask, 'prompt'>> {
  const { vendor, cwd, sandbox, web, model, effort, conversation, output, force } = values;
  return {
    ...{ vendor, cwd, sandbox, web, model, effort, conversation, output, force },
    schema: values.schema === undefined ? undefined : await readSchemaSource(values.schema),
    timeoutSeconds: values.timeout,
    maxToolCalls: values['max-tool-calls'],
    repairMode: values['repair-mode'],
    autoRepair: values['auto-repair'],
    readAuditFile: readAuditOverride(),
    trustWorkspace: values['trust-workspace'],
  };
}
