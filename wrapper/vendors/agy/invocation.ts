import { tryOr } from '../../../base/errors.ts';
import { mostExtraMs } from '../../../base/extra-time.ts';
import type { JsonObject } from '../../../base/json.ts';
import { fitsArgument, temporaryVariables } from '../../../base/os/conventions.ts';
import { join } from '../../../base/os/path.ts';
import { isInside } from '../../../base/os/paths.ts';
import { scrub } from '../../../base/secrets/scrub.ts';
import { writePrivate } from '../../../base/store/files.ts';
import { recall, remember } from '../../../base/store/memos.ts';
import { clip } from '../../../base/text.ts';
import type { Halt } from '../../../classifier/evidence.ts';
import { isIdentifier } from '../../stream/fold.ts';
import type { AttemptRequest, Invocation } from '../vendor.ts';
import { isAtLeast } from '../version.ts';
import { agentName, checkAgent, findWorkspaceHazard } from './agents.ts';
import { AgyReader, type History } from './reader.ts';
import { type Boundary, boundaryOf, isSpellable } from './rules.ts';
import { type AgySignIn, FIRST_WITH_SETTINGS, findSignIn } from './settings.ts';

/** These override saved settings that would allow access outside the workspace, or refuse every edit. */
const CONFINED = { toolPermission: 'request-review', allowNonWorkspaceAccess: false };

export async function prepare(request: AttemptRequest): Promise<Invocation | Halt> {
  const { profile, cwd, readFolders = [], trustWorkspace, view } = request;
  const signIn = findSignIn(request.config, request.version);
  if (signIn.halt) return signIn.halt;
  if (profile === 'permissive') return invoke(request, signIn);
  if (!view) throw new Error('a confined run needs a view');
  const hazard = trustWorkspace ? undefined : await findWorkspaceHazard(cwd, ...readFolders);
  if (hazard) return { cause: 'untrusted-workspace', detail: hazard };
  // This also makes ~/.gemini, which a sandbox can show only if it exists.
  const boundary = checkAgent(profile) ?? (await boundaryOf(request, view, signIn.route));
  return 'cause' in boundary ? boundary : invoke(request, signIn, boundary);
}

/** A permissive run has no boundary. */
export function invoke(request: AttemptRequest, signIn: AgySignIn, boundary?: Boundary): Invocation {
  const { prompt, cwd, model, effort, schema, conversation } = request;
  const folder = () => boundary?.temporary ?? request.scratch();
  const args = [
    ...['--input-format', 'stream-json', '--output-format', 'stream-json', '--disable-slash-commands'],
    ...['--add-dir', cwd, '--print-timeout', printTimeout(request.timeoutMs + mostExtraMs())],
    ...addedFolders(request).flatMap((folder) => ['--add-dir', folder]),
    ...(boundary ? confined(request, signIn, boundary) : permissive(signIn)),
    ...(model ? ['--model', model] : []),
    ...(effort ? ['--effort', effort] : []),
    ...(schema ? ['--json-schema', inlineOrSaved(withoutNullEnums(schema.json), 'schema.json', folder)] : []),
    ...(conversation ? ['--conversation', conversation] : []),
  ];
  return {
    args,
    env: { ...signIn.env, ...(boundary && temporaryVariables(boundary.temporary)) },
    outer: boundary?.outer,
    reader: new AgyReader(historyOf(conversation)),
    route: signIn.route,
    stdin: `${JSON.stringify({ event: 'user', message: { content: prompt } })}\n`,
  };
}

const ERROR_KEPT_MS = 7 * 86_400_000;

/** A conversation's last error is remembered, since agy may repeat it after a later turn that went well. */
function historyOf(conversation: string | undefined): History {
  const kept = (error: string) => clip(scrub(error), 1000);
  return {
    isResumed: conversation !== undefined,
    had: (error) =>
      conversation !== undefined && recall('turn-errors', conversation, ERROR_KEPT_MS) === kept(error),
    keep(id, error) {
      if (isIdentifier(id)) tryOr(() => remember('turn-errors', id, kept(error), ERROR_KEPT_MS), undefined);
    },
  };
}

/** agy's own timeout is a little shorter than ours, so that it can hand over what it has. A job may be extended, so there only ours counts. */
function printTimeout(timeoutMs: number): string {
  const ms = Math.max(1, Math.floor(timeoutMs - Math.min(10_000, timeoutMs / 10)));
  return ms < 1000 ? `${ms}ms` : `${Math.floor(ms / 1000)}s`;
}

/** An edit run may write in every added folder unless a rule denies it, and no rule can deny one around the workspace. */
function addedFolders({ profile, cwd, readFolders = [] }: AttemptRequest): string[] {
  if (profile !== 'edit') return readFolders;
  return readFolders.filter(
    (folder) => !isInside(folder, cwd) && !isInside(cwd, folder) && isSpellable(folder),
  );
}

function permissive({ args }: AgySignIn): string[] {
  return process.env.AGY_NO_HEADLESS_AUTOAPPROVE === '1' ? args : ['--dangerously-skip-permissions', ...args];
}

function confined(
  request: AttemptRequest,
  signIn: AgySignIn,
  { permissions, temporary }: Boundary,
): string[] {
  const agent = ['--agent', agentName(request.profile)];
  if (!isAtLeast(request.version, FIRST_WITH_SETTINGS)) return agent;
  const edits = request.profile === 'edit';
  // The empty mode undoes Auto, which headless runs default to and which approves edits. It would win over --mode.
  const json = JSON.stringify({
    agentMode: edits ? undefined : '',
    ...CONFINED,
    permissions,
    ...signIn.settings,
  });
  const settings = inlineOrSaved(json, 'settings.json', () => temporary);
  return [...agent, ...(edits ? ['--mode', 'accept-edits'] : []), '--settings', settings];
}

/** agy takes its settings and a schema as JSON, or as the path of a file. */
const inlineOrSaved = (json: string, name: string, folder: () => string): string =>
  fitsArgument(json) ? json : writePrivate(join(folder(), name), json);

/** Gemini refuses null as an enum member. Our own check still uses the caller's schema. */
function withoutNullEnums(schema: JsonObject): string {
  return JSON.stringify(schema, (key, value: unknown) =>
    key === 'enum' && Array.isArray(value) ? value.filter((member) => member !== null) : value,
  );
}
