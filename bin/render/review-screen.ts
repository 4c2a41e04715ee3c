import { shellQuote } from '../../base/os/shell.ts';
import { spellFlags } from '../../base/spell-flags.ts';
import { plural } from '../../base/text.ts';
import { MAIN_NAMES } from '../../workflows/review/change/base.ts';
import type { ReceiptCheck } from '../../workflows/review/check/judge.ts';
import { type ReviewRequest, reviewOptions } from '../../workflows/review/options.ts';
import type { Estimate, Finding, LegResult, Review } from '../../workflows/review/result.ts';
import { sumUsage } from '../../wrapper/call/report.ts';
import { failureWords } from '../cli/call-screen.ts';
import { joinPresent } from '../cli/output.ts';
import { detail, dim, dotted, headline, nextSteps, type Step } from '../cli/screen.ts';
import { renderReview } from './review.ts';
import { showFinding } from './review-finding.ts';
import { capped, costLine, plain, sentence, showAdvice } from './review-shared.ts';
import { leftOut, NARROWED, place } from './review-words.ts';

const blocks = ({ blocking, waived }: Finding) => blocking && !waived;
const tookPart = ({ status }: LegResult) => status === 'counted';
const namesOf = (legs: Pick<LegResult, 'name'>[]) => legs.map(({ name }) => name).join(', ');

/** A review for a person. The next commands keep the flags of `request`, which for a stored review are not those that made it. */
export function showReview(review: Review, request: ReviewRequest, isStored = false): string[] {
  if (request.format && request.format !== 'text') return renderReview(review, request.format);
  const { verdict, legs, findings, gone, single_family } = review;
  const rank = (finding: Finding) => (blocks(finding) ? 0 : finding.waived ? 2 : 1);
  const isAlone = verdict === 'pass' && single_family;
  const seconds = Math.max(0, ...legs.map(({ elapsed_s }) => elapsed_s));
  const wasReused = legs.some(({ reused }) => reused) && legs.every(({ calls }) => calls === 0);
  return [
    ...verdictLine(review),
    ...(isAlone ? detail('Only one family of models took part.') : []),
    ...legs.flatMap(({ name, fell_back_from }) =>
      fell_back_from ? detail(`${name} stood in for ${fell_back_from}.`) : [],
    ),
    ...showCoverage(review),
    ...legs.filter((leg) => !tookPart(leg)).flatMap(showAbsence),
    ...findings.toSorted((a, b) => rank(a) - rank(b)).flatMap(showFinding),
    ...(gone.length > 0 ? [''] : []),
    ...gone.flatMap((finding) => headline('good', `Fixed: ${place(finding)}`, finding.id)),
    ...whatNext(review, request, isStored),
    ...(wasReused
      ? ['', dim('The answers are those of an earlier run, so this one cost nothing.')]
      : costLine(seconds, sumUsage(legs.map(({ usage }) => usage)))),
  ];
}

function verdictLine(review: Review): string[] {
  const { verdict, reason, findings, legs, files, round, min_legs, tree_changed } = review;
  const count = (word: string, is: (finding: Finding) => unknown) => {
    const { length } = findings.filter(is);
    return length > 0 && `${length} ${word}`;
  };
  const tally = joinPresent([
    count('to fix', blocks),
    count('minor', ({ blocking, waived, unproven }) => !blocking && !waived && !unproven),
    count('unproven', ({ unproven, waived }) => unproven && !waived),
    count('waived', ({ waived }) => waived),
  ]);
  const present = legs.filter(tookPart);
  const note = dotted(files.length > 0 && namesOf(present), scopeOf(review), round > 1 && `round ${round}`);
  if (verdict === 'blocked') return headline('failed', `Blocked: ${tally}`, note);
  if (verdict === 'pass')
    return headline(
      'good',
      `Passed: ${tally || (files.length > 0 ? 'no findings' : 'no file needs a review')}`,
      note,
    );
  const lacksReviewers = !tree_changed && present.length < min_legs;
  const why = lacksReviewers ? `${present.length} of ${plural(min_legs, 'reviewer')} took part` : reason;
  return headline('look', `No verdict: ${why}`, note);
}

const baseOf = (range: string) => /^\w+ \(the merge-base with (.+)\) to the working tree$/.exec(range)?.[1];

/** `5 files against main`, for the usual review of the working tree. Any other range is given whole. */
export function scopeOf({ files, range }: Review | Estimate): string {
  const base = baseOf(range);
  return plural(files.length, 'file') + (base ? ` against ${base}` : `, ${range}`);
}

function showCoverage({ left_out, unseen = [], narrowed, rules = [] }: Review | Estimate): string[] {
  const waiverOf = (path: string) => unseen.find((file) => file.path === path)?.waived;
  const open = unseen.filter(({ waived }) => !waived);
  const rest = left_out.filter(({ path }) => !open.some((file) => file.path === path));
  const listed = (files: Review['left_out']) =>
    capped(files.map((file) => leftOut([file]) + (waiverOf(file.path) ? ' (waived)' : ''))).join(', ');
  return [
    open.length > 0 && `Unseen, so a person must check and waive: ${listed(open)}`,
    rest.length > 0 && `Left out: ${listed(rest)}`,
    narrowed && NARROWED,
    rules.length > 0 && `Rules: ${capped(rules).join(', ')}`,
  ].flatMap((line) => (line ? detail(line) : []));
}

