import { clip, printable } from '../../base/text.ts';
import type { Violation } from '../../workflows/delegate/check/claims.ts';
import { describeCheck } from '../../workflows/delegate/check/commands.ts';
import { gistOf } from '../../workflows/delegate/check/output.ts';
import type { Landing } from '../../workflows/delegate/land/result.ts';
import type { Delegation, Doubt } from '../../workflows/delegate/result.ts';
import type { Reproduction, TaskReview } from '../../workflows/delegate/review/result.ts';
import type { Listed } from '../../workflows/delegate/task/list.ts';
import { fields, joinPresent, paint, paragraph, quote } from '../cli/output.ts';
import { capped as cappedNames } from './review-shared.ts';
import { said as findingText, place } from './review-words.ts';

const COLOURS = { verified: 'green', partially_verified: 'yellow', rejected: 'red', blocked: 'red' } as const;

const DOUBTS: Record<Doubt['kind'], string> = {
  blind: 'The verifiers may never run these files as the worker left them',
  'checks-changed': 'The worker changed or added these checks, and the verifiers fail without those edits',
  disarmed: 'The verifiers still pass when these tests are made to fail',
  'special-case': "These files treat the test's input specially",
};

const capped = (names: string[]) => cappedNames(names).map((name) => `  ${printable(name)}`);

const PROOFS = {
  fixed: 'fixed (a check went from failing to passing)',
  kept: 'kept (nothing broke, but no check went from failing to passing)',
};

function renderDoubt({ kind, paths, detail }: Doubt): string[] {
  return [
    paint(['bold', 'yellow'], `Doubt (${kind}): ${DOUBTS[kind]}:`),
    ...capped(paths),
    ...(detail ? [paragraph(detail, '  ')] : []),
    '',
  ];
}

const listed = (heading: string, lines: string[]) =>
  lines.length > 0 ? [heading, ...capped(lines), ''] : [];

function describeReproduction({ id, reproduced, tests }: Reproduction): string {
  if (reproduced) return `${id} reproduced by ${tests.join(', ')}`;
  return `${id} not reproduced${tests.length > 0 ? `: no failure of ${tests.join(', ')} showed it` : ''}`;
}

function renderBlockers(blockers: TaskReview['blockers'] = []): string[] {
  return blockers.flatMap((blocker) => [
    '',
    paint('bold', paragraph(`${blocker.id}  ${blocker.severity}  ${place(blocker)}`)),
    paragraph(findingText(blocker), '  | ', '  | '),
  ]);
}

function renderChecks(checks: Delegation['checks']): string[] {
  return checks.flatMap((check) => [
    paragraph(`${check.command}: ${describeCheck(check)}`),
    ...(check.output ? quote(gistOf(check.output).join('\n')) : []),
    ...(check.log ? [`The whole log is in ${printable(check.log)}`] : []),
  ]);
}

/** An opt-out has its warning, so this speaks only of what a sandbox could not close. */
function renderConfinement(confinement: Delegation['confinement']): string[] {
  if (!confinement?.sandbox || confinement.left_open.length === 0) return [];
  return [paragraph(`The commands ran under ${confinement.sandbox}. ${confinement.left_open.join(' ')}`)];
}

export function renderDelegation(result: Delegation): string[] {
  const { worker_report: report, usage, review } = result;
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
      proof: result.proof && PROOFS[result.proof],
      review: review && joinPresent([review.verdict, review.reviewers.join(', ')], ', from '),
      worker: joinPresent([result.vendor, round, usage && `${usage.total_tokens} tokens`]),
    }),
    ...(files.length > 0 ? [''] : []),
    ...listed('Changed files:', files),
    ...listed('It was not tried whether the verifiers load these files:', result.not_tried ?? []),
    ...listed('Findings, each tried without its fix:', (result.findings ?? []).map(describeReproduction)),
    ...renderViolations(result.violations),
    ...renderChecks(result.checks),
    ...renderConfinement(result.confinement),
    ...renderBlockers(review?.blockers),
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
    ...doubts.map(({ kind, paths, detail }) =>
      paragraph(joinPresent([`doubt (${kind}): ${paths.join(', ')}`, detail], '. ')),
    ),
    ...renderViolations(violations),
    ...renderChecks(checks),
    ...renderConfinement(confinement),
    '',
    paragraph(outcome === 'landed' ? advice : `Nothing was merged. ${advice}`),
  ];
}

export function renderListed(task: Listed): string {
  const { delegation_id, state, title, repository, branch, worktree, doubts, questions } = task;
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
