import { entriesOf } from '../folders.ts';
import { dirname, join } from '../path.ts';
import { ancestors, homeFolders, isFolder, isInside } from '../paths.ts';
import type { Launch } from '../processes/supervise.ts';
import {
  accessTo,
  announced,
  type Confinement,
  type Layers,
  layersOf,
  type Mechanism,
  namedPaths,
  realPaths,
} from './confinement.ts';
import { machinePorts, machineSockets } from './listeners.ts';
import { type Perl, perlCommand, perlInput, seccompFilter } from './system-calls.ts';

/** The version of Landlock that first had each feature. */
const SINCE = { refer: 2, truncate: 3, tcp: 4, ioctl: 5, scopes: 6, unixSockets: 9, udp: 10 };

const [EXECUTE, WRITE_FILE, READ_FILE, READ_DIR, MAKE_CHAR, MAKE_BLOCK] = [1, 2, 4, 8, 1 << 6, 1 << 11];
const [REFER, TRUNCATE, IOCTL, CONNECT_UNIX] = [1 << 13, 1 << 14, 1 << 15, 1 << 16];
const [CONNECT_TCP, SEND_UDP, SCOPE_ABSTRACT_SOCKETS, SCOPE_SIGNALS] = [2, 8, 1, 2];
const O_PATH = 0o10000000;
const FIRST_RIGHTS = REFER - 1;
const FILE_RIGHTS = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE | IOCTL | CONNECT_UNIX;
const RIGHTS = {
  hide: 0,
  read: EXECUTE | READ_FILE | READ_DIR,
  write: (FIRST_RIGHTS & ~MAKE_CHAR & ~MAKE_BLOCK) | REFER | TRUNCATE,
};
const DEVICES = ['null', 'zero', 'full', 'random', 'urandom', 'tty', 'ptmx', 'pts'].map(
  (name) => `/dev/${name}`,
);

/** Prints the kernel's version of Landlock, or -1. */
export const ASK_VERSION = ['-e', 'print syscall(444, 0, 0, 1)'];

/** Root keeps only the capability to pass over a file's permissions, which a checkout of another owner needs. */
const steps = ({ calls }: Perl) => `
my ($files, $net, $scopes, $ports, $filter) = splice(@words, 0, 5);
my $set = must(syscall(444, my $handled = pack('QQQ', $files, $net, $scopes), 24, 0), 'make a rule set');
while (my ($path, $rights) = splice(@words, 0, 2)) {
  sysopen(my $file, $path, ${O_PATH}) or next;
  must(syscall(445, $set, 1, my $rule = pack('Ql', $rights, fileno $file), 0), 'add a path');
}
if ($net) {
  my %closed = map { $_ => 1 } split /,/, $ports;
  $closed{$_} or syscall(445, $set, 2, my $rule = pack('QQ', $net, $_), 0) for 1024 .. 65535;
}
keep_capabilities(2) == 0 or must(keep_capabilities(0), 'drop capabilities');
must(syscall(${calls.prctl}, 38, 1, 0, 0, 0), 'give up new privileges');
must(syscall(446, $set, 0), 'apply its rules');
$filter = pack('H*', $filter);
my $program = pack('Sx6P', length($filter) / 8, $filter);
must(syscall(${calls.prctl}, 22, 2, $program, 0, 0), 'filter system calls') if $filter;`;

