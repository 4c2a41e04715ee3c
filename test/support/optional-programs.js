// Tests that need one of these programs are skipped where it is missing. CI must have them, so there they fail instead.
import { spawnSync } from 'node:child_process';

const isExpected = (program, ...args) => Boolean(process.env.CI) || spawnSync(program, args).status === 0;

export const testsTmux = () => isExpected('tmux', '-V');

/** bubblewrap exists only on Linux, and needs user namespaces there. */
export const testsBubblewrap = () =>
  process.platform === 'linux' && isExpected('bwrap', '--unshare-all', '--ro-bind', '/', '/', 'true');

/** Landlock exists only on Linux 5.13 and later, and is applied from Perl. */
export const testsLandlock = () =>
  process.platform === 'linux' && isExpected('perl', '-e', 'exit(syscall(444, 0, 0, 1) < 1)');
