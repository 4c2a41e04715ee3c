import { enclosingFunction, type Span } from './functions.ts';

/** A hunk's span is in the new file. */
interface Hunk extends Span {
  oldStart: number;
  title: string;
  rows: string[];
}

const HEADING = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@([^\n]*)$/;
const NO_NEWLINE = '\\ No newline at end of file';

/** One file's Git diff, with the small functions around its changed lines shown whole. `file` is the new file. */
export function widenDiff(diff: string, file: string): string {
  const lines = file.replace(/\n$/, '').split('\n');
  const kept = (start: number, end: number) => {
    const rows = lines.slice(start, end).map((line) => ` ${line}`);
    return rows.length > 0 && end === lines.length && !file.endsWith('\n') ? [...rows, NO_NEWLINE] : rows;
  };
  const { header, hunks } = parse(diff);
  // Hunks whose widened spans meet become one.
  const groups: (Span & { members: Hunk[] })[] = [];
  for (const hunk of hunks) {
    const group = { ...reachOf(hunk, lines), members: [hunk] };
    for (let last = groups.at(-1); last && last.end >= group.start; last = groups.at(-1)) {
      group.start = Math.min(group.start, last.start);
      group.end = Math.max(group.end, last.end);
      group.members.unshift(...last.members);
      groups.pop();
    }
    groups.push(group);
  }
  const widened = groups.flatMap(({ start, end, members }) => {
    const first = members[0] as Hunk;
    const before = kept(start, first.start);
    const rows = before.concat(
      members.flatMap((hunk, index) => hunk.rows.concat(kept(hunk.end, members[index + 1]?.start ?? end))),
    );
    const old = range(first.oldStart - before.length, rows.filter((row) => /^[- ]/.test(row)).length);
    // Git's title is a line above the hunk, so it is wrong once the hunk holds that line.
    const title = before.some((row) => row.startsWith(first.title)) ? '' : first.title;
    return [`@@ -${old} +${range(start, end - start)} @@${title}`].concat(rows);
  });
  return `${header.concat(widened).join('\n')}\n`;
}

/** A diff counts from 1, and names an empty range by the line before it. */
const range = (start: number, count: number) => `${count === 0 ? start : start + 1},${count}`;
const indexOf = (line = '', count = '1') => Number(line) - Number(count !== '0');

function parse(diff: string): { header: string[]; hunks: Hunk[] } {
  const header: string[] = [];
  const hunks: Hunk[] = [];
  for (const row of diff.replace(/\n$/, '').split('\n')) {
    const [heading, old, oldCount, now, count = '1', title = ''] = HEADING.exec(row) ?? [];
    if (heading) {
      const start = indexOf(now, count);
      hunks.push({ oldStart: indexOf(old, oldCount), start, end: start + Number(count), title, rows: [] });
    } else if (hunks.length === 0) header.push(row);
    // With diff.suppressBlankEmpty, Git leaves out the sign of an empty line.
    else hunks.at(-1)?.rows.push(row || ' ');
  }
  return { header, hunks };
}

/** Only the first and the last changed line of a hunk can lie in a function that reaches outside it. */
function reachOf({ start, end, rows }: Hunk, lines: string[]): Span {
  const isChange = (row: string) => /^[-+]\s*\S/.test(row);
  const spans = [rows.findIndex(isChange), rows.findLastIndex(isChange)].flatMap((index) => {
    if (index < 0) return [];
    const at = start + rows.slice(0, index).filter((row) => /^[+ ]/.test(row)).length;
    return enclosingFunction(lines, at, rows[index]?.slice(1) ?? '') ?? [];
  });
  return {
    start: Math.min(start, ...spans.map((span) => span.start)),
    end: Math.max(end, ...spans.map((span) => span.end)),
  };
}