export function landlock(perl: Perl, version: number): Mechanism {
  const has = (feature: keyof typeof SINCE) => version >= SINCE[feature];
  const bit = (feature: keyof typeof SINCE, value: number) => (has(feature) ? value : 0);
  /** An older kernel can only forbid all Unix sockets, a test's own too. That is worth it where there is a service. */
  const forbidsUnixSockets = ({ localServices, services }: Confinement) =>
    !has('unixSockets') && !localServices && !services && machineSockets().length > 0;

  function wrap(launch: Launch, confinement: Confinement): Launch {
    const { network, services } = confinement;
    const files =
      FIRST_RIGHTS |
      bit('refer', REFER) |
      bit('truncate', TRUNCATE) |
      bit('ioctl', IOCTL) |
      bit('unixSockets', CONNECT_UNIX);
    const net = network ? 0 : bit('tcp', CONNECT_TCP) | bit('udp', SEND_UDP);
    const scopes = bit('scopes', SCOPE_SIGNALS | (services ? 0 : SCOPE_ABSTRACT_SOCKETS));
    const close = {
      network: !network,
      unixSockets: forbidsUnixSockets(confinement),
      truncate: !has('truncate'),
    };
    const grants = grantsOf(confinement, launch.env)
      .map(([path, rights]): [string, number] => [path, rights & files & (isFolder(path) ? ~0 : FILE_RIGHTS)])
      .filter(([, rights]) => rights);
    const rules = [
      files,
      net,
      scopes,
      net ? machinePorts().join() : '',
      seccompFilter(perl, close),
      ...grants.flat(),
    ];
    const args = [...perlCommand(perl, 3, steps(perl)).slice(1), ...announced(launch)];
    return { ...launch, file: perl.file, args, env: {}, sandbox: { rules: [perlInput(launch.env, rules)] } };
  }

  function leftOpen(confinement: Confinement): string[] {
    const { network, services } = confinement;
    const nested = [...new Set(insideWritable(layersOf(confinement, {})).map((path) => dirname(path)))];
    const folders = `${nested.slice(0, 3).join(', ')}${nested.length > 3 ? ' and others' : ''}`;
    const isUnixOpen = !has('unixSockets') && !forbidsUnixSockets(confinement);
    return [
      "Other programs' command lines, terminals and shared memory stay in reach, and any file's mode and times can be changed.",
      confinement.hide.length > 0 && 'The names of hidden files can be listed.',
      nested.length > 0 && services && `Hidden and read-only paths in ${folders} stay readable and writable.`,
      nested.length > 0 &&
        !services &&
        `To protect what is hidden or read-only in ${folders}, nothing can be created or removed directly there or in a folder above.`,
      network && "With the network, the machine's own ports can be reached too.",
      !network &&
        has('tcp') &&
        'Ports from 1024 up can be reached on any host, except those on which this machine was listening at the start.',
      !network && !has('tcp') && "The network and the machine's own ports stay open.",
      !network && has('tcp') && !has('udp') && 'UDP stays open, and with it DNS.',
      isUnixOpen && "The machine's Unix sockets, such as Docker's and D-Bus, stay open.",
      forbidsUnixSockets(confinement) &&
        "To close the machine's Unix sockets, a program cannot have any of its own.",
      !has('scopes') && "The user's other processes can be sent signals.",
      !has('truncate') && 'A file that can be read can also be emptied.',
    ].filter((sentence) => typeof sentence === 'string');
  }

  return { name: 'landlock', wrap, leftOpen };
}

/** The layers that take a right away inside a writable folder. */
const insideWritable = (layers: Layers): string[] =>
  [...layers.keys()].filter(
    (path) =>
      layers.get(path) !== 'write' && ancestors(path).some((folder) => layers.get(folder) === 'write'),
  );

/**
 * Landlock only adds rights, and a folder's rights hold for all that is in it. So a folder that holds something with
 * fewer rights gets only those, and its other entries are granted one by one.
 */
function grantsOf(confinement: Confinement, env: NodeJS.ProcessEnv): [path: string, rights: number][] {
  const layers = layersOf({ ...confinement, write: ['/dev/shm', ...confinement.write] }, env);
  // A vendor that could not create a file would be useless, and it has rules of its own for these paths.
  if (confinement.services) for (const path of insideWritable(layers)) layers.delete(path);
  const homes = homeFolders();
  const limits = new Map<string, number>();
  for (const [path, access] of layers) {
    const limit = RIGHTS[access] | (homes.includes(path) ? 0 : READ_DIR);
    for (const folder of ancestors(path).slice(1)) limits.set(folder, limit & (limits.get(folder) ?? ~0));
  }
  function grant(path: string): [string, number][] {
    const rights = RIGHTS[accessTo(path, layers)];
    const possible = rights & (limits.get(path) ?? ~0);
    if (possible === rights) return [[path, rights]];
    const entries = entriesOf(path).filter((entry) => !entry.isSymbolicLink());
    return [
      [path, possible],
      ...entries
        .map(({ name }) => join(path, name))
        .filter((entry) => !layers.has(entry))
        .flatMap(grant),
    ];
  }
  const sockets = realPaths(namedPaths(confinement, env)).filter((path) =>
    confinement.network
      ? ![...layers].some(([inner, access]) => access === 'hide' && isInside(inner, path))
      : !isFolder(path),
  );
  return [
    ...[...layers.keys()].flatMap(grant),
    ...sockets.map((path): [string, number] => [path, CONNECT_UNIX]),
    ...DEVICES.map((path): [string, number] => [path, READ_FILE | WRITE_FILE | TRUNCATE | IOCTL]),
    ['/proc', READ_FILE | READ_DIR],
  ];
}
