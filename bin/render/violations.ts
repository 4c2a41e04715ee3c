import { clip, printable } from '../../base/text.ts';
import type { Violation } from '../../workflows/delegate/check/claims.ts';

/** The gate's callers allow it 8 KB of output. */
const LISTED_BYTES = 5000;

export function renderViolations(violations: Violation[]): string[] {
  let bytes = 0;
  const lines = violations
    .map(({ path, problem }) => `  ${clip(printable(path), 300)} ${problem}`)
    .filter((line) => {
      bytes += Buffer.byteLength(line) + 1;
      return bytes <= LISTED_BYTES;
    });
  return lines.length < violations.length
    ? [...lines, `  and ${violations.length - lines.length} more, which --json lists`]
    : lines;
}
