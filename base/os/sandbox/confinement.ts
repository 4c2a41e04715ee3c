import { accessSync, constants, existsSync, lstatSync } from 'node:fs';
import { configFile, stateHome } from '../../config/environment.ts';
import { tryOr } from '../../errors.ts';
import { entriesOf } from '../folders.ts';
import { dirname, isAbsolute, join, tmpdir } from '../path.ts';
import { homeFolders, isInside, isSystemPath, realPath, SYSTEM_FOLDERS } from '../paths.ts';
import type { Launch } from '../processes/supervise.ts';

/**
 * What a program may reach besides the system's own folders, which are always readable. Everything else is out of
 * reach. Paths are absolute, and one that does not exist is skipped. Of two nested paths the inner one decides.
 * Of two equal ones, `hide` beats `write`, which beats `read`.
 */
export interface Confinement {
  read: string[];
  write: string[];
  /** Files and folders inside the above, or inside the system's folders, that can be neither read nor written. */
  hide: string[];
  /** Without it, the program has only its own loopback. */
  network: boolean;
  /** The user has granted local services. An older Landlock, which can only close all Unix sockets, then closes none. */
  localServices?: boolean;
  /** For a vendor: keeps the keyring, D-Bus and the system services of macOS. */
  services?: boolean;
}

/** One way to confine a program. It counts as a sandbox only once the probe has shown that it holds. */
export interface Mechanism {
  name: 'bubblewrap' | 'landlock' | 'seatbelt';
  /** The caller names a private TMPDIR in `write`. The result must be run by `supervise` or `capture`, unchanged. */
  wrap(launch: Launch, confinement: Confinement): Launch;
  /** Plain sentences on what this sandbox cannot close. */
  leftOpen(confinement: Confinement): string[];
}

/** The command that a sandbox runs. It tells `supervise` that the sandbox stands, and then becomes the program. */
export const announced = ({ file, args }: Launch): string[] => [
  ...['/bin/sh', '-c', 'echo >&4 && exec "$@" 3<&- 4>&-', 'sh'],
  ...[file, ...args],
];

export type Access = 'read' | 'write' | 'hide';

/** Real paths, outermost first. Each decides for what is inside it, until an inner one does. */
export type Layers = Map<string, Access>;

/** What programs read outside the system's folders. Those in /etc are often links that lead out of it. */
const SYSTEM_FILES = [
  ...['/etc/resolv.conf', '/etc/hosts', '/etc/localtime', '/etc/machine-id', '/etc/ssl/certs'],
  ...['/var/lib/ca-certificates', '/var/cache/fontconfig', '/var/lib/sss/mc', '/var/lib/sss/pipes/nss'],
];
const NAME_SERVICES = ['/run/systemd/resolve', '/run/nscd'];
const CERTIFICATES =
  /^(SSL_CERT_(FILE|DIR)|NIX_SSL_CERT_FILE|NODE_EXTRA_CA_CERTS|\w+_CA_BUNDLE|GIT_SSL_CAINFO)$/;
/** Projects and databases that live among the system's folders. */
const NOT_SYSTEM = [
  '/usr/src',
  '/usr/local/src',
  '/usr/local/var',
  '/opt/homebrew/var',
  '/Library/Keychains',
];

/** Everything that a confinement shows, as it was spelled. */
export function shownPaths(confinement: Confinement, env: NodeJS.ProcessEnv): string[] {
  return [...SYSTEM_FOLDERS, ...SYSTEM_FILES, ...namedPaths(confinement, env)];
}

/** What a confinement shows besides the system. */
export function namedPaths(
  { read, write, network, services }: Confinement,
  env: NodeJS.ProcessEnv,
): string[] {
  const certificates = Object.keys(env).flatMap(
    (name) => (CERTIFICATES.test(name) && env[name]?.split(':')) || [],
  );
  return [
    ...read,
    ...write,
    ...(network ? [...NAME_SERVICES, ...certificates] : []),
    ...(services ? keyringSockets(env) : []),
  ].filter((path) => isAbsolute(path));
}

function keyringSockets({
  DBUS_SESSION_BUS_ADDRESS: bus = '',
  XDG_RUNTIME_DIR,
}: NodeJS.ProcessEnv): string[] {
  const runtime = XDG_RUNTIME_DIR ?? `/run/user/${process.getuid?.()}`;
  const addressed = bus.match(/(?<=\bpath=)[^,;]+/g) ?? [];
  return [
    ...addressed.map((path) => tryOr(() => decodeURIComponent(path), path)),
    ...['bus', 'keyring'].map((name) => join(runtime, name)),
  ];
}

export const realPaths = (paths: string[]): string[] =>
  paths.filter((path) => isAbsolute(path) && existsSync(path)).map((path) => realPath(path));

export function layersOf(confinement: Confinement, env: NodeJS.ProcessEnv): Layers {
  const named = realPaths(namedPaths(confinement, env));
  const isNamed = (path: string) => named.some((folder) => isInside(path, folder));
  const ours = realPaths([stateHome(), dirname(configFile()), tmpdir(), ...NOT_SYSTEM]).filter(isSystemPath);
  // A link needs no hiding when it leads out, and hiding its target could take away a part of the system.
  const hidden = confinement.hide.filter((path) => !isLink(path) || isNamed(realPath(path)));
  const wanted: Layers = new Map();
  const want = (paths: string[], access: Access) => {
    for (const path of paths) wanted.set(path, access);
  };
  want([...homeFolders(), ...[...ours, ...machineSecrets()].filter((path) => !isNamed(path))], 'hide');
  want([...realPaths([...SYSTEM_FOLDERS, ...SYSTEM_FILES]), ...named], 'read');
  want(realPaths(confinement.write), 'write');
  want(realPaths(hidden), 'hide');

  const layers: Layers = new Map();
  for (const [path, access] of [...wanted].sort(([a], [b]) => a.length - b.length))
    if (accessTo(path, layers) !== access) layers.set(path, access);
  return layers;
}

export function accessTo(path: string, layers: Layers): Access {
  return layers.get(path) ?? (path === '/' ? 'hide' : accessTo(dirname(path), layers));
}

const isLink = (path: string) => tryOr(() => lstatSync(path).isSymbolicLink(), false);

let secrets: string[] | undefined;

/** What we can read in /etc although not everyone may: for root, the password hashes and the machine's keys. */
function machineSecrets(): string[] {
  secrets ??= realPaths(['/etc', '/usr/local/etc']).flatMap(privateEntries);
  return secrets;
}

export function privateEntries(folder: string): string[] {
  return entriesOf(folder).flatMap((entry) => {
    if (entry.isSymbolicLink()) return [];
    const path = `${folder}/${entry.name}`;
    if (tryOr(() => lstatSync(path).mode, 0) & constants.S_IROTH)
      return entry.isDirectory() ? privateEntries(path) : [];
    return tryOr(() => accessSync(path, entry.isDirectory() ? constants.X_OK : constants.R_OK) ?? [path], []);
  });
}
