import { readFileSync } from 'node:fs';
import { gitGlobs } from '../../../base/glob.ts';
import { COMMAND_LINE_BYTES, fitsArgument } from '../../../base/os/conventions.ts';
import { withDriveAsFolder } from '../../../base/os/drives.ts';
import { join } from '../../../base/os/path.ts';
import { ancestors } from '../../../base/os/paths.ts';
import { writePrivate } from '../../../base/store/files.ts';
import type { Halt } from '../../../classifier/evidence.ts';
import { keepsConversation } from '../conversations.ts';
import { hostPrompt, IMAGE_TYPES, mediaOf } from '../prompt.ts';
import { locateProject, readSettings, refuseCrowd, refuseNotKept } from '../settings.ts';
import type { AttemptRequest, Call, Invocation } from '../vendor.ts';
import { claudeHome } from './home.ts';
import { ClaudeReader } from './reader.ts';
import { denialsOf, denialsOfView } from './rules.ts';
import { routeOf } from './settings.ts';

const PROJECT_FILES = ['.claude/settings.json', '.claude/settings.local.json'];

export const prepare = (request: AttemptRequest): Promise<Invocation | Halt> =>
  carry(request).catch(refuseNotKept);

/** `--restricted` ignores every settings file but the one that we name, so that one holds what must survive. */
async function carry(request: AttemptRequest): Promise<Invocation | Halt> {
  // Grep gets each rule as an argument. Once the system refuses so many, it says that nothing matches.
  const crowd = refuseCrowd(request.view?.hidden.map(({ path }) => path) ?? [], COMMAND_LINE_BYTES);
  if (crowd) return crowd;

  const { user, file, deny } = await readDenials(request);
  const permissions = { deny: [...new Set([...deny, ...denialsOfView(request)])] };
  const settings = JSON.stringify({ ...routeOf(user, file), permissions });
  return invoke(request, writePrivate(join(request.scratch(), 'settings.json'), settings));
}

async function readDenials(place: Pick<Call, 'cwd' | 'copyOf'>) {
  const home = claudeHome(place.cwd);
  const file = join(home, 'settings.json');
  const user = await readSettings(file, JSON.parse);
  const project = await locateProject(place);
  const deny = denialsOf(user, file, { ...project, base: home });
  for (const { folder, base } of project.sources) {
    for (const path of PROJECT_FILES.map((name) => join(folder, name)))
      deny.push(
        ...denialsOf(await readSettings(path, JSON.parse), path, { ...project, base, starts: [base] }),
      );
  }
  return { user, file, deny };
}

/** `denialsOf` gives every rule in an absolute spelling too, so only those are matched, and in any case. */
export async function withoutDenied(files: string[], cwd: string): Promise<string[]> {
  const { deny } = await readDenials({ cwd });
  if (deny.some((rule) => /^\s*(?:\*|Read(?:\(\*?\))?)\s*$/.test(rule))) return [];
  const globs = deny.flatMap(
    (rule) => /^(?:Read|Grep)\(\/\/(.*?)\/?\)$/s.exec(rule)?.[1]?.toLowerCase() ?? [],
  );
  const isDenied = gitGlobs(globs);
  const matches = (path: string) => isDenied(withDriveAsFolder(path).slice(1).toLowerCase());
  return files.filter((file) => !ancestors(file).some(matches));
}

/** Claude validates by draft-07, in which these would be unknown or would change what `items` means. */
const LATER_DRAFT =
  /"(?:\$schema|\$dynamicRef|prefixItems|unevaluated\w+|dependent(?:Required|Schemas)|m(?:in|ax)Contains)":/;

function invoke(request: AttemptRequest, settingsFile: string): Invocation {
  const { vendor, profile, model, effort, schema, conversation, readFolders = [] } = request;
  const tools = vendor.tools[profile] ?? [];
  const json = schema && JSON.stringify(schema.json);
  const inline = json && fitsArgument(json) && !LATER_DRAFT.test(json) ? json : undefined;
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
    reader: new ClaudeReader(),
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

const PDF = 'application/pdf';

/** One line of stream-json input. It has a single text block, so that only its opening could be a slash command. */
function userMessage(call: Call, text: string): string {
  const media = mediaOf(call, [...IMAGE_TYPES, PDF]).map(({ path, mediaType }) => ({
    type: mediaType === PDF ? 'document' : 'image',
    source: { type: 'base64', media_type: mediaType, data: readFileSync(path, 'base64') },
  }));
  const message = { role: 'user', content: [...media, { type: 'text', text }] };
  return `${JSON.stringify({ type: 'user', message })}\n`;
}
