import { clip, codeSpan, plural, printable } from '../../base/text.ts';
import type { Finding, Review } from '../../workflows/review/result.ts';
import { dedent, splitBlocks } from './review-blocks.ts';
import { leftOut, marks, NARROWED, place, publicStanding, scope, unseenFiles } from './review-words.ts';

/** A forge draws or offers some blocks, such as `mermaid` and `suggestion`, so only these languages are named. */
const LANGUAGES =
  /^(?:[cm]?[jt]sx?|(?:java|type)script|py|python|rb|ruby|go|rs|rust|c|h|cc|cpp|cs|csharp|java|kt|kotlin|swift|scala|php|lua|sh|bash|sql|json|ya?ml|toml|xml|html|css|diff)$/i;

/**
 * All text that is not ours goes in a code span or a code block, where it cannot mention, link or embed.
 * Each item of the result is whole Markdown, so a report may be cut between any two.
 */
export function renderMarkdown(review: Review, maxQuoteLength = Infinity): string[] {
  const { verdict, reason, left_out, rules = [], narrowed, legs, findings, gone } = review;
  const quote = (words: string) => codeSpan(clip(words, maxQuoteLength));
  const notes = [
    left_out.length > 0 && `Left out ${plural(left_out.length, 'file')}: ${quote(leftOut(left_out))}.`,
    review.unseen?.length && `No reviewer saw ${quote(unseenFiles(review.unseen))}.`,
    narrowed && NARROWED,
    rules.length > 0 && `The reviewers were given the rules in ${quote(rules.join(', '))}.`,
  ];
  return [
    `## Review: ${verdict}`,
    '',
    `${reason}. Reviewed ${quote(scope(review))}.`,
    ...notes.flatMap((note) => (note ? ['', note] : [])),
    '',
    ...legs.map((leg) => `${itemOf(leg.name)} ${quote(publicStanding(leg))}`),
    ...[...findings, ...gone].flatMap((finding) => renderFinding(finding, maxQuoteLength)),
  ];
}

const itemOf = (name: string) => `- **${/^[a-z-]+$/.test(name) ? name : codeSpan(name)}:**`;

function renderFinding(finding: Finding, maxLength: number): string[] {
  const { id, file, source_line, reports, second_opinion_evidence: evidence } = finding;
  const quote = (words: string) => codeSpan(clip(words, maxLength));
  const item = (start: string, words: string) => renderItem(start, clip(words, maxLength));
  const codeOf = (path: string, text: string) =>
    codeBlock(dedent(text.split(/\r?\n/)), path.split('.').at(-1));
  return [
    '',
    `### ${finding.severity}: ${quote(place(finding))}`,
    '',
    ...(source_line ? [codeOf(file, source_line), ''] : []),
    `${quote(id)}, ${marks({ ...finding, second_opinion_evidence: undefined }, quote)}`,
    '',
    ...reports.flatMap(({ leg, summary, trigger }) => [
      ...item(itemOf(leg), summary),
      ...(trigger ? item('- **When:**', trigger) : []),
    ]),
    ...(evidence
      ? [
          `- **Second opinion:** ${finding.second_opinion} by ${evidence.family}: ${quote(evidence.reason)}`,
          ...(evidence.quote === source_line
            ? []
            : [`  It quotes ${quote(evidence.file)}:`, '', codeOf(evidence.file, evidence.quote)]),
        ]
      : []),
  ];
}

/** A block stands outside the list, where nothing but its own fence can end it. */
function renderItem(start: string, text: string): string[] {
  const blocks = splitBlocks(text);
  const [first = '', ...rest] = blocks.map(({ lines, language }) =>
    language === undefined ? codeSpan(lines.join('\n').trim()) : codeBlock(lines, language),
  );
  const opening = blocks[0]?.language === undefined ? [`${start} ${first}`] : [start, '', first];
  return [...opening, ...rest.flatMap((block) => ['', block])];
}

function codeBlock(lines: string[], language = ''): string {
  // A parser counts only so many backticks of a fence, so a long run is shortened.
  const code = lines
    .map(printable)
    .join('\n')
    .replace(/`{41,}/g, `${'`'.repeat(40)}…`);
  const fence = '`'.repeat(
    (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2) + 1,
  );
  return `${fence}${LANGUAGES.test(language) ? language : ''}\n${code}\n${fence}`;
}
