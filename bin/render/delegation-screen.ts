import { currentFolder } from '../../base/os/path.ts';
import { shellQuote } from '../../base/os/shell.ts';
import { plural } from '../../base/text.ts';
import type { Violation } from '../../workflows/delegate/check/claims.ts';
import { describeCheck } from '../../workflows/delegate/check/commands.ts';
import { gistOf } from '../../workflows/delegate/check/output.ts';
import type { GateResult } from '../../workflows/delegate/gate/gate.ts';
import { landAccepting } from '../../workflows/delegate/land/doubts.ts';
import type { Landing } from '../../workflows/delegate/land/result.ts';
import type { Check, Delegation, Doubt } from '../../workflows/delegate/result.ts';
import { NEXT_ADVICE } from '../../workflows/delegate/run.ts';
import { type Listed, listDelegations } from '../../workflows/delegate/task/list.ts';
import { repositoryAt } from '../../workflows/here.ts';
import { sumUsage } from '../../wrapper/call/report.ts';
import { joinPresent, oneLine, paint, widthOf } from '../cli/output.ts';
import {
  detail,
  dim,
  dotted,
  headline,
  type Mark,
  mark,
  nextSteps,
  type Step,
  shortPath,
} from '../cli/screen.ts';
import { ageOf } from './job.ts';
import { showCode, showFinding, showWords } from './review-finding.ts';
import { capped, costLine, plain, sentence, showAdvice } from './review-shared.ts';

/** Each completes "The checks pass, but ...". */
const DOUBTS: Record<Doubt['kind'], string> = {
  blind: 'they may never run the change',
  'checks-changed': 'the worker changed them',
  disarmed: 'a test can no longer fail',
  'special-case': 'the code special-cases a test',
};
const describeDoubts = (doubts: Doubt[]) => doubts.map(({ kind }) => DOUBTS[kind]).join(', and ');
const doubtedPaths = (doubts: Doubt[]) => [...new Set(doubts.flatMap(({ paths }) => paths))];

/** The worker's words stand behind this, so that no line of them can pass for a next command. */
const BAR = '  │ ';

export function showDelegation(result: Delegation): string[] {
  const { delegation_id: id, rounds, worker_report: report, doubts = [], review, handoff } = result;
  const task = listDelegations().find(({ delegation_id }) => delegation_id === id);
  const [kind, words] = verdictOf(result, Boolean(task?.questions.length));
  const cut = result.advice.search(NEXT_ADVICE);
  const [advice, next] =
    cut < 0 ? [result.advice, ''] : [result.advice.slice(0, cut), result.advice.slice(cut)];
  const blockers = review?.blockers ?? [];
  const labelled = (label: string, texts: string[] = []) =>
    texts.flatMap((text) => showWords(text, BAR, label));
  return [
    ...headline(kind, words, dotted(id, rounds > 1 && plural(rounds, 'round'))),
    ...showFiles(result.diff.files, doubtedPaths(doubts), result.not_tried),
    ...doubts.flatMap((doubt) => detail(plain(doubt.detail ?? ''))),
    ...showWords(report?.summary ?? '', BAR),
    ...labelled('Risk', report?.risks),
    ...labelled('Question', report?.open_questions),
    ...labelled('Handoff', handoff ? [handoff] : []),
    ...showEvidence(result),
    ...(result.findings ?? []).flatMap(({ id, reproduced, tests }) =>
      detail(
        reproduced ? `${tests.join(', ')} fails without the fix of ${id}.` : `No test reproduces ${id}.`,
      ),
    ),
    ...(review?.verdict === 'pass' ? detail(`The review by ${review.reviewers.join(', ')} passed.`) : []),
    ...blockers.flatMap(showFinding),
    ...(advice.trim() && blockers.length === 0 ? ['', ...detail(plain(advice))] : []),
    ...(result.worktree
      ? detail(`Nothing was committed. The work is kept in ${shortPath(result.worktree)}`)
      : []),
    ...detail(/If the command itself is wrong.*/.exec(next)?.[0] ?? ''),
    ...showSteps(stepsAfter(result, next, task)),
    ...costLine(result.elapsed_s, sumUsage([result.usage, result.review_usage]), result.vendor),
  ];
}

