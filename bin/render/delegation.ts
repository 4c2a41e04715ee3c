import { clip, printable } from '../../base/text.ts';
import type { Violation } from '../../workflows/delegate/check/claims.ts';
import { describeCheck } from '../../workflows/delegate/check/commands.ts';
import type { Landing } from '../../workflows/delegate/land/result.ts';
import type { Delegation, Doubt } from '../../workflows/delegate/result.ts';
import type { Listed } from '../../workflows/delegate/task/list.ts';
import { fields, joinPresent, paint, paragraph, quote } from '../cli/output.ts';

const COLOURS = { verified: 'green', partially_verified: 'yellow', rejected: 'red', blocked: 'red' } as const;

const MAX_PATHS = 20;

const DOUBTS: Record<Doubt['kind'], string> = {
  blind: 'The verifiers may never run these files as the worker left them',
  'checks-changed': 'The worker changed or added these checks, and the verifiers fail without those edits',
  disarmed: 'The verifiers still pass when these tests are made to fail',
  'special-case': "These files treat the test's input specially",
};

function capped(names: string[]): string[] {
  const rest = names.length - MAX_PATHS;
  return [...names.slice(0, MAX_PATHS), ...(rest > 0 ? [`and ${rest} more`] : [])].map(
    (name) => `  ${printable(name)}`,
  );
}

function renderDoubt({ kind, paths }: Doubt): string[] {
  return [paint(['bold', 'yellow'], `Doubt (${kind}): ${DOUBTS[kind]}:`), ...capped(paths), ''];
}

function renderChecks(checks: Delegation['checks']): string[] {
  return checks.flatMap((check) => [
    paragraph(`${check.command}: ${describeCheck(check)}`),
    ...(check.output ? quote(check.output).slice(-10) : []),
  ]);
}

/** An opt-out has its warning, so this speaks only of what a sandbox could not close. */
function renderConfinement(confinement: Delegation['confinement']): string[] {
  if (!confinement?.sandbox || confinement.left_open.length === 0) return [];
  return [paragraph(`The commands ran under ${confinement.sandbox}. ${confinement.left_open.join(' ')}`)];
}

export function renderDelegation(result: Delegation): string[] {
  const { worker_report: report, usage } = result;
  const said = report && [report.summary, ...report.risks, ...report.open_questions].join('\n');
  const round = result.rounds > 0 ? `round ${result.rounds}` : 'not called this time';
  const files = result.diff.files.map(({ path, change }) => `${change} ${path}`);
  return [
    ...(result.doubts ?? []).flatMap(renderDoubt),
    paint(['bold', COLOURS[result.outcome]], result.outcome),
    ...fields({
      reason: result.reason,
      task: result.delegation_id,
      branch: result.branch,
      worktree: result.worktree,
      diff: result.diff.summary,
      worker: joinPresent([result.vendor, round, usage && `${usage.total_tokens} tokens`]),
    }),
    ...(files.length > 0 ? ['', 'Changed files:', ...capped(files), ''] : []),
    ...renderViolations(result.violations),
    ...renderChecks(result.checks),
    ...renderConfinement(result.confinement),
    ...(said === null ? [] : ['', 'The worker says:', ...quote(said)]),
    ...(result.handoff ? ['', "The worker's handoff, in its own words:", ...quote(result.handoff)] : []),
    '',
    paragraph(result.advice),
  ];
}

export function renderLanding(landing: Landing): string[] {
  const { outcome, reason, advice, commit, paths, doubts, violations, checks, confinement } = landing;
  return [
    paint(['bold', outcome === 'landed' ? 'green' : 'red'], outcome),
    ...fields({ reason, commit, files: paths.join(', ') }),
    ...doubts.map((doubt) => paragraph(`doubt (${doubt.kind}): ${doubt.paths.join(', ')}`)),
    ...renderViolations(violations),
    ...renderChecks(checks),
    ...renderConfinement(confinement),
    '',
    paragraph(outcome === 'landed' ? advice : `Nothing was merged. ${advice}`),
  ];
}

export function renderListed(listed: Listed): string {
  const { delegation_id, state, title, repository, branch, worktree, doubts, questions } = listed;
  return [
    paint('bold', `${delegation_id}  ${state}`),
    ...fields(
      { task: title, repository, branch, worktree, doubts: doubts.map(({ kind }) => kind).join(', ') },
      '  ',
    ),
    ...(questions.length > 0
      ? ['  The worker is waiting for an answer:', ...quote(questions.join('\n'))]
      : []),
  ].join('\n');
}

/** The gate's callers allow it 8 KB of output. */
const LISTED_BYTES = 5000;

export function renderViolations(violations: Violation[]): string[] {
  let bytes = 0;
  const lines = violations
    .map(({ path, problem }) => `  ${clip(printable(path), 300)} ${problem}`)
    .filter((line) => {
      bytes += Buffer.byteLength(line) + 1;
      return bytes <= LISTED_BYTES;
    });
  return lines.length < violations.length
    ? [...lines, `  and ${violations.length - lines.length} more, which --json lists`]
    : lines;
}
