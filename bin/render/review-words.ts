import { shellQuote } from '../../base/os/shell.ts';
import { plural, printable } from '../../base/text.ts';
import type { Finding, LegResult, Review } from '../../workflows/review/result.ts';
import { joinPresent } from '../cli/output.ts';

const WHY_LEFT_OUT: Record<Review['left_out'][number]['why'], string> = {
  secret: 'looks like a secret',
  binary: 'binary',
  lockfile: 'a lockfile',
  generated: 'generated',
  minified: 'minified',
  huge: 'too large',
  unreadable: 'could not be read',
  filtered: 'stored through a Git filter',
  submodule: 'a submodule whose commits are missing or too far apart',
  excluded: 'excluded by --exclude',
  configured: 'excluded by the setting review.exclude',
};

export const NARROWED = 'A review that leaves files out with --exclude does not satisfy `review check`.';

export function scope({ range, files, round }: Review): string {
  return `${plural(files.length, 'file')}, ${range}${round > 1 ? `, round ${round}` : ''}`;
}

export function leftOut(files: Review['left_out']): string {
  return files.map(({ path, why }) => `${path} (${WHY_LEFT_OUT[why]})`).join(', ');
}

export function unseenFiles(files: Review['unseen'] = []): string {
  return files.map(({ path, waived }) => (waived ? `${path} (waived by ${waived.by})` : path)).join(', ');
}

export function standing(leg: LegResult): string {
  const { status, family, classification, reason, advice, reused, builds_on, verdicts } = leg;
  if (status !== 'counted')
    return `${status}${status === 'failed' && classification ? ` as ${classification}` : ''}: ${reason}. ${advice}`;
  const notes = [
    family,
    leg.fell_back_from && `in place of ${leg.fell_back_from}`,
    reused && 'from an earlier run',
    builds_on && `builds on ${builds_on}`,
  ];
  const answers = [...new Set(verdicts.map((part) => part?.verdict))];
  return joinPresent([`counted (${joinPresent(notes)})`, joinPresent(answers)], ': ');
}

/** A report that is meant for publication does not say where this machine keeps its logs. */
export function publicStanding(leg: LegResult): string {
  return leg.run_log ? standing(leg).replace(shellQuote(leg.run_log), 'RUN_LOG') : standing(leg);
}

export function place({ file, line }: Pick<Finding, 'file' | 'line'>): string {
  return `${file || 'the whole change'}${line === null ? '' : `:${line}`}`;
}

/** `quote` wraps the words that are not ours. */
export function marks(finding: Finding, quote = (words: string) => words): string {
  const { families, blocking, waived, place_exists, file, round_status, unproven, carried } = finding;
  const evidence = finding.second_opinion_evidence;
  const isGone = round_status === 'gone';
  const notes = [
    round_status?.replace('-', ' '),
    blocking && !waived && !isGone && 'blocking',
    carried && !isGone && 'carried over from an earlier review',
    unproven && 'unproven, because its reviewer did not show that it saw the change',
    families.length > 0 && `from ${families.join(' and ')}`,
    !place_exists && file !== '' && 'that place does not exist',
    evidence &&
      `${finding.second_opinion} by ${evidence.family}: ${quote(evidence.reason)} (quoting ${quote(printable(`${evidence.file}: ${evidence.quote}`))})`,
    // A person's reason may have punctuation of its own, so nothing follows it.
    waived && `waived by ${quote(`${waived.by}: ${waived.reason}`)}`,
  ];
  return joinPresent(notes, '; ');
}

export function said({ summary, trigger }: Pick<Finding, 'summary' | 'trigger'>): string {
  return trigger ? `${summary} Trigger: ${trigger}` : summary;
}