function verdictOf(result: Delegation, isAsking: boolean): [Mark, string] {
  const { outcome, reason, checks, proof, doubts = [], review } = result;
  if (outcome === 'blocked' && isAsking) return ['look', 'The worker has a question'];
  if (outcome === 'blocked' || outcome === 'rejected')
    return [
      'failed',
      `${outcome === 'blocked' ? 'Stopped' : 'Rejected'}: ${plain(reason).replace(/^the call ended as \S+: /, '')}`,
    ];
  if (outcome === 'verified')
    return [
      'good',
      proof === 'fixed'
        ? 'The checks pass, and fail without the change'
        : 'The checks pass, but none proves the change',
    ];
  if (checks.some(({ passed }) => !passed)) return ['failed', 'The change does not pass the checks'];
  const faults = [
    checks.length === 0 && 'no check was given',
    describeDoubts(doubts),
    review?.verdict === 'blocked' && 'the review blocks it',
    review?.verdict === 'inconclusive' && `the review has no verdict: ${plain(review.reason)}`,
  ];
  const start = checks.length > 0 ? 'The checks pass' : 'The change is made';
  return [
    review?.verdict === 'blocked' ? 'failed' : 'look',
    `${start}, but ${joinPresent(faults, ', and ')}`,
  ];
}

type File = Pick<Delegation['diff']['files'][number], 'path'> & Partial<Delegation['diff']['files'][number]>;

/** A line for each file. However many there are, none that must be read is left out. */
function showFiles(changed: File[], toRead: string[], notTried: string[] = []): string[] {
  const others = toRead.filter((path) => !changed.some((file) => file.path === path));
  const all: File[] = [...changed, ...others.map((path) => ({ path }))];
  const files = all.filter(({ path }, index) => index < 20 || toRead.includes(path));
  const countsOf = ({ added, removed }: File) => (added === undefined ? '' : `+${added} -${removed}`);
  const widest = (texts: string[], most: number) =>
    Math.min(most, Math.max(0, ...texts.map(({ length }) => length)));
  const pathWidth = widest(
    files.map(({ path }) => oneLine(path)),
    48,
  );
  const countWidth = widest(files.map(countsOf), 14);
  const rows = files.map((file) => {
    const { path, change } = file;
    const remark = dotted(
      change === 'created' ? 'new' : change === 'deleted' && change,
      notTried.includes(path) && 'may be untested',
    );
    const remarks = dotted(remark && dim(remark), toRead.includes(path) && paint('yellow', 'read this'));
    return `  ${oneLine(path).padEnd(pathWidth)}   ${countsOf(file).padEnd(countWidth && countWidth + 3)}${remarks}`.trimEnd();
  });
  return [...rows, ...(all.length > files.length ? [`  and ${all.length - files.length} more`] : [])];
}

/** What went wrong with the paths and the commands, and what their sandbox left open. */
function showEvidence(
  found: { violations: Violation[]; checks?: Check[] } & Pick<Partial<GateResult>, 'confinement'>,
) {
  const { violations, checks = [], confinement } = found;
  const failed = checks.filter(({ passed }) => !passed);
  return [
    ...(violations.length > 0 ? [''] : []),
    ...capped(violations.map(({ path, problem }) => `${path} ${plain(problem)}`)).flatMap((line) =>
      detail(line),
    ),
    ...failed.flatMap((check) => [
      '',
      ...headline('failed', `\`${check.command}\` ${describeCheck(check)}`),
      ...(check.output ? showCode(gistOf(check.output), '  ') : []),
      ...(check.log ? detail(`The whole log is in ${shortPath(check.log)}`) : []),
    ]),
    ...(confinement?.sandbox && confinement.left_open.length > 0
      ? detail(`Left open by ${confinement.sandbox}: ${confinement.left_open.join(' ')}`)
      : []),
  ];
}

