import { isNear } from './findings.ts';
import type { Finding } from './result.ts';

/** Edits move a finding, and models reword it. */
const DRIFT_LINES = 3;
const SHARED_WORDS = 0.5;

/** Marks each finding as new or still there, and gives those of the round before that are gone. */
export function compareRounds(
  findings: Finding[],
  earlier: Finding[],
): { findings: Finding[]; gone: Finding[] } {
  return {
    findings: findings.map((finding) => ({
      ...finding,
      round_status: earlier.some((old) => isSame(old, finding)) ? 'still-there' : 'new',
    })),
    gone: earlier
      .filter((old) => !findings.some((finding) => isSame(old, finding)))
      .map((old) => ({ ...old, round_status: 'gone' })),
  };
}

function isSame(a: Finding, b: Finding): boolean {
  const [first, second] = [words(a), words(b)];
  const shared = [...first].filter((word) => second.has(word)).length / Math.max(first.size, second.size);
  return isNear(a, b, DRIFT_LINES) || (a.file === b.file && shared > SHARED_WORDS);
}

function words({ summary }: Finding): Set<string> {
  return new Set(summary.toLowerCase().match(/[\p{L}\d_]{3,}/gu));
}
