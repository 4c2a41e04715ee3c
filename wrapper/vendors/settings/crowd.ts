import type { Halt } from '../../../classifier/evidence.ts';

/** About what a vendor writes around each path. */
const RULE_BYTES = 55;

/** Refuses a run whose rules, one for each path, would not fit on a command line that the vendor builds. */
export function refuseCrowd(paths: string[], maxBytes: number): Halt | undefined {
  const quoted = paths.map((path) => JSON.stringify(path));
  if (Buffer.byteLength(quoted.join('')) + paths.length * RULE_BYTES <= maxBytes) return undefined;
  const example = quoted[paths.length >> 1];
  return {
    cause: 'cannot-hide',
    detail: `it cannot take ${paths.length} separate rules, and one ignored folder needs only one; an example is ${example}`,
  };
}
