import type { Usage } from '../../wrapper/call/report-schema.ts';
import { withoutAsides } from '../cli/output.ts';
import { detail, dim, dotted, duration, nextSteps, spent } from '../cli/screen.ts';

// What the screens of reviews, tasks and landings share.

const MAX_NAMES = 20;

export function capped(names: string[]): string[] {
  const rest = names.length - MAX_NAMES;
  return [...names.slice(0, MAX_NAMES), ...(rest > 0 ? [`and ${rest} more`] : [])];
}

/** One of our own reasons in a person's words. Flags, paths and commands stay as they are. */
export const plain = (text: string): string =>
  withoutAsides(text).replace(/`[^`]*`|(?<=^| )(leg|verifier)(?=s?(?:[ ,;:']|\.?$|\. ))/g, (found, word) =>
    word ? (word === 'leg' ? 'reviewer' : 'check') : found,
  );

export const sentence = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** Our advice. A sentence that only says to run a command becomes that command. */
export function showAdvice(advice: string): string[] {
  const run = /(?<=^|\. )Run `agy-dispatch ([^`]+)`\.(?: |$)/g;
  return [
    ...detail(plain(advice.replace(run, ''))),
    ...nextSteps([...advice.matchAll(run)].map(([, command]) => command)),
  ];
}

/** The last line of a screen. */
export function costLine(seconds: number | undefined, usage?: Usage | null, who?: string): string[] {
  const cost = dotted(who, seconds !== undefined && duration(seconds), spent(usage));
  return cost ? ['', dim(cost)] : [];
}
