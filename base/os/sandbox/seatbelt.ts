import { join } from '../path.ts';
import { ancestors, homeFolders, isFolder } from '../paths.ts';
import {
  type Access,
  accessTo,
  announced,
  type Confinement,
  layersOf,
  type Mechanism,
} from './confinement.ts';

/**
 * What every program needs of the file system. Without metadata, no path through a hidden folder could be resolved.
 * The two denied commands, F_MAKECOMPRESSED and F_TRANSFEREXTENTS, can change a file that is open only for reading.
 */
const FILES = `
(allow file-read-metadata)
(allow file-read* (literal "/") (subpath "/private/var/db") (subpath "/private/var/select") (literal "/dev")
  (literal "/dev/random") (literal "/dev/urandom") (literal "/dev/autofs_nowait"))
(allow file-read* file-write-data file-ioctl (subpath "/dev/fd") (literal "/dev/null") (literal "/dev/zero")
  (literal "/dev/tty") (literal "/dev/ptmx") (literal "/dev/dtracehelper"))
(allow file-read* file-write* file-ioctl (require-all (regex #"^/dev/ttys") (extension "com.apple.sandbox.pty")))
(deny system-fcntl (fcntl-command 80 110))`;

/** A vendor keeps everything but files. The Keychain's client takes locks in the user's own cache folder. */
const VENDOR = `
(allow default)
(deny file-read* file-write*)
(allow file-read* file-write* (regex #"^/private/var/folders/[^/]+/[^/]+/C/mds(/|$)"))`;

/** A command gets no service that could start a program outside, or give it a password. */
const COMMAND = `
(deny default)
(allow process-exec process-fork file-map-executable pseudo-tty ipc-posix-sem ipc-posix-shm iokit-get-properties)
(allow signal process-info* mach-priv-task-port (target same-sandbox))
(allow sysctl-read file-test-existence)
(allow system-mac-syscall (mac-policy-name "vnguard") (require-all (mac-policy-name "Sandbox") (mac-syscall-number 67)))
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow sysctl-write (sysctl-name "kern.grade_cputype"))
(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))
(allow system-socket (socket-domain AF_UNIX) (require-all (socket-domain AF_SYSTEM) (socket-protocol 2)))
(allow mach-lookup (global-name-prefix "com.apple.system.opendirectoryd.") (global-name "com.apple.logd")
  (global-name "com.apple.system.logger") (global-name "com.apple.system.notification_center")
  (global-name "com.apple.bsd.dirhelper") (global-name "com.apple.PowerManagement.control")
  (global-name "com.apple.FSEvents"))
(allow network-bind network-inbound (local ip "*:*"))
(allow network-outbound (remote ip "localhost:*"))`;

const NETWORK = `
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow system-socket)
(allow mach-lookup (global-name-prefix "com.apple.SystemConfiguration.") (global-name-prefix "com.apple.trustd")
  (global-name "com.apple.networkd") (global-name "com.apple.ocspd") (global-name "com.apple.dnssd.service")
  (global-name "com.apple.SecurityServer"))`;

/** Of two rules that match, the later one decides. So the outermost layer comes first. */
const RULES: Record<Access, (filter: string) => string> = {
  read: (filter) => `(allow file-read* ${filter})\n(deny file-write* ${filter})`,
  write: (filter) => `(allow file-read* file-write* ${filter})`,
  hide: (filter) => `(deny file-read* file-write* ${filter})`,
};

export const seatbelt = (file: string, listPorts: () => number[]): Mechanism => ({
  name: 'seatbelt',
  wrap(launch, confinement) {
    const isOffline = !confinement.network && !confinement.services;
    const { profile, paths } = profileOf(confinement, launch.env, isOffline ? listPorts() : []);
    const parameters = paths.map((path, index) => `-DP${index}=${path}`);
    return {
      ...launch,
      file,
      args: ['-p', profile, ...parameters, '--', ...announced(launch)],
      sandbox: { rules: [] },
    };
  },
  leftOpen: ({ network, services }) => [
    'Whether a file exists, its size and its times can be seen.',
    services
      ? 'Only files are confined: the network, the Keychain and system services stay open.'
      : network
        ? "With the network, the machine's own ports can be reached too."
        : "The loopback is the machine's own, so a port that starts listening after the start can be reached.",
  ],
});

/** Paths reach the profile only as parameters, so that no name can change its meaning. */
function profileOf(confinement: Confinement, env: NodeJS.ProcessEnv, closedPorts: number[]) {
  const { network, services } = confinement;
  const keychains = homeFolders().map((home) => join(home, 'Library/Keychains'));
  const layers = layersOf(
    services
      ? {
          ...confinement,
          read: ['/Library/Keychains', ...confinement.read],
          write: [...keychains, ...confinement.write],
        }
      : confinement,
    env,
  );
  const paths: string[] = [];
  const parameter = (path: string) => `(param "P${paths.push(path) - 1}")`;
  const rules = [...layers].map(([path, access]) => {
    const filter = `(${isFolder(path) ? 'subpath' : 'literal'} ${parameter(path)})`;
    const sockets =
      access === 'write' && !services
        ? `\n(allow network-bind network-inbound (local unix-socket ${filter}))\n(allow network-outbound (remote unix-socket ${filter}))`
        : '';
    return RULES[access](filter) + sockets;
  });
  // A rule names a path, so renaming a folder above that path would free what is in it.
  // And a link in the place of a writable folder would lead our own code, and the next command's rules, anywhere.
  const folders = [...layers.keys()].flatMap(ancestors).filter(isFolder);
  const pinned = [...new Set(folders)].filter((folder) => accessTo(folder, layers) === 'write');
  const profile = [
    '(version 1)',
    services ? VENDOR : COMMAND,
    network && !services ? NETWORK : '',
    ...rules,
    FILES,
    ...pinned.map((folder) => `(deny file-write-unlink (literal ${parameter(folder)}))`),
    ...closedPorts.map((port) => `(deny network-outbound (remote ip "localhost:${port}"))`),
  ];
  return { profile: profile.join('\n'), paths };
}
