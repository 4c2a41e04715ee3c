import type { Perl } from './perl.ts';

/** A word of `seccomp_data`, a mask, and the value that the masked word must have, or must not have. */
type Test = [offset: number, mask: number, value: number, isEqual?: boolean];

const ALL = 0xffffffff;
const [LOAD, AND, JUMP_IF_EQUAL, RETURN] = [0x20, 0x54, 0x15, 0x06];
const [ALLOW, FAIL_WITH_EACCES] = [0x7fff0000, 0x5000d];
const [AF_UNIX, AF_INET, AF_INET6, AF_NETLINK] = [1, 2, 10, 16];
const [X32, IO_URING_SETUP, MSG_FASTOPEN] = [0x40000000, 425, 0x20000000];

const call = (number: number): Test => [0, ALL, number];
const argument = (index: number, value: number, mask = ALL): Test => [16 + 8 * index, mask, value];
const noneOf = (index: number, values: number[]) =>
  values.map((value): Test => [16 + 8 * index, ALL, value, false]);

/** A filter, in hexadecimal, that closes the ways around Landlock's rules. It is empty if there is nothing to close. */
export function seccompFilter(
  { calls }: Perl,
  close: { network: boolean; unixSockets: boolean; truncate: boolean },
) {
  const socket = call(calls.socket);
  const fastOpen = (index: number) => argument(index, MSG_FASTOPEN, MSG_FASTOPEN);
  const denied: Test[][] = [];
  // Landlock's ports cover only plain TCP and UDP, and only a connection that is made by `connect`.
  if (close.network)
    denied.push(
      [socket, ...noneOf(0, [AF_UNIX, AF_INET, AF_INET6, AF_NETLINK])],
      [socket, ...noneOf(0, [AF_UNIX, AF_NETLINK]), ...noneOf(2, [0, 6, 17])],
      [socket, ...noneOf(0, [AF_UNIX]), argument(1, 5, 0xf)],
      [call(calls.sendto), fastOpen(3)],
      [call(calls.sendmsg), fastOpen(2)],
      [call(calls.sendmmsg), fastOpen(3)],
    );
  if (close.unixSockets) denied.push([socket, argument(0, AF_UNIX)]);
  if (close.truncate) denied.push([call(calls.truncate)]);
  if (denied.length === 0) return '';
  // Another processor's calls have other numbers, and io_uring makes calls that no filter sees.
  denied.unshift([[4, ALL, calls.arch, false]], [[0, X32, X32]], [call(IO_URING_SETUP)]);
  return [...denied.flatMap(denyIfAll), instruction(RETURN, ALLOW)].join('');
}

function denyIfAll(tests: Test[]): string[] {
  const checks = tests.flatMap(([offset, mask, value, isEqual = true], index) => {
    const toNextRule = 3 * (tests.length - index - 1) + 1;
    return [
      instruction(LOAD, offset),
      instruction(AND, mask),
      instruction(JUMP_IF_EQUAL, value, isEqual ? 0 : toNextRule, isEqual ? toNextRule : 0),
    ];
  });
  return [...checks, instruction(RETURN, FAIL_WITH_EACCES)];
}

function instruction(code: number, value: number, skipIfTrue = 0, skipIfFalse = 0): string {
  const bytes = Buffer.from([code, 0, skipIfTrue, skipIfFalse, 0, 0, 0, 0]);
  bytes.writeUInt32LE(value, 4);
  return bytes.toString('hex');
}
