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
