import { distance } from 'fastest-levenshtein';
import { UsageError } from './errors.ts';

/** Returns a sentence that suggests the candidate closest to `typed`, or '' when none is close. */
export function suggest(typed: string, candidates: readonly string[]): string {
  const [nearest] = candidates
    .map((candidate) => ({ candidate, edits: countEdits(typed.slice(0, 100), candidate) }))
    .filter(
      ({ candidate, edits }) =>
        edits <= Math.min(2, typed.length / 2) || (typed.length > 3 && candidate.startsWith(typed)),
    )
    .sort((a, b) => a.edits - b.edits);
  return nearest ? `Did you mean \`${nearest.candidate}\`? ` : '';
}

/** Swapped letters are one slip, although they are two edits. */
function countEdits(typed: string, candidate: string): number {
  const letters = (word: string) => [...word].sort().join('');
  return Math.max(0, distance(typed, candidate) - Number(letters(typed) === letters(candidate)));
}

const LEAD = /^[a-z]+-/;
const MOST_NAMED = 10;

/** Returns the one id that starts with `given`, which may leave out a prefix such as `job-`. With no match, returns `given`. */
export function completeId(given: string, ids: string[]): string {
  if (given === '' || ids.includes(given)) return given;
  const matches = [...new Set(ids)].filter((id) => {
    const rest = id.replace(LEAD, '');
    return rest.startsWith(given) || (id.startsWith(given) && given.length > id.length - rest.length);
  });
  if (matches.length <= 1) return matches[0] ?? given;
  const more = matches.length > MOST_NAMED ? ` and ${matches.length - MOST_NAMED} more` : '';
  throw new UsageError(
    `"${given}" could be ${matches.slice(0, MOST_NAMED).join(', ')}${more}`,
    'Give more of the id.',
  );
}
