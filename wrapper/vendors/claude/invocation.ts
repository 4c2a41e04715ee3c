import { keepsConversation } from '../host-conversations.ts';
import { hostPrompt } from '../host-prompt.ts';
import type { AttemptRequest, Invocation } from '../vendor.ts';
import { userMessage } from './message.ts';

/** Claude validates by draft-07, in which these would be unknown or would change what `items` means. */
const LATER_DRAFT =
  /"(?:\$schema|\$dynamicRef|prefixItems|unevaluated\w+|dependent(?:Required|Schemas)|m(?:in|ax)Contains)":/;

export function invoke(request: AttemptRequest, settingsFile: string): Invocation {
  const { vendor, profile, model, effort, schema, conversation, readFolders = [] } = request;
  const tools = vendor.tools[profile] ?? [];
  const json = schema && JSON.stringify(schema.json);
  const inline = json && !LATER_DRAFT.test(json) ? json : undefined;
  const args = [
    ...['-p', '--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose'],
    ...(keepsConversation(request) ? [] : ['--no-session-persistence']),
    ...(request.isSteered ? ['--replay-user-messages'] : []),
    ...(conversation ? ['--resume', conversation] : []),
    ...['--safe-mode', '--restricted', '--strict-mcp-config'],
    ...['--tools', tools.join(','), ...permissionArgs(request)],
    ...readFolders.flatMap((folder) => ['--add-dir', folder]),
    ...['--settings', settingsFile],
    ...(model ? ['--model', model] : []),
    ...(effort ? ['--effort', effort] : []),
    ...(inline ? ['--json-schema', inline] : []),
  ];
  return {
    args,
    keepsInput: request.isSteered,
    stdin: userMessage(request, hostPrompt(request, inline ? undefined : schema?.json)),
  };
}

function permissionArgs({ profile, readFolders = [] }: AttemptRequest): string[] {
  const only = (...rules: string[]) => [
    '--permission-mode',
    'dontAsk',
    ...rules.flatMap((rule) => ['--allowedTools', rule]),
  ];
  // A fetch starts from this machine and could reach a private address, so it gets no blanket approval.
  if (profile === 'research') return only('WebSearch');
  if (profile !== 'edit') return only();
  // `acceptEdits` would accept edits in the added folders too.
  return readFolders.length > 0 ? only('Edit(/**)') : ['--permission-mode', 'acceptEdits'];
}
