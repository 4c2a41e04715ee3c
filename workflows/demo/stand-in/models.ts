import type { Build } from './build.ts';
import type { Flags } from './flags.ts';
import { Refusal } from './refusal.ts';

/** Help also lists `max`, which no model has been seen to accept. */
const EFFORTS = ['low', 'medium', 'high', 'xhigh'];
const SUFFIX = new RegExp(`-(${EFFORTS.join('|')})$`);

export function checkModel({ model = '', effort = '' }: Flags, models: string[], build: Build) {
  const fault = findFault(model, effort, models, build);
  if (!fault) return;
  throw new Refusal(1, `invalid model selection (--model "${model}" --effort "${effort}"): ${fault}`, {
    asResult: true,
  });
}

export function displayName(id: string) {
  return id.replaceAll('-', ' ').replace(/\b\w/g, (letter) => letter.toUpperCase());
}

function findFault(model: string, effort: string, models: string[], build: Build) {
  if (effort && !EFFORTS.includes(effort)) return `effort ${effort} is not supported`;
  if (!model) return undefined;
  const names = models.map(displayName);
  const isBase = build.baseModelIds && models.some((id) => id.replace(SUFFIX, '') === model);
  if (!isBase && !models.includes(model) && !names.includes(model)) {
    return `model ${model} is not recognized as a known model or custom model in settings\nAvailable models:\n  ${names.join('\n  ')}`;
  }
  const conflicts = names.includes(model) || (SUFFIX.exec(model)?.[1] ?? effort) !== effort;
  return effort && conflicts ? `--model ${model} conflicts with --effort=${effort}` : undefined;
}
