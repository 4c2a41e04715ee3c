import { existsSync } from 'node:fs';
import { holdsHome } from '../../../base/boundary/credentials.ts';
import { entriesOf } from '../../../base/os/folders.ts';
import { homedir, isAbsolute, join, standardPath } from '../../../base/os/path.ts';
import { isInside, realPath } from '../../../base/os/paths.ts';

/** agy's sign-in, settings, hooks, agents and conversations are all in here. */
export const geminiFolder = (): string => join(homedir(), '.gemini');
export const dataFolder = (): string => join(geminiFolder(), 'antigravity-cli');

/** agy keeps each conversation's notes, transcript and fetched pages here, in a folder named by its id. */
export const brainFolder = (): string => join(dataFolder(), 'brain');

/** Both spellings of the brain folder. Every step of a stream is compared with them, so they are found only once. */
let known: { home?: string; spellings: string[] } | undefined;

/** The conversation in whose folder this file lies, if the path leads straight there. */
export function conversationOfNote(given: string): string | undefined {
  const path = standardPath(given);
  const home = homedir();
  if (!known || known.home !== home) known = { home, spellings: [brainFolder(), realPath(brainFolder())] };
  const brain = known.spellings.find((folder) => isInside(path, folder));
  if (brain === undefined) return undefined;
  const names = path.slice(brain.length + 1).split('/');
  if (names.length < 2 || names.some((name) => ['', '..', '.git'].includes(name.toLowerCase())))
    return undefined;
  return realPath(path) === join(realPath(brainFolder()), ...names) ? names[0] : undefined;
}

/** These name the certificates that a proxy or a gateway needs. */
const CERTIFICATE_VARIABLE =
  /^(SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|\w+_CA_BUNDLE|GRPC_DEFAULT_SSL_ROOTS_FILE_PATH|AGY_LLM_GATEWAY_\w+)$/;
const CLOUD_FILE = 'application_default_credentials.json';

/** What agy runs or obeys in later sessions, and has no cause to write during a run. */
const CUSTOMIZATIONS = ['agents', 'hooks.json', 'skills'];

/** The other files in ~/.gemini that agy or Gemini CLI obeys. agy may update them, but not where a model can write. */
const SETTINGS = [
  'settings.json mcp_config.json plugins plugins.json agents.json rules workflows',
  'GEMINI.md AGENTS.md .env extensions commands policies trustedFolders.json',
].flatMap((line) => line.split(' '));

const ownFolders = () => [geminiFolder(), dataFolder(), join(geminiFolder(), 'config')];

/** The paths in ~/.gemini that a run may not change, whether or not they exist. */
export function obeyedPaths(edits: boolean): string[] {
  const names = [...CUSTOMIZATIONS, ...(edits ? SETTINGS : [])];
  return ownFolders().flatMap((folder) => names.map((name) => join(folder, name)));
}

/** What agy itself must be able to reach, besides the system's folders and its own program. */
export function needsOf(usesCloud: boolean, edits: boolean): { read: string[]; write: string[] } {
  const folders = ownFolders();
  const obeyed = obeyedPaths(edits).filter(existsSync);
  const certificates = Object.entries(process.env).flatMap(([name, value = '']) =>
    CERTIFICATE_VARIABLE.test(name) ? value.split(':').filter((path) => /^\/(?!\/)/.test(path)) : [],
  );
  const read = [...obeyed, ...certificates, ...(usesCloud ? cloudCredentials() : [])];
  const write = [...folders, ...linksIn(dataFolder())].filter((path) => !read.includes(path));
  // A dotfile manager keeps the real files elsewhere.
  const linked = folders.flatMap(linksIn).filter((path) => !write.includes(path));
  const isNarrow = (path: string) => isAbsolute(path) && !holdsHome(realPath(path));
  return { read: [...read, ...linked].filter(isNarrow), write: write.filter(isNarrow) };
}

function cloudCredentials(): string[] {
  const { GOOGLE_APPLICATION_CREDENTIALS: named, CLOUDSDK_CONFIG: moved } = process.env;
  if (named) return [named];
  return [join(homedir(), '.config/gcloud'), ...(moved ? [moved] : [])].map((folder) =>
    join(folder, CLOUD_FILE),
  );
}

const linksIn = (folder: string) =>
  entriesOf(folder)
    .filter((entry) => entry.isSymbolicLink())
    .map(({ name }) => join(folder, name));
