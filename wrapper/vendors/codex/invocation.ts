import { symlinkSync } from 'node:fs';
import { isObject, type JsonObject } from '../../../base/json.ts';
import { join } from '../../../base/os/path.ts';
import { writePrivate } from '../../../base/store/files.ts';
import type { Halt } from '../../../classifier/evidence.ts';
import { keepsConversation } from '../conversations.ts';
import { hostPrompt, IMAGE_TYPES, mediaOf } from '../prompt.ts';
import { pick, refuseNotKept } from '../settings.ts';
import type { AttemptRequest, Invocation } from '../vendor.ts';
import { makeHome } from './home.ts';
import { codexReader } from './reader.ts';
import { permissionsOf, reserve } from './rules.ts';
import { gatherPolicies, readUserSettings, routeOf, userFile, variablesOf } from './settings.ts';
import { strictSchema } from './strict-schema.ts';

const SIGN_IN = ['cli_auth_credentials_store', 'forced_login_method', 'forced_chatgpt_workspace_id'];

export const prepare = (request: AttemptRequest): Promise<Invocation | Halt> =>
  carry(request).catch(refuseNotKept);

async function carry(request: AttemptRequest): Promise<Invocation | Halt> {
  const file = userFile(request.cwd);
  const user = await readUserSettings(file);
  const route = routeOf(user, file);
  const policies = await gatherPolicies(user, file, request);
  const permissions = permissionsOf(request, policies);
  if ('cause' in permissions) return permissions;

  const signIn = pick(user, SIGN_IN);
  // A resumed conversation prefers its last turn's permissions to a file, but not to a flag.
  const confinement = { ...permissions.settings, shell_environment_policy: variablesOf(user, file) };
  // With no route to hide, Codex stays in its own home, which is the only place where a keyring sign-in works.
  const invocation = route
    ? invoke(request, confinement, makeHome(request, route, signIn, file))
    : invoke(request, { ...signIn, ...confinement });
  return { ...invocation, cleanUp: reserve(permissions.reserved) };
}

// Unless the last feature is disabled, Codex retries an unreachable server for ever.
const DISABLED = ['plugins', 'hooks', 'apps', 'shell_snapshot', 'unbounded_connection_retries'];
const SETTINGS = [
  'approval_policy=never',
  'web_search=disabled',
  // A login shell, like a snapshot of one, would load the user's variables again.
  'allow_login_shell=false',
  'project_doc_max_bytes=0',
  'skills.include_instructions=false',
  'agents.enabled=false',
  'check_for_update_on_startup=false',
];

/** `overrides` go on the command line, so they hold no secret or route. A `home` stands in for the user's CODEX_HOME. */
function invoke(request: AttemptRequest, overrides: JsonObject, home?: string): Invocation {
  const { model, effort, schema, scratch, conversation } = request;
  const strict = schema && strictSchema(schema.json);
  const file = strict && writePrivate(join(scratch(), 'schema.json'), JSON.stringify(strict));
  const args = [
    // `--sandbox` is never given, because Codex would then ignore the permission profile.
    ...['exec', '--json', '--skip-git-repo-check'],
    ...(keepsConversation(request) ? [] : ['--ephemeral']),
    ...[...(home ? [] : ['--ignore-user-config']), '--ignore-rules'],
    ...DISABLED.flatMap((feature) => ['--disable', feature]),
    ...[...SETTINGS, ...assignments(overrides)].flatMap((setting) => ['-c', setting]),
    ...(model ? ['--model', model] : []),
    ...(effort ? ['-c', `model_reasoning_effort=${JSON.stringify(effort)}`] : []),
    ...(file ? ['--output-schema', file] : []),
    // Without --cd, a resumed conversation goes back to its first folder, and may write there.
    ...(conversation ? ['--cd', request.cwd, 'resume', conversation] : []),
    ...imageArgs(request),
    '-',
  ];
  return {
    args,
    stdin: hostPrompt(request, strict ? undefined : schema?.json),
    reader: codexReader,
    env: home ? { CODEX_HOME: home } : {},
  };
}

/** Codex splits a path at each comma, so it gets a link with a plain name. The `=` keeps it from taking the next word too. */
function imageArgs(request: AttemptRequest): string[] {
  return mediaOf(request, IMAGE_TYPES).map(({ path, mediaType }) => {
    const link = join(request.scratch(), mediaType.replace('/', '.'));
    symlinkSync(path, link);
    return `--image=${link}`;
  });
}

/** `-c` takes a value on one line, and the TOML library writes no inline tables. */
function assignments(table: JsonObject, writeKey = (key: string) => key): string[] {
  return Object.entries(table).map(([key, value]) => {
    const text = isObject(value) ? `{${assignments(value, JSON.stringify).join()}}` : JSON.stringify(value);
    // JSON lets this one control character stand, and TOML does not.
    return `${writeKey(key)}=${text}`.replaceAll('\x7f', '\\u007f');
  });
}
