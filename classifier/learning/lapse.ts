import { errorChannels, normalize } from '../channels.ts';
import type { Evidence } from '../evidence.ts';
import type { Verdict } from '../verdict.ts';
import { noiseOf } from './good-runs.ts';
import type { Lapse } from './lists.ts';
import { asksAbout, matches } from './match.ts';
import type { Rule } from './rulebook.ts';

/** A call that has ended, as the rules of its vendor see it. */
export interface Sequel {
  /** The last run is the one that the call's verdict rests on. */
  runs: { evidence: Evidence; verdict: Verdict }[];
  reply: string;
  startedAt: number;
  endedAt: number;
  /** Marks that are equal for two calls to the same model, and for two calls that are alike in every way. */
  model: string;
  request: string;
}

/** A success later than this says nothing against a lasting failure, since a person may have mended its cause. */
const AT_ONCE_MS = 60_000;

/** How many quick successes in a row end a rule. A quick person can mend all but a quota, so the others take more. */
const QUICK_SUCCESSES: Partial<Record<Rule['classification'], number>> = {
  'cli-subscription-cap': 2,
  'token-limit': 3,
  'oauth-env': 3,
  'config-conflict': 3,
};

/** A real outage fails some calls in a row too, so a rule whose retry has once succeeded is given longer. */
const FAILED_CALLS = { unproven: 5, proven: 20 };
const OTHER_STRIKES = 3;

/** Returns a rule as a call leaves it: with a hit, a strike or a lapse, or as the same object if nothing bears on it. */
export function weigh(rule: Rule, sequel: Sequel): Rule {
  const final = sequel.runs.at(-1);
  if (rule.lapsed || !final) return rule;
  const { evidence, verdict } = final;
  const { strikes = 0, last, proven } = rule.trial ?? {};
  const isOk = verdict.token === 'ok';
  const hits = sequel.runs.filter((run) =>
    rule.asks ? asksAbout(rule, run.evidence.answer.notice ?? '') : run.verdict.ruleId === rule.rule_id,
  ).length;
  const counted = hits > 0 ? { ...rule, hits: rule.hits + 1 } : rule;
  const strike = (why: Lapse, limit: number, failure?: typeof last): Rule => ({
    ...counted,
    trial: { strikes: strikes + 1, proven, last: failure },
    ...(strikes + 1 >= limit && { lapsed: { why, time: new Date(sequel.endedAt).toISOString() } }),
  });

  if (rule.asks) {
    if (hits === 0) return rule;
    const isConfirmed = isOk && asksAbout(rule, sequel.reply);
    return isConfirmed ? strike('confirmed', OTHER_STRIKES) : { ...counted, trial: { strikes: 0 } };
  }
  if (isOk && matches(rule, { text: noiseOf(evidence), exit_code: null })) return strike('good-run', 1);
  if (isKnownOtherwise(rule, evidence, verdict)) return strike('other-class', OTHER_STRIKES);

  // A quota or a sign-in stops every request to a model. Any other failure may be that of one request.
  const isOfAccount = rule.classification === 'cli-subscription-cap' || rule.classification === 'oauth-env';
  const failure = { at: sequel.endedAt, call: isOfAccount ? sequel.model : sequel.request };
  const isRepeat = last?.call === failure.call;
  // Calls that ran side by side met the same moment, so they count as one.
  const sinceLast = last ? sequel.startedAt - last.at : Infinity;
  const hasFailed = verdict.ruleId === rule.rule_id && verdict.token === rule.classification;

  if (rule.classification === 'server-capacity') {
    if (isOk && (hits > 0 || isRepeat)) return { ...counted, trial: { strikes: 0, proven: true } };
    if (!hasFailed || sinceLast < 0) return counted;
    return hits > 1 || isRepeat
      ? strike('never-passed', proven ? FAILED_CALLS.proven : FAILED_CALLS.unproven, failure)
      : { ...counted, trial: { strikes, proven, last: failure } };
  }
  const limit = QUICK_SUCCESSES[rule.classification];
  if (limit === undefined) return counted;
  if (isOk && isRepeat && sinceLast >= 0 && sinceLast <= AT_ONCE_MS) return strike('did-not-last', limit);
  if (!hasFailed) return counted;
  // An earlier failure that no success followed at once has borne the rule out.
  return { ...counted, trial: { strikes: last && sinceLast > AT_ONCE_MS ? 0 : strikes, last: failure } };
}

/** A spent quota that lifts soon is called `throttled`, so that cause contradicts nothing. */
function isKnownOtherwise(rule: Rule, evidence: Evidence, verdict: Verdict): boolean {
  const { basis, open, token, cause } = verdict;
  if (basis !== 'pattern' || open || token === rule.classification || cause === 'throttled') return false;
  return matches(rule, { text: normalize(errorChannels(evidence)[0]?.text ?? ''), exit_code: null });
}
