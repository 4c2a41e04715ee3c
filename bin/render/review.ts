import { plural } from '../../base/text.ts';
import type { ReviewRequest } from '../../workflows/review/options.ts';
import type { Estimate, Finding, Review } from '../../workflows/review/result.ts';
import { fields, paint, paragraph } from '../cli/output.ts';
import { renderMarkdown } from './review-markdown.ts';
import { renderSarif } from './review-sarif.ts';
import { leftOut, marks, NARROWED, place, said, scope, standing, unseenFiles } from './review-words.ts';

const COLOURS = { pass: 'green', blocked: 'red', inconclusive: 'yellow' } as const;

export function renderEstimate(estimate: Estimate): string[] {
  const { range, files, bytes, parts, legs, calls } = estimate;
  return fields({
    range,
    files: `${files.length}: ${files.join(', ')}`,
    ...coverage(estimate),
    size: `${plural(bytes, 'byte')} in ${plural(parts, 'part')}`,
    legs: legs.map(({ name, family }) => `${name} (${family})`).join(', '),
    calls: `${calls}, and more if a reviewer must try again`,
  });
}

export function renderReview(review: Review, format: ReviewRequest['format'] = 'text'): string[] {
  return { text: renderText, markdown: renderMarkdown, sarif: renderSarif }[format](review);
}

function coverage({ left_out, unseen, narrowed, rules }: Review | Estimate) {
  return {
    'left out': leftOut(left_out),
    unseen: unseenFiles(unseen),
    narrowed: narrowed ? NARROWED : null,
    rules: rules?.join(', '),
  };
}

function renderText(review: Review): string[] {
  const finding = (item: Finding) => [
    '',
    paint('bold', paragraph(`${item.id}  ${item.severity}  ${place(item)}`)),
    paragraph(marks(item), '  '),
    ...item.reports.map((report) => paragraph(`${report.leg}: ${said(report)}`, '  | ', '  | ')),
  ];
  return [
    paint(['bold', COLOURS[review.verdict]], review.verdict),
    ...fields({ reason: review.reason, reviewed: scope(review), ...coverage(review) }),
    '',
    ...fields(Object.fromEntries(review.legs.map((leg) => [leg.name, standing(leg)]))),
    ...[...review.findings, ...review.gone].flatMap(finding),
    '',
    paragraph(review.advice),
  ];
}
