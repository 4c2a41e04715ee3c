import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { selectTools } from './agents.ts';
import type { Build, Flags } from './flags.ts';
import { Refusal } from './flags.ts';
import { type LoadedScript, type Route, recordRoute } from './script.ts';

const strings = z.optional(z.array(z.string()));
const Settings = z.strictObject({
  permissions: z.optional(z.strictObject({ allow: strings, deny: strings, ask: strings })),
  toolPermission: z.optional(z.enum(['request-review', 'proceed-in-sandbox', 'strict', 'always-proceed'])),
  agentMode: z.optional(z.enum(['', 'auto', 'accept-edits', 'plan'])),
  allowNonWorkspaceAccess: z.optional(z.boolean()),
  trustedWorkspaces: strings,
  modelProvider: z.optional(z.string()),
});

export type Invocation = ReturnType<typeof checkInvocation>;

/** Checks everything that agy refuses at startup, before it reads a prompt. */
export function checkInvocation(flags: Flags, script: LoadedScript, build: Build) {
  checkChoice(flags, 'output-format', ['text', 'json', 'stream-json']);
  checkChoice(flags, 'input-format', ['text', 'stream-json']);
  checkChoice(flags, 'mode', ['accept-edits', 'plan', ...(build.autoMode ? ['auto'] : [])]);
  const isStreamed = flags['input-format'] === 'stream-json';
  if (isStreamed && flags['output-format'] !== 'stream-json') {
    throw new Refusal(2, 'Error: --input-format stream-json requires --output-format stream-json');
  }
  if (isStreamed && flags.print) throw new Refusal(2, 'Error: --input-format stream-json takes no -p prompt');
  const settings = readSettings(flags);
  const schema = readSchema(flags);
  if (recordRoute(routeOf(settings)) !== 'api-key' && script.signedOut) {
    process.stderr.write("Error: authentication required. Run 'agy' to log in, then retry.\n");
    throw new Refusal(1, 'authentication failed or timed out', { asResult: true });
  }
  checkModel(flags, script.models, build);
  return { flags, build, isStreamed, settings, schema, tools: selectTools(flags, build) };
}

function checkChoice(flags: Flags, name: 'output-format' | 'input-format' | 'mode', choices: string[]) {
  const value = flags[name];
  if (value && !choices.includes(value)) {
    throw new Refusal(2, `Error: invalid --${name} "${value}" (valid: ${choices.join(', ')})`);
  }
}

/** The settings of this run lie over the saved ones, and each list of rules that they name replaces the saved one. */
export function readSettings(flags: Flags) {
  const { data, error } = Settings.safeParse(
    flags.settings === undefined ? {} : readJson('settings', flags.settings),
  );
  if (error) throw new Refusal(1, `Error: invalid --settings: ${JSON.stringify(error.issues[0])}`);
  const saved = z.object(Settings.shape).safeParse(savedSettings()).data ?? {};
  // --mode wins over a saved mode, but not over one in --settings.
  const agentMode = data.agentMode ?? (flags.mode ? undefined : saved.agentMode);
  return { ...saved, ...data, agentMode, permissions: { ...saved.permissions, ...data.permissions } };
}

function readSchema(flags: Flags) {
  if (flags['json-schema'] === undefined) return undefined;
  const schema = readJson('json-schema', flags['json-schema']);
  if (schema?.type !== 'object')
    throw new Refusal(1, 'Error: invalid --json-schema: the root must be "type":"object"');
  return schema as object;
}

function readJson(flag: string, value: string) {
  try {
    return JSON.parse(/^\s*[{[]/.test(value) ? value : readFileSync(value, 'utf8'));
  } catch (error) {
    throw new Refusal(1, `Error: invalid --${flag}: ${(error as Error).message}`);
  }
}

/** The settings that the user has saved. agy is not known to accept a BOM, so the stand-in does not. */
export function savedSettings(): Record<string, unknown> {
  try {
    return { ...JSON.parse(readFileSync(join(homedir(), '.gemini/antigravity-cli/settings.json'), 'utf8')) };
  } catch {
    return {};
  }
}

/** A key in the environment counts only beside the provider. */
export function routeOf({ modelProvider }: { modelProvider?: string }): Route {
  const wantsKey = modelProvider === 'gemini';
  if (wantsKey && process.env.GEMINI_API_KEY) return 'api-key';
  if (process.env.AGY_ADC_AUTH === 'true') return 'cloud';
  if (wantsKey) throw new Refusal(1, 'Error: GEMINI_API_KEY is not set');
  return 'account';
}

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
