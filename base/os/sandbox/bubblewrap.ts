import { existsSync } from 'node:fs';
import { dirname, isAbsolute } from '../path.ts';
import { ancestors, homeFolders, isFolder, isInside, linksOn, realPath } from '../paths.ts';
import type { Launch } from '../processes/supervise.ts';
import {
  type Access,
  accessTo,
  announced,
  type Confinement,
  type Layers,
  layersOf,
  type Mechanism,
  namedPaths,
  realPaths,
  shownPaths,
} from './confinement.ts';
import { machineSockets } from './listeners.ts';
import { joinWords, type Perl, perlCommand, perlInput } from './system-calls.ts';

/** `supervise` has already taken the terminal away, so `--new-session` would add nothing. */
const ISOLATION = ['--unshare-all', '--cap-drop', 'ALL', '--die-with-parent'];
/** The program gets empty ones of its own, since many programs ignore TMPDIR. */
const TEMPORARY = ['/tmp', '/var/tmp'];

const [FILE_MASK, FOLDER_MASK] = ['/dev/.hidden-file', '/dev/.hidden-folder'];
const MASKING = [
  ...['--ro-bind', '/dev/null', FILE_MASK, '--tmpfs', FOLDER_MASK, '--remount-ro', FOLDER_MASK],
  ...['--cap-add', 'CAP_SYS_ADMIN', '--as-pid-1'],
];
/** Perl is also process 1. bubblewrap's own would keep the mounts without masks, and show them in /proc/1/root. */
const maskingSteps = ({ calls }: Perl) => `
must(syscall(${calls.unshare}, 0x20000), 'have mounts of its own');
for my $path (grep { -e } @words) {
  my $mask = -d $path ? '${FOLDER_MASK}' : '${FILE_MASK}';
  must(syscall(${calls.mount}, $mask, $path, 0, 0x1000, 0), 'hide a path');
}
must(keep_capabilities(0), 'drop capabilities');
if (my $program = must(fork // -1, 'start a process')) {
  1 until wait == $program;
  exit($? & 127 ? 128 + ($? & 127) : $? >> 8);
}`;

/** For each mount, bubblewrap reads all the earlier ones, and it stops at 3,000. So `perl` makes the masks if it may. */
export const bubblewrap = (file: string, perl?: Perl): Mechanism => ({
  name: 'bubblewrap',
  wrap(launch, confinement) {
    const layers = layersOf(confinement, launch.env);
    for (const socket of closedSockets(launch, confinement))
      if (accessTo(socket, layers) !== 'hide') layers.set(socket, 'hide');
    const links = lostLinks(launch, confinement, layers);
    // A mask must come before whatever is placed inside it, and before the program enters its folder.
    const inner = [...layers.keys(), ...links.keys()].map((path) => dirname(path));
    const parents = new Set([...inner, realPath(launch.cwd)].flatMap(ancestors));
    const masks = perl
      ? [...layers.keys()].filter((path) => layers.get(path) === 'hide' && !parents.has(path))
      : [];
    for (const path of masks) layers.delete(path);
    const options = [...optionsFor(launch, confinement, layers, links), ...(perl ? MASKING : [])];
    return {
      ...launch,
      file,
      args: [
        '--args',
        '3',
        '--',
        ...(perl ? perlCommand(perl, 4, maskingSteps(perl)) : []),
        ...announced(launch),
      ],
      env: perl ? {} : launch.env,
      sandbox: { rules: [joinWords(options), perl ? perlInput(launch.env, masks) : ''], staysOutside: true },
    };
  },
  leftOpen: ({ network }) =>
    network ? ["With the network, the machine's own ports and abstract sockets can be reached too."] : [],
});

type Links = Map<string, string>;

function optionsFor(launch: Launch, confinement: Confinement, layers: Layers, links: Links): string[] {
  const cwd = realPath(launch.cwd);
  const mounts = [...new Map([...scaffolding(layers), ...layers])].sort(([a], [b]) => a.length - b.length);
  const own = [...['--dev', '/dev', '--proc', '/proc'], ...TEMPORARY.flatMap((path) => ['--tmpfs', path])];
  const emptied = mounts.filter(([path, access]) => access === 'hide' && isFolder(path));
  return [
    ...ISOLATION,
    ...(confinement.network ? ['--share-net'] : []),
    ...mounts.filter(([path]) => path === '/').flatMap(mount),
    ...own,
    ...mounts.filter(([path]) => path !== '/').flatMap(mount),
    ...[...links].flatMap(([link, target]) => ['--symlink', target, link]),
    ...(accessTo(cwd, layers) === 'hide' ? ['--dir', cwd] : []),
    ...emptied.flatMap(([path]) => ['--remount-ro', path]),
    ...(layers.has('/') ? [] : ['--remount-ro', '/']),
    ...['--chdir', cwd],
  ];
}

function mount([path, access]: [string, Access]): string[] {
  if (access !== 'hide') return [access === 'write' ? '--bind' : '--ro-bind', path, path];
  // A plain bind forbids devices, so the file cannot be opened at all.
  return isFolder(path) ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path];
}

/** The folders in /tmp that only lead to a mount. A write there must fail, and not seem to work and then vanish. */
function scaffolding(layers: Layers): [string, Access][] {
  return [...layers.keys(), ...homeFolders()].flatMap((path) => {
    const top = /^(\/var)?\/tmp\/[^/]+/.exec(path)?.[0];
    return top && accessTo(top, layers) === 'hide' ? [[top, 'hide']] : [];
  });
}

/** A read-only mount does not stop a program from connecting to a socket in it. */
function closedSockets({ env }: Launch, confinement: Confinement): string[] {
  const named = realPaths(namedPaths(confinement, env));
  const isOpen = (socket: string) =>
    named.some((path) => (confinement.network ? isInside(socket, path) : socket === path));
  return realPaths(machineSockets()).filter((socket) => !isOpen(socket));
}

/** The links on the way to what is shown, such as /bin or a linked home, which lie in no folder that is shown. */
function lostLinks({ file, cwd, env }: Launch, confinement: Confinement, layers: Layers): Links {
  const used = [file, cwd, env.HOME ?? '', env.TMPDIR ?? '', ...(env.PATH ?? '').split(':')];
  const paths = [...shownPaths(confinement, env), ...used].filter(
    (path) => isAbsolute(path) && existsSync(path),
  );
  const isLost = (link: string) =>
    accessTo(link, layers) === 'hide' && !/^\/(dev|proc)\/|^(\/var)?\/tmp$/.test(link);
  return new Map(paths.flatMap(linksOn).filter(([link]) => isLost(link)));
}
