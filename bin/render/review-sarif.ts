import { VERSION } from '../../base/installation.ts';
import { printable, sha256 } from '../../base/text.ts';
import { type Finding, type Review, SEVERITIES } from '../../workflows/review/result.ts';
import { leftOut, marks, publicStanding, said } from './review-words.ts';

const SCHEMA = 'https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json';

/** A review as a SARIF 2.1.0 log. Findings that are gone are left out, which is how a reader learns of a fix. */
export function renderSarif(review: Review): string[] {
  const { verdict, reason, exit_code, review_id, range, narrowed, legs, left_out, findings } = review;
  const rules = SEVERITIES.map((id) => ({
    id,
    shortDescription: { text: `A finding that a reviewer rated ${id}` },
  }));
  const notices = [
    ...(verdict === 'inconclusive' ? [notice('error', reason)] : []),
    ...legs
      .filter(({ status }) => status !== 'counted')
      .map((leg) => notice('warning', `${leg.name}: ${publicStanding(leg)}`)),
    ...left_out.map((file) => notice('note', `Left out: ${leftOut([file])}`)),
  ];
  const run = {
    tool: { driver: { name: 'agy-dispatch', version: VERSION, rules } },
    invocations: [
      {
        executionSuccessful: verdict !== 'inconclusive',
        exitCode: exit_code,
        toolExecutionNotifications: notices,
      },
    ],
    results: findings.map(resultOf),
    properties: { verdict, reason, review_id, range, narrowed },
  };
  return [JSON.stringify({ $schema: SCHEMA, version: '2.1.0', runs: [run] }, null, 2)];
}

function resultOf(finding: Finding) {
  const { id, file, severity, summary, trigger, blocking, waived, reports, families, unproven, carried } =
    finding;
  return {
    ruleId: severity,
    level: blocking ? 'error' : severity === 'HARDENING-SUGGESTION' ? 'note' : 'warning',
    message: message(`${said(finding)} (${id}, ${marks(finding)})`),
    locations: file ? [{ physicalLocation: locationOf(finding) }] : [],
    // The line's text stands for its number, so that an edit above a finding does not make it a new one.
    partialFingerprints: {
      'finding/v1': sha256(JSON.stringify([file, reports[0]?.anchor, summary, trigger])),
    },
    suppressions: waived
      ? [{ kind: 'external', status: 'accepted', justification: `${waived.by}: ${waived.reason}` }]
      : [],
    properties: { id, families, unproven, carried },
  };
}

function locationOf({ file, line }: Finding) {
  // The trip through UTF-8 replaces half a surrogate pair, which cannot be encoded.
  const names = Buffer.from(file).toString().split('/').filter(Boolean);
  return {
    artifactLocation: { uri: names.map(encodeURIComponent).join('/'), uriBaseId: '%SRCROOT%' },
    region: line !== null && line >= 1 ? { startLine: line } : undefined,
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
