// Whoever moves from triad-dispatch relies on what is here, and references/commands.md promises it.

const VARIABLES: Partial<Record<string, string>> = {
  AGY_BIN: 'TRIAD_AGY_BIN',
  REQUIRE_PINNED_VENDOR: 'TRIAD_REQUIRE_PINNED_VENDOR',
  READ_AUDIT_FILE: 'TRIAD_READ_AUDIT_FILE',
  HARDENED: 'TRIAD_WRAPPER_HARDENED',
  ALLOWED_ROOTS: 'TRIAD_WRAPPER_ALLOWED_ROOTS',
};

/** The value that stands in for `AGY_DISPATCH_<name>`. A pin of a vendor other than agy counts only where one is required. */
export function triadVariable(name: string, requiresPin: () => boolean): string | undefined {
  const theirs = VARIABLES[name] ?? (name.endsWith('_BIN') && requiresPin() ? `TRIAD_${name}` : undefined);
  return theirs && process.env[theirs];
}

/** These flags have another name here, which the refusal gives. */
export const RENAMED_FLAGS: Partial<Record<string, string>> = {
  '--pydantic': '--schema',
  '--json-schema-file': '--schema',
};

/** Scripts find our lines on stderr by the local time in front of them. */
export function stamped(line: string): string {
  const now = new Date();
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000);
  return `[${local.toISOString().slice(0, 19)}] ${line}`;
}

/** `audit check` and `gate` stand in for other tools' scripts, whose callers expect every error to exit 64. */
export function peerUsageError({ message, advice }: { message: string; advice: string }) {
  return { exit_code: 64, reason: message, advice };
}
