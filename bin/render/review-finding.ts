import stringWidth from 'string-width';
import type { Finding } from '../../workflows/review/result.ts';
import { oneLine, paint, widthOf, wrap } from '../cli/output.ts';
import { dim, dotted, severity, withNote } from '../cli/screen.ts';
import { dedent, splitBlocks } from './review-blocks.ts';
import { place } from './review-words.ts';

/** A task's result holds only the core of each blocker. */
type Shown = Pick<Finding, 'id' | 'file' | 'line' | 'severity' | 'summary' | 'trigger'> & Partial<Finding>;

/** One finding for a person: its place, its line of code, its words, and what a second reviewer made of it. */
export function showFinding(finding: Shown, index: number): string[] {
  const { id, line, source_line, summary, trigger, waived, reports = [] } = finding;
  const { second_opinion, second_opinion_evidence: evidence } = finding;
  const number = `${index + 1}. `;
  const indent = ' '.repeat(number.length);
  const say = (text: string, label?: string) => showWords(text, indent, label);
  const finders = finding.families?.length ? [...new Set(reports.map(({ leg }) => leg))] : [];
  const note = dotted(
    id,
    finders.length > 0 && `from ${finders.join(', ')}`,
    evidence && `${second_opinion} by ${evidence.leg}`,
  );
  const weight = severity(finding.severity.replace('HARDENING-', ''));
  const [title = '', ...below] = withNote(
    `${number}${weight}  ${paint('bold', oneLine(place(finding)))}`,
    note,
  );
  return [
    '',
    title,
    ...(below.length > 0 ? wrap(note, indent.length).map((part) => indent + dim(part)) : []),
    ...(source_line ? showCode([source_line], indent, `${line} `) : []),
    ...say(summary),
    ...(trigger ? say(trigger, 'When') : []),
    ...reports.flatMap((other) => [
      ...(other.summary === summary ? [] : say(other.summary, `${other.leg} adds`)),
      ...(other.trigger === trigger || !other.trigger ? [] : say(other.trigger, 'Also when')),
    ]),
    ...(evidence ? say(evidence.reason, 'Second opinion') : []),
    ...(evidence && evidence.quote !== source_line
      ? [
          ...(evidence.file === finding.file ? [] : say(`It quotes ${evidence.file}:`)),
          ...showCode(dedent(evidence.quote.split(/\r?\n/)), indent),
        ]
      : []),
    ...remarksOn(finding).flatMap((remark) => wrap(remark, indent.length).map((part) => indent + dim(part))),
    ...(waived ? say(waived.reason, `Waived by ${waived.by}`) : []),
  ];
}

function remarksOn(finding: Shown): string[] {
  const { blocking, waived, carried, round_status, unproven, place_exists, file } = finding;
  const isLight = !['Critical', 'must-fix'].includes(finding.severity);
  return [
    blocking && !waived && isLight && 'It blocks, because its reviewer said not to merge.',
    carried ? 'It stands from an earlier review.' : round_status === 'still-there' && 'It is still there.',
    unproven && 'It does not block, because its reviewer did not show that it saw the change.',
    place_exists === false && file !== '' && 'That place does not exist.',
  ].filter((remark) => typeof remark === 'string');
}

/** A model's text, with its code blocks kept. Every line stays behind `lead`, so that none can pass for ours. */
export function showWords(text: string, lead: string, label?: string): string[] {
  const blocks = splitBlocks(text);
  if (label) {
    const [first] = blocks;
    if (first && first.language === undefined) first.lines[0] = `${label}: ${first.lines[0]}`;
    else blocks.unshift({ lines: [`${label}:`] });
  }
  return blocks.flatMap(({ lines, language }) =>
    language === undefined
      ? lines
          .flatMap((line) => wrap(line, lead.length, process.stdout, false))
          .flatMap((line) => fold(line, lead.length))
          .map((line) => lead + line)
      : showCode(lines, lead),
  );
}

/** Code stands behind a solid bar, and the rest of a long line behind a dotted one. */
export function showCode(lines: string[], lead: string, number = ''): string[] {
  return lines.flatMap((line) =>
    fold(oneLine(line), lead.length + number.length + 2).map((part, index) =>
      `${lead}${dim(index === 0 ? `${number}│` : `${' '.repeat(number.length)}┆`)} ${part}`.trimEnd(),
    ),
  );
}

/** Cuts a line into parts that fit behind an indent, since the terminal would put the rest at its left edge. */
function fold(line: string, indent: number): string[] {
  const room = Math.max(20, widthOf(process.stdout) - indent);
  if (stringWidth(line) <= room) return [line];
  const parts = [''];
  let used = 0;
  for (const character of line) {
    const width = stringWidth(character);
    if (used + width > room) {
      parts.push('');
      used = 0;
    }
    parts[parts.length - 1] += character;
    used += width;
  }
  return parts;
}
