import { existsSync, statSync } from 'node:fs';
import { stringify } from 'smol-toml';
import { asObject, type JsonObject } from '../../../base/json.ts';
import { link } from '../../../base/os/conventions.ts';
import { hasDrive, withBackslashes } from '../../../base/os/drives.ts';
import { removeFolder } from '../../../base/os/folders.ts';
import { join } from '../../../base/os/path.ts';
import { DAY_MS, listFolder, makeFolder, statePath, writePrivate } from '../../../base/store/files.ts';
import type { AttemptRequest } from '../vendor.ts';
import type { Carried } from './settings.ts';
import { offeredTools } from './tools.ts';

/** These are only linked, so that Gemini CLI itself reads them where they lie. */
const SIGN_IN = ['oauth_creds.json', 'gemini-credentials.json', 'google_accounts.json', 'installation_id'];
const MODEL_CHAINS = ['preview', 'auto-preview', 'default', 'auto-default', 'lite'];
const PROJECT = 'workspace';

interface Contents {
  carried: Carried;
  rules: JsonObject[];
  /** The name of the slash command that passes the prompt on. */
  command: string;
  /** Where the conversation is kept, since it must outlast the run. */
  chats: string;
}

/** Makes a home without the user's hooks, MCP servers, extensions, skills, memory and approvals. */
export function makeHome(request: AttemptRequest, { carried, rules, command, chats }: Contents): string {
  const home = request.scratch(parentOfHomes());
  const folder = join(home, '.gemini');
  const tools = offeredTools(request.profile);
  const write = (name: string, text: string) => writePrivate(join(folder, name), text);

  write('settings.json', JSON.stringify(settingsOf(request, tools, carried.settings)));
  write('policies/tools.toml', stringify({ rule: rules }));
  // Each rule has a file of its own, because Gemini CLI skips a whole file for one bad rule.
  for (const [index, rule] of carried.denials.entries())
    write(
      `policies/denial-${index}.toml`,
      stringify({ rule: [{ ...rule, decision: 'deny', priority: 999 }] }),
    );
  write(`commands/${command}.toml`, stringify({ prompt: 'The task follows.' }));
  // On Windows, Gemini CLI looks a project up in lower case.
  const project = hasDrive(request.cwd) ? withBackslashes(request.cwd).toLowerCase() : request.cwd;
  write('projects.json', JSON.stringify({ projects: { [project]: PROJECT } }));
  link(chats, join(makeFolder(join(folder, 'tmp', PROJECT)), 'chats'));
  for (const name of SIGN_IN.filter((name) => existsSync(join(carried.folder, name))))
    link(join(carried.folder, name), join(folder, name));
  return home;
}

function settingsOf({ readFolders = [] }: AttemptRequest, tools: string[], user: JsonObject): JsonObject {
  const ours = {
    // No other tool exists in the run, so no policy can allow one, not even the system's.
    tools: { core: tools },
    // With GEMINI_CLI_TRUST_WORKSPACE=false, this lets it run in a folder that it does not trust.
    security: { folderTrust: { enabled: false } },
    advanced: { ignoreLocalEnv: true },
    context: {
      includeDirectories: readFolders,
      // Its own picture of the folders would name hidden files.
      includeDirectoryTree: false,
      // Our rules hide what Git ignores, and leave the dependencies readable.
      fileFiltering: { respectGitIgnore: false, ...asObject(asObject(user.context).fileFiltering) },
    },
    hooksConfig: { enabled: false },
    skills: { enabled: false },
    experimental: { enableAgents: false, dynamicModelConfiguration: true },
    // With these chains empty, it cannot silently fall back on another model, or try more often than we allow.
    modelConfigs: { modelChains: Object.fromEntries(MODEL_CHAINS.map((name) => [name, []])) },
    general: {
      // By default, it retries a failing server for minutes, and prints no event meanwhile.
      maxAttempts: 2,
      plan: { enabled: false },
      topicUpdateNarration: false,
      sessionRetention: { enabled: false },
      enableAutoUpdate: false,
      enableAutoUpdateNotification: false,
    },
  };
  const merged = Object.entries(ours).map(([key, value]) => [key, { ...asObject(user[key]), ...value }]);
  return { ...user, ...Object.fromEntries(merged) };
}

/** Gemini CLI keeps its own conversations for as long. */
const CONVERSATION_DAYS = 30;
/** A run lasts a day at most, so an older home was left by a call that was killed. */
const HOME_DAYS = 2;

const conversations = () => statePath('gemini-conversations');
const homes = () => statePath('gemini-homes');

/** Gemini CLI saves a renewed sign-in in the run's home, so the homes lie in our private state folder. */
export const parentOfHomes = (): string => makeFolder(homes());

/** A run can read and write the folder of its conversations, so each conversation has a folder to itself. */
export const conversationFolder = (id: string): string => makeFolder(join(conversations(), id));

/** The file that the first run began, and that a resumed run adds to. Until there is one, this is the folder. */
export function transcriptOf(id: string): string {
  const folder = join(conversations(), id);
  return join(folder, listFolder(folder).sort()[0] ?? '');
}

/** Removes abandoned homes, and every old conversation except the one that is about to be resumed. */
export function pruneFolders(resumed?: string): void {
  for (const home of listFolder(homes()).map((name) => join(homes(), name)))
    if (isOlder(home, HOME_DAYS)) removeFolder(home);
  for (const id of listFolder(conversations()))
    if (id !== resumed && isOlder(transcriptOf(id), CONVERSATION_DAYS))
      removeFolder(join(conversations(), id));
}

function isOlder(path: string, days: number): boolean {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats !== undefined && Date.now() - stats.mtimeMs > days * DAY_MS;
}
