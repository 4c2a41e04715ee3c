import { existsSync } from 'node:fs';
import { userInfo } from 'node:os';
import { configFile, stateHome, xdgFolder } from '../config/environment.ts';
import { tryOr } from '../errors.ts';
import { entriesOf } from '../os/folders.ts';
import { delimiter, dirname, homedir, join, standardPath } from '../os/path.ts';
import { findRepositoryRoot, isFolder, isInside, realPath } from '../os/paths.ts';
import { systemCredentials } from '../os/places.ts';

const words = (text: string) => text.trim().split(/\s+/);

const IN_HOME = words(`
  .ssh .gnupg .password-store .pki .netrc .git-credentials .git-credential-cache .pgpass .my.cnf .vault-token
  .aws .azure .oci .boto .s3cfg .gsutil .kube .docker .terraform.d .terraformrc .pulumi/credentials.json
  .npmrc .yarnrc .yarnrc.yml .pypirc .gem/credentials .cargo/credentials .cargo/credentials.toml
  .m2/settings.xml .gradle/gradle.properties .composer/auth.json .cache/huggingface/token
  .gemini .antigravity .claude .claude.json .codex .mozilla .bash_history .zsh_history`);
const IN_CONFIG = words(`
  agy-dispatch gcloud doctl rclone helm containers gh hub glab-cli github-copilot git/credentials op sops
  npm pnpm/rc pip pypoetry/auth.toml composer/auth.json claude anthropic Antigravity google-chrome chromium`);
const IN_DATA = words('keyrings kwalletd python_keyring uv/credentials');
/** Each of these variables moves one of the places above. */
const MOVED_BY = words(`
  GNUPGHOME PASSWORD_STORE_DIR NETRC PGPASSFILE SSH_AUTH_SOCK AWS_SHARED_CREDENTIALS_FILE AWS_CONFIG_FILE
  AWS_WEB_IDENTITY_TOKEN_FILE AZURE_CONFIG_DIR CLOUDSDK_CONFIG GOOGLE_APPLICATION_CREDENTIALS KUBECONFIG
  DOCKER_CONFIG REGISTRY_AUTH_FILE GH_CONFIG_DIR NPM_CONFIG_USERCONFIG npm_config_userconfig
  CLAUDE_CONFIG_DIR CODEX_HOME`);

/** Such a folder holds keys wherever it is, as in a backup of a home folder. */
export const KEY_FOLDER = /\/\.(?:ssh|aws|azure|gnupg|kube|password-store)(?:\/|$)/i;
export const SYSTEM_FOLDER =
  /^(?:\/(?:proc|sys|dev(?!\/shm\/))|[A-Z]:\/(?:Windows|WINDOWS|windows)(?!\/(?:System)?(?:Temp|TEMP|temp)\/))(?:\/|$)/;

/** `$HOME`, and the account's own home folder if that is another. */
const homeFolders = (): string[] => [
  ...new Set([homedir(), tryOr(() => standardPath(userInfo().homedir), homedir())]),
];

/** Whether this real path is a home folder or lies above one. */
export const holdsHome = (folder: string): boolean =>
  homeFolders().some((home) => isInside(realPath(home), folder));

/** Where credentials usually are, and our own state and configuration. */
export function credentialPaths(): string[] {
  const { env } = process;
  const homes = homeFolders();
  const inHomes = (name: string) => homes.map((home) => join(home, name));
  const under = (folders: string[], names: string[]) =>
    [...new Set(folders.map((folder) => join(folder, '/')))].flatMap((folder) =>
      names.map((name) => folder + name),
    );
  const paths = [
    ...under(homes, [...IN_HOME, '.local/state/agy-dispatch']),
    ...under([xdgFolder('CONFIG', '.config'), ...inHomes('.config')], IN_CONFIG),
    ...under([xdgFolder('DATA', '.local/share'), ...inHomes('.local/share')], IN_DATA),
    ...under(env.CARGO_HOME ? [env.CARGO_HOME] : [], ['credentials', 'credentials.toml']),
    ...under(env.GEMINI_CLI_HOME ? [env.GEMINI_CLI_HOME] : [], ['.gemini']),
    ...MOVED_BY.flatMap((name) => env[name]?.split(delimiter).map(standardPath) ?? []),
    ...systemCredentials(),
    stateHome(),
    dirname(configFile()),
  ];
  const places = [...new Set(paths)].filter(Boolean);
  return [...places, ...places.filter((path) => existsSync(path)).flatMap(linkedFiles)];
}

/** The real paths of those places that exist. A variable that names the home folder itself does not make it one. */
export function existingCredentials(): string[] {
  const existing = credentialPaths().filter((path) => existsSync(path));
  return existing.map((path) => realPath(path)).filter((path) => !holdsHome(path));
}

/** The place of credentials in which this real folder lies. Hosts, and we, also keep checkouts in such places. */
export function credentialsAround(folder: string): string | undefined {
  const keys = KEY_FOLDER.exec(folder);
  if (keys) return folder.slice(0, keys.index + keys[0].length);
  const repository = findRepositoryRoot(folder) ?? '/';
  const isWork = (place: string) =>
    (repository !== place && isInside(repository, place)) ||
    ['worktrees', 'plans'].some((name) => isInside(folder, join(place, name)));
  return existingCredentials().find((place) => isInside(folder, place) && !isWork(place));
}

/** Dotfile managers keep the real file elsewhere, and leave a link to it. */
function linkedFiles(folder: string): string[] {
  const links = entriesOf(folder).filter((entry) => entry.isSymbolicLink());
  return links.map(({ name }) => join(folder, name)).filter((path) => !isFolder(path));
}
