/** The numbers that differ between processors. Landlock's own calls have the same numbers everywhere. */
const SYSTEM_CALLS = {
  x64: {
    arch: 0xc000003e,
    prctl: 157,
    capset: 126,
    mount: 165,
    unshare: 272,
    socket: 41,
    sendto: 44,
    sendmsg: 46,
    sendmmsg: 307,
    truncate: 76,
  },
  arm64: {
    arch: 0xc00000b7,
    prctl: 167,
    capset: 91,
    mount: 40,
    unshare: 97,
    socket: 198,
    sendto: 206,
    sendmsg: 211,
    sendmmsg: 269,
    truncate: 45,
  },
};

/** Node cannot make system calls, so Perl does. It loads no module, so the smallest installation is enough. */
export interface Perl {
  file: string;
  calls: (typeof SYSTEM_CALLS)['x64'];
}

export function perlAt(file: string | undefined): Perl | undefined {
  const { arch } = process;
  return file && (arch === 'x64' || arch === 'arm64') ? { file, calls: SYSTEM_CALLS[arch] } : undefined;
}

/**
 * A command that runs `steps`, and then the command that follows it. The steps find `perlInput`'s words in `@words`.
 * Perl must start with none of the program's variables, since PERL5OPT would run code before the rules hold.
 */
export function perlCommand({ file, calls }: Perl, descriptor: number, steps: string): string[] {
  const script = String.raw`
sub must { $_[0] >= 0 or die "the sandbox cannot $_[1]: $!\n"; $_[0] }
sub keep_capabilities {
  syscall(${calls.capset}, my $header = pack('Ll', 0x20080522, 0), my $sets = pack('L6', $_[0], $_[0], 0, 0, 0, 0))
}
$^F = 4;
open(my $input, '<&=', ${descriptor}) or die "the sandbox cannot read its rules: $!\n";
my ($count, @words) = split /\0/, do { local $/; <$input> };
pop(@words) eq 'end' or die "the sandbox's rules were cut short\n";
%ENV = (%ENV, splice(@words, 0, 2 * $count));
${steps}
exec { $ARGV[0] } @ARGV or die "the sandbox cannot start a shell: $!\n";`;
  return [file, '-e', script, '--'];
}

export function perlInput(env: NodeJS.ProcessEnv, words: (string | number)[]): string {
  const variables = Object.entries(env).filter(([, value]) => value !== undefined);
  return joinWords([variables.length, ...variables.flat(), ...words, 'end'].map(String));
}

/** Ends each word with a NUL. One inside a word would start a rule of its own, so it is refused, as `spawn` does. */
export function joinWords(words: string[]): string {
  if (words.some((word) => word.includes('\0'))) throw new Error("a sandbox's rule holds a NUL");
  return `${words.join('\0')}\0`;
}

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
