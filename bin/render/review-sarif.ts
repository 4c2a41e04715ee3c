import { VERSION } from '../../base/installation.ts';
import { printable, sha256 } from '../../base/text.ts';
import { type Finding, type Review, SEVERITIES } from '../../workflows/review/result.ts';
import { leftOut, marks, publicStanding, said } from './review-words.ts';

const SCHEMA = 'https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json';

/** A review as a SARIF 2.1.0 log. A finding that is gone or waived is no result, since GitHub closes an alert only then. */
export function renderSarif(review: Review): string[] {
  const { verdict, reason, exit_code, review_id, range, narrowed, legs, left_out, findings } = review;
  const rules = SEVERITIES.map((id) => ({
    id,
    shortDescription: { text: `A finding that a reviewer rated ${id}` },
    fullDescription: { text: `A model reviewed the change, and rated this finding ${id}.` },
    help: {
      text: 'Fix the code and review it again. If the finding is wrong, run `agy-dispatch waive` with its id.',
    },
  }));
  const notices = [
    ...(verdict === 'inconclusive' ? [notice('error', reason)] : []),
    ...legs
      .filter(({ status }) => status !== 'counted')
      .map((leg) => notice('warning', `${leg.name}: ${publicStanding(leg)}`)),
    ...left_out.map((file) => notice('note', `Left out: ${leftOut([file])}`)),
    ...findings.flatMap(({ id, waived }) =>
      waived ? [notice('note', `${waived.by} waived ${id}: ${waived.reason}`)] : [],
    ),
  ];
  // GitHub refuses a result with no place, so a finding about the whole change stands at its first file.
  const firstFile = review.files[0] || left_out[0]?.path || '.';
  const counts = new Map<string, number>();
  const results = findings.flatMap((finding) => {
    // The line's text stands for its number, so that neither an edit above it nor other words make a new alert.
    const place = sha256(JSON.stringify([finding.file, finding.reports[0]?.anchor || finding.summary])).slice(
      0,
      16,
    );
    const count = (counts.get(place) ?? 0) + 1;
    counts.set(place, count);
    return finding.waived ? [] : [resultOf(finding, `${place}:${count}`, firstFile)];
  });
  const run = {
    tool: { driver: { name: 'agy-dispatch', version: VERSION, rules } },
    invocations: [
      {
        executionSuccessful: verdict !== 'inconclusive',
        exitCode: exit_code,
        toolExecutionNotifications: notices,
      },
    ],
    results,
    properties: { verdict, reason, review_id, range, narrowed },
  };
  return [JSON.stringify({ $schema: SCHEMA, version: '2.1.0', runs: [run] }, null, 2)];
}

function resultOf(finding: Finding, lineHash: string, firstFile: string) {
  const { id, file, severity, summary, trigger, blocking, reports, families, unproven, carried } = finding;
  return {
    ruleId: severity,
    level: blocking ? 'error' : severity === 'HARDENING-SUGGESTION' ? 'note' : 'warning',
    message: message(`${said(finding)} (${id}, ${marks(finding)})`),
    locations: [{ physicalLocation: locationOf(file ? finding : { file: firstFile, line: null }) }],
    partialFingerprints: {
      primaryLocationLineHash: lineHash,
      'finding/v1': sha256(JSON.stringify([file, reports[0]?.anchor, summary, trigger])),
    },
    properties: { id, families, unproven, carried, second_opinion: finding.second_opinion },
  };
}

function locationOf({ file, line }: Pick<Finding, 'file' | 'line'>) {
  // The trip through UTF-8 replaces half a surrogate pair, which cannot be encoded.
  const names = Buffer.from(file).toString().split('/').filter(Boolean);
  return {
    artifactLocation: { uri: names.map(encodeURIComponent).join('/'), uriBaseId: '%SRCROOT%' },
    region: { startLine: Math.max(line ?? 1, 1) },
  };
}

const notice = (level: string, text: string) => ({ level, message: message(text) });

/** In a SARIF message, square brackets make a link and braces make a placeholder. */
function message(text: string) {
  return {
    text: printable(text)
      .replace(/[\\[\]]/g, '\\$&')
      .replace(/[{}]/g, '$&$&'),
  };
}
