import { fitLines } from '../../../base/quote.ts';
import { clip, printable } from '../../../base/text.ts';
import type { Change } from '../change/change.ts';
import type { History } from '../findings/rounds.ts';
import { isKeyFinding } from '../keys/added-keys.ts';

const MAX_BYTES = 40_000;

/** One line for each finding that was waived on this branch, or in a file that this change touches. With many, each gets shorter. */
export function listWaivers({ sections }: Change, { all, recent }: History): string[] {
  const changed = new Set(sections.flatMap(({ path, formerPath = path }) => [path, formerPath]));
  const own = new Set(all);
  const findings = [...recent, ...all].flatMap((receipt) =>
    receipt.review.findings.filter(
      (finding) =>
        finding.waived && !isKeyFinding(finding) && (own.has(receipt) || changed.has(finding.file)),
    ),
  );
  const latest = [...new Map(findings.map((finding) => [finding.id, finding])).values()];
  const length = Math.max(40, Math.min(1000, Math.floor(MAX_BYTES / latest.length / 6)));
  const short = (text: string) => clip(printable(text), length);
  const lines = latest.map(
    ({ id, file, line, severity, summary, trigger, waived }) =>
      `${id}: ${severity} at ${clip(printable(file), 200)}${line === null ? '' : `:${line}`}: ${short(summary)}` +
      ` (overruled by the owner: ${short(waived?.reason ?? '')}) Trigger: ${short(trigger)}`,
  );
  return fitLines(lines.reverse(), MAX_BYTES, 'the oldest waivers are cut here');
}
