import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { homeFolders, isFolder, isInside, linksOn, realPath } from '../paths.ts';
import type { Launch } from '../supervise.ts';
import { announced, type Confinement, type Mechanism } from './confinement.ts';
import { type Access, accessTo, type Layers, layersOf, namedPaths, realPaths, shownPaths } from './layers.ts';
import { machineSockets } from './listeners.ts';

/** `supervise` has already taken the terminal away, so `--new-session` would add nothing. */
const ISOLATION = ['--unshare-all', '--cap-drop', 'ALL', '--die-with-parent'];
/** The program gets empty ones of its own, since many programs ignore TMPDIR. */
const TEMPORARY = ['/tmp', '/var/tmp'];

export const bubblewrap = (file: string): Mechanism => ({
  name: 'bubblewrap',
  wrap: (launch, confinement) => ({
    ...launch,
    file,
    args: ['--args', '3', '--', ...announced(launch)],
    sandbox: { rules: `${optionsFor(launch, confinement).join('\0')}\0`, staysOutside: true },
  }),
  leftOpen: ({ network }) =>
    network ? ["With the network, the machine's own ports and abstract sockets can be reached too."] : [],
});

function optionsFor(launch: Launch, confinement: Confinement): string[] {
  const layers = layersOf(confinement, launch.env);
  const cwd = realPath(launch.cwd);
  for (const socket of closedSockets(launch, confinement))
    if (accessTo(socket, layers) !== 'hide') layers.set(socket, 'hide');
  const links = lostLinks(launch, confinement, layers);
  const mounts = [...new Map([...scaffolding(layers), ...layers])].sort(([a], [b]) => a.length - b.length);
  const own = [...['--dev', '/dev', '--proc', '/proc'], ...TEMPORARY.flatMap((path) => ['--tmpfs', path])];
  const emptied = mounts.filter(([path, access]) => access === 'hide' && isFolder(path));
  return [
    ...ISOLATION,
    ...(confinement.network ? ['--share-net'] : []),
    ...mounts.filter(([path]) => path === '/').flatMap(mount),
    ...own,
    ...mounts.filter(([path]) => path !== '/').flatMap(mount),
    ...links.flatMap(([link, target]) => ['--symlink', target, link]),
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
function lostLinks({ file, cwd, env }: Launch, confinement: Confinement, layers: Layers): [string, string][] {
  const used = [file, cwd, env.HOME ?? '', env.TMPDIR ?? '', ...(env.PATH ?? '').split(':')];
  const paths = [...shownPaths(confinement, env), ...used].filter(
    (path) => isAbsolute(path) && existsSync(path),
  );
  return [...new Map(paths.flatMap(linksOn))].filter(
    ([link]) => accessTo(link, layers) === 'hide' && !/^\/(dev|proc)\/|^(\/var)?\/tmp$/.test(link),
  );
}