function showAbsence({ name, reason, advice, classification, run_log }: LegResult): string[] {
  if (classification !== 'unknown' || !run_log)
    return [
      '',
      ...headline('failed', `${name} did not take part: ${reason}`),
      ...detail(plain(advice ?? '')),
    ];
  // Another call may have failed since, so the commands name the run-log.
  const steps = ['show', 'repair'].map((command) => `${command} ${shellQuote(run_log)}`);
  return ['', ...headline('failed', `${name} ${failureWords(classification)}`), ...nextSteps(steps).slice(1)];
}

function whatNext(review: Review, request: ReviewRequest, isStored: boolean): string[] {
  const { verdict, findings, range, files, unseen = [], legs, min_legs, tree_changed } = review;
  if (verdict === 'pass') return [];
  const here = spellFlags({ cwd: reviewOptions.cwd }, request);
  const waive = (what: string) => ['waive', what, '--reason "TEXT"', ...here].join(' ');
  // Without its request, only a review of the working tree can be spelled again. Nor can stdin be read twice.
  const isKnown = !isStored || range.endsWith(' to the working tree');
  const base = isStored ? baseOf(range) : undefined;
  const scope = base && !MAIN_NAMES.includes(base.replace(/^origin\//, '')) ? { base } : {};
  const again = (more: ReviewRequest) =>
    isKnown && !range.endsWith(' on stdin') && spellReview({ ...request, ...scope, ...more });
  const step = (command: string | false, comment: string): Step => command && [command, comment];
  if (verdict === 'inconclusive') {
    const mustRerun = tree_changed || legs.filter(tookPart).length < min_legs;
    if (mustRerun)
      return nextSteps([
        step(again({}), tree_changed ? 'and edit nothing meanwhile' : 'ask the missing reviewers again'),
      ]);
    const open = unseen.filter(({ waived }) => !waived).slice(0, 5);
    return review.receipt_file ? nextSteps(open.map(({ path }) => waive(shellQuote(path)))) : [];
  }
  if (!review.receipt_file) return [];
  const blockers = findings.filter(blocks);
  const wrong = blockers.find(({ second_opinion }) => second_opinion === 'disputed') ?? blockers[0];
  const canFix =
    !/^(?:the (?:plan|diff)|pull request) /.test(range) && blockers.some(({ commit }) => !commit);
  const isOutside = blockers.some(({ carried, file }) => carried && file && !files.includes(file));
  return [
    ...(isOutside
      ? [
          '',
          ...detail(
            'A finding is in a file that this review did not cover. Bring it in with --include or an earlier --base.',
            0,
          ),
        ]
      : []),
    ...nextSteps([
      step(again({ continue: true }), 'after your own fix'),
      step(canFix && ['fix', ...here].join(' '), 'have an agent fix it'),
      wrong && [waive(wrong.id), 'if it is wrong'],
    ]),
  ];
}

function spellReview({ commit, dryRun, format, ...request }: ReviewRequest): string {
  return joinPresent(['review', commit && shellQuote(commit), ...spellFlags(reviewOptions, request)], ' ');
}

export function showEstimate(estimate: Estimate, request: ReviewRequest): string[] {
  const { files, bytes, parts, legs, calls } = estimate;
  const size = bytes < 1000 ? plural(bytes, 'byte') : `${Math.round(bytes / 1000)} kB`;
  return [
    ...headline(
      'good',
      `A review would take ${plural(calls, 'call')}`,
      dotted(namesOf(legs), scopeOf(estimate)),
    ),
    ...capped(files).flatMap((path) => detail(path)),
    ...showCoverage(estimate),
    ...detail(
      `A reviewer gets up to ${size}${parts > 1 ? `, in ${parts} parts` : ''}. Retries and second opinions add calls.`,
    ),
    ...nextSteps([spellReview(request)]),
    '',
    dim('Nothing was sent.'),
  ];
}

export function showWaiver(review: Review, waived: string, cwd?: string): string[] {
  const show = ['review show', ...spellFlags({ cwd: reviewOptions.cwd }, { cwd })].join(' ');
  return [
    ...headline('good', `Waived ${waived}`),
    ...verdictLine(review),
    ...nextSteps([review.verdict !== 'pass' && [show, 'see what is left']]),
  ];
}

export function showCheck({ verdict, reason, advice, review_id }: ReceiptCheck): string[] {
  const kind = verdict === 'pass' ? 'good' : verdict === 'blocked' ? 'failed' : 'look';
  const words = verdict === 'blocked' ? `Blocked: ${reason}` : sentence(plain(reason));
  return [...headline(kind, words, review_id ?? ''), ...(verdict === 'pass' ? [] : showAdvice(advice))];
}