/** The commands that the advice offers, each in the form that this task needs. */
function stepsAfter(result: Delegation, advice: string, task: Listed | undefined): Step[] {
  const { delegation_id: id, checks, doubts = [], review } = result;
  if (!task) return [];
  const offered = [...advice.matchAll(/`agy-dispatch (delegate [^`]+)`/g)].map(([, command = '']) => command);
  const [blocker] = review?.blockers ?? [];
  // A task is found by its id from any folder, but a finding only in its repository.
  const there = task.repository === repositoryAt() ? '' : ` --cwd ${shellQuote(task.repository)}`;
  const land = offered.includes(`delegate land ${id}`);
  return [
    ...offered.filter((command) => !/^delegate (?:land|discard) /.test(command)),
    blocker && `delegate continue ${id} "TEXT"`,
    blocker && `waive ${blocker.id} --reason "TEXT"${there}`,
    land &&
      landAccepting(id, doubts, task.repository, currentFolder()) +
        (checks.length > 0 ? '' : ' --verify "COMMAND"'),
    ...offered.filter((command) => command.startsWith('delegate discard ')),
  ];
}

/** A command that is too long for the screen goes on behind a backslash, which Windows's shells do not read. */
function showSteps(steps: Step[]): string[] {
  return nextSteps(steps).flatMap((line) =>
    line.length > widthOf(process.stdout) && !line.includes("'") && process.platform !== 'win32'
      ? line.replaceAll(' --accept ', ' \\\n    --accept ').split('\n')
      : line,
  );
}

export function showLanding(landing: Landing): string[] {
  const { delegation_id: id, outcome, cause, reason, advice, into, commit, paths, doubts } = landing;
  const cost = costLine(process.uptime());
  if (cause === 'doubts') {
    const open = doubts.filter((doubt) => doubt.paths.some((path) => paths.includes(path)));
    return [
      ...headline(
        'look',
        `Not landed: the checks pass, but ${describeDoubts(open.length > 0 ? open : doubts)}`,
        id,
      ),
      ...showFiles([], paths),
      ...open.flatMap((doubt) => detail(plain(doubt.detail ?? ''))),
      ...showSteps([`delegate diff ${id}`, / run `agy-dispatch (.*)`\.$/.exec(advice)?.[1]]),
      ...cost,
    ];
  }
  const where = commit ? `on ${into} at ${commit.slice(0, 10)}` : 'as uncommitted edits';
  const why = plain(reason).replace(
    /, and \S+ now holds the change as one commit$|, so it landed as uncommitted edits/,
    '',
  );
  return [
    ...(outcome === 'landed'
      ? [...headline('good', `Landed ${where}`, id), ...detail(`${sentence(why)}.`)]
      : headline(outcome === 'doubted' ? 'look' : 'failed', `Not landed: ${why}`, id)),
    ...showFiles(
      paths.map((path) => ({ path })),
      [],
    ),
    ...showEvidence(landing),
    ...showAdvice(advice),
    ...cost,
  ];
}

export function showGate(result: GateResult): string[] {
  return [
    ...headline(result.step === 'passed' ? 'good' : 'failed', sentence(plain(result.reason))),
    ...showEvidence(result),
    ...showAdvice(result.advice ?? ''),
    ...costLine(process.uptime()),
  ];
}

const STATES: Record<Listed['state'], [Mark | null, string]> = {
  verified: ['good', 'ready to land'],
  partially_verified: ['look', 'not fully verified'],
  rejected: ['failed', 'rejected'],
  blocked: ['failed', 'stopped'],
  interrupted: ['look', 'interrupted'],
  running: [null, 'running'],
};

export function showTasks(tasks: Listed[]): string[] {
  if (tasks.length === 0) return ['Nothing has been delegated.'];
  const here = repositoryAt();
  const rows = tasks.flatMap(
    ({ delegation_id, state, title, repository, branch, doubts, questions, created_at }) => {
      const [kind, words] = questions.length > 0 ? (['look', 'has a question'] as const) : STATES[state];
      const standing =
        doubts.length > 0 && state === 'partially_verified'
          ? `the checks pass, but ${describeDoubts(doubts)}`
          : words;
      return [
        '',
        `${kind ? mark(kind) : '·'} ${paint('bold', delegation_id)}  ${standing}`,
        ...detail(title),
        ...questions.flatMap((question) => showWords(question, BAR)),
        `  ${dim(dotted(`${ageOf(created_at)} ago`, branch, repository !== here && shortPath(repository)))}`,
      ];
    },
  );
  const latest = tasks.find(({ repository, state }) => repository === here && state !== 'running');
  const id = latest?.delegation_id;
  return [
    ...rows.slice(1),
    ...nextSteps([
      latest?.commit && `delegate diff ${id}`,
      latest?.state === 'verified' && `delegate land ${id}`,
      latest?.state === 'interrupted' && `delegate continue ${id}`,
      Boolean(latest?.questions.length) && `delegate continue ${id} "ANSWER"`,
    ]),
  ];
}
