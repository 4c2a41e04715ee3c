import { hostPrompt } from '../host-prompt.ts';
import type { Invocation, Turn } from '../vendor.ts';
import { READ_TOOLS } from './tools.ts';

/** Claude validates by draft-07, in which these would be unknown or would change what `items` means. */
const LATER_DRAFT =
  /"(?:\$schema|\$dynamicRef|prefixItems|unevaluated\w+|dependent(?:Required|Schemas)|m(?:in|ax)Contains)":/;

export function invoke({ prompt, model, effort, schema }: Turn): Invocation {
  const json = schema && JSON.stringify(schema.json);
  const inline = json && !LATER_DRAFT.test(json) ? json : undefined;
  const args = [
    ...['-p', '--output-format', 'stream-json', '--verbose', '--no-session-persistence'],
    ...['--safe-mode', '--restricted', '--strict-mcp-config'],
    ...['--tools', READ_TOOLS.join(','), '--permission-mode', 'dontAsk'],
    ...(model ? ['--model', model] : []),
    ...(effort ? ['--effort', effort] : []),
    ...(inline ? ['--json-schema', inline] : []),
  ];
  return { args, stdin: hostPrompt(prompt, inline ? undefined : schema?.json) };
}
