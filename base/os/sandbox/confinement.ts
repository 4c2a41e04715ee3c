import type { Launch } from '../supervise.ts';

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
