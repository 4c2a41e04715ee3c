import { fitLines } from '../../../base/quote.ts';
import { clip, printable } from '../../../base/text.ts';
import type { Finding } from '../result.ts';

const MAX_BYTES = 40_000;

/** One line for each report of each finding. With many reports each gets shorter, and an open blocker is never dropped. */
export function listEarlier(findings: Finding[]): Record<'open' | 'waived', string[]> {
  const count = findings.reduce((sum, { reports }) => sum + reports.length, 0);
  const length = Math.max(60, Math.min(1000, Math.floor(MAX_BYTES / count / 3)));
  const short = (text: string) => clip(printable(text), length);
  // A leg may repeat a finding in every part of a change, and it is listed once.
  const describe = ({ id, reports, waived }: Finding) => [
    ...new Set(
      reports.map(
        ({ file, line, severity, summary, trigger }) =>
          `${id}: ${severity} at ${clip(printable(file), 200)}${line === null ? '' : `:${line}`}: ${short(summary)}` +
          (waived ? ` (overruled by the owner: ${short(waived.reason)})` : '') +
          ` Trigger: ${short(trigger)}`,
      ),
    ),
  ];
  const open = findings.filter(({ waived }) => !waived);
  const blockers = open.filter(({ blocking }) => blocking).flatMap(describe);
  const others = open.filter(({ blocking }) => !blocking).flatMap(describe);
  const waived = findings.filter(({ waived }) => waived).flatMap(describe);
  const roomAfter = (lines: string[]) => MAX_BYTES - Buffer.byteLength(lines.join('\n'));
  const note = 'the list is cut here, after every open blocker';
  const listed = [...blockers, ...fitLines(others, roomAfter(blockers), note)];
  return { open: listed, waived: fitLines(waived, roomAfter(listed), note) };
}
