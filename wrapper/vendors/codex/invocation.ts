import { join } from 'node:path';
import { writePrivate } from '../../state/files.ts';
import { hostPrompt } from '../host-prompt.ts';
import type { Invocation, Turn } from '../vendor.ts';
import { strictSchema } from './strict-schema.ts';

// Without the last, an unreachable server is retried for ever.
const DISABLED = ['plugins', 'hooks', 'apps', 'unbounded_connection_retries'];
const SETTINGS = [
  'approval_policy=never',
  'web_search=disabled',
  'project_doc_max_bytes=0',
  'skills.include_instructions=false',
  'agents.enabled=false',
  'check_for_update_on_startup=false',
];

export function invoke({ prompt, model, effort, schema, scratch }: Turn): Invocation {
  const strict = schema && strictSchema(schema.json);
  const file = strict && writePrivate(join(scratch(), 'schema.json'), JSON.stringify(strict));
  const args = [
    ...['exec', '--json', '--sandbox', 'read-only', '--ephemeral', '--skip-git-repo-check'],
    ...['--ignore-user-config', '--ignore-rules'],
    ...DISABLED.flatMap((feature) => ['--disable', feature]),
    ...SETTINGS.flatMap((setting) => ['-c', setting]),
    ...(model ? ['--model', model] : []),
    ...(effort ? ['-c', `model_reasoning_effort=${effort}`] : []),
    ...(file ? ['--output-schema', file] : []),
    '-',
  ];
  return { args, stdin: hostPrompt(prompt, strict ? undefined : schema?.json) };
}
