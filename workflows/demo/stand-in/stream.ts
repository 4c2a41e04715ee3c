import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, homedir, join } from '../../../base/os/path.ts';
import type { Build, Flags } from './flags.ts';
import { CATALOGUE, type Invocation } from './invocation.ts';

const USAGE = {
  input_tokens: 1200,
  output_tokens: 40,
  thinking_tokens: 10,
  cache_read_tokens: 0,
  total_tokens: 1240,
};

export type Result = {
  response: string;
  error?: string;
  finished_reason?: 'error' | 'interrupted' | 'print_timeout';
  denied_actions?: { action: string; display_name: string }[];
  structured_output?: unknown;
  json_schema?: object;
};

/** What a run writes on stdout, in the format that it was asked for. */
export class Stream {
  conversation: Conversation | undefined;
  private steps = 0;
  private turns = 0;

  constructor(
    private readonly flags: Flags,
    private readonly build: Build,
  ) {}

  /** Announces the run, once. */
  open({ tools, schema, settings }: Invocation, isLost?: boolean) {
    if (this.conversation) return;
    const { conversation, model, agent, 'dangerously-skip-permissions': skips } = this.flags;
    this.conversation = openConversation(conversation, tools, isLost);
    const permission_mode = skips ? 'always-proceed' : (settings.toolPermission ?? 'request-review');
    const init = { model, agent, cwd: process.cwd(), tools: CATALOGUE, permission_mode, json_schema: schema };
    this.emit({ event: 'init', conversation_id: this.conversation.id, init });
  }

  /** Takes the next index, and returns the function that reports that step's states. */
  startStep(step_type: string) {
    if (step_type === 'user_input') this.turns++;
    const step = { conversation_id: this.conversation?.id, step_index: this.steps++, step_type };
    return (state: 'ACTIVE' | 'DONE' | 'ERROR', fields?: object) =>
      this.emit({ event: 'step_update', step_update: { ...step, state, ...fields } });
  }

  writeResult(fields: Result) {
    const result = {
      conversation_id: this.conversation?.id ?? '',
      status: fields.error === undefined ? 'SUCCESS' : 'ERROR',
      ...fields,
      finished_reason: this.build.finishedReason ? fields.finished_reason : undefined,
      duration_seconds: process.uptime(),
      num_turns: this.turns,
      usage: Object.fromEntries(Object.entries(USAGE).map(([name, count]) => [name, count * this.turns])),
    };
    const format = this.flags['output-format'] || 'text';
    if (format === 'text') process.stdout.write(result.response);
    if (format === 'json') process.stdout.write(`${JSON.stringify(result)}\n`);
    this.emit({ event: 'result', result });
  }

  private emit(event: object) {
    if (this.flags['output-format'] === 'stream-json') process.stdout.write(`${JSON.stringify(event)}\n`);
  }
}

export type Conversation = { id: string; tools: string[] };

/** A resumed conversation keeps the tools of its first agent, whatever `--agent` says now. */
function openConversation(wanted: string | undefined, tools: string[], isLost = false): Conversation {
  if (wanted && !isLost && existsSync(locate(wanted)))
    return JSON.parse(readFileSync(locate(wanted), 'utf8'));
  if (wanted) process.stderr.write(`warning: conversation "${wanted}" not found\n`);
  const conversation = { id: randomUUID(), tools };
  mkdirSync(dirname(locate(conversation.id)), { recursive: true });
  writeFileSync(locate(conversation.id), JSON.stringify(conversation));
  return conversation;
}

function locate(id: string) {
  return join(homedir(), '.gemini/antigravity-cli/stand-in', `${encodeURIComponent(id)}.json`);
}
