import { spawnSync } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import { tryOr } from '../../errors.ts';

const table = (name: string) => tryOr(() => readFileSync(`/proc/net/${name}`, 'utf8'), '');

/** The socket files of this Linux machine's services. A container does not list Docker's, which comes from outside. */
export function machineSockets(): string[] {
  const paths = new Set([...(table('unix').match(/(?<=\d )\/.*/g) ?? []), '/var/run/docker.sock']);
  return [...paths].filter((path) => tryOr(() => statSync(path).isSocket(), false));
}

/** The ports on which this Linux machine's services wait: TCP in state 0A, and UDP in state 07. */
export function machinePorts(): number[] {
  const rows = ['tcp', 'tcp6', 'udp', 'udp6'].map(table).join('\n');
  return [...rows.matchAll(/^ *\d+: \w+:(\w+) \w+:0000 0[A7] /gm)].map(([, port]) => Number(`0x${port}`));
}

/** The TCP ports on which this Mac's services listen. From macOS 27 on, `netstat` may list none of them. */
export function macPorts(): number[] {
  const listings = MAC_LISTINGS.map(
    ([file, ...args]) => spawnSync(file, args, { encoding: 'utf8', timeout: 5000 }).stdout,
  );
  return listeningPorts(listings.join('\n'));
}

const MAC_LISTINGS = [
  ['/usr/sbin/netstat', '-an', '-p', 'tcp'],
  ['/usr/bin/nettop', '-n', '-x', '-L', '1', '-m', 'tcp', '-J', 'state'],
  // It shows only the user's own processes.
  ['/usr/sbin/lsof', '-nPw', '-iTCP', '-sTCP:LISTEN'],
] as const;

export const listeningPorts = (listing: string): number[] =>
  [...new Set(listing.match(/(?<=[.:])\d+(?= +\*\.\* +LISTEN|<->\*[.:]\*| \(LISTEN\))/g))].map(Number);
