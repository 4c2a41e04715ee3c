import { CAUSES, type StatedCause } from './causes.ts';
import type { Channel } from './channels.ts';
import type { Decision } from './verdict.ts';

const NOT = "(?:not|never|no longer|cannot|\\w+n['’]t|unable to|failed to)(?: \\w+){0,2}";
const ABSENT = `missing|unset|required|requires?|${NOT} (?:found|find|exists?|set|configured|provided|specified)`;
const BAD = `invalid|incorrect|malformed|corrupt\\w*|illegal|${NOT} valid`;
const UNKNOWN = `unknown(?! error)|unrecogni[sz]ed|unsupported|deprecated|incompatible|${NOT} (?:support(?:ed)?|recogni[sz]ed?|compatible)`;
const BARRED = `denied|rejected|refused|forbidden|disabled|blocked|restricted|only (?:authori[sz]ed|allowed|available)|${NOT} (?:allow(?:ed)?|permit(?:ted)?|authori[sz]ed|enabled|accepted)`;
const LAPSED = 'expired?|revoked|lapsed|stale|inactive';
const OVER = 'exceed(?:s|ed)?|too (?:long|large|big)|overflow(?:s|ed)?';
const SPENT = `exceed(?:s|ed)?|exhausted|depleted|insufficient|used up|r[au]n out|${NOT} enough`;

/** A cause, the things that it is about, and the states that they are then in. */
const SIGNS: [StatedCause, subjects: string, states: string][] = [
  [
    'sign-in',
    'credentials?|(?:access|refresh|auth|bearer|id|security|session|identity) token|o?auth|authentication|authorization|log ?in|sign ?in|sso',
    `${ABSENT}|${BAD}|${BARRED}|${LAPSED}|unavailable|${NOT} (?:load|obtain|refresh|resolve|determine|verif|retriev)\\w*`,
  ],
  ['api-key', 'api ?key|access key|subscription key', `${ABSENT}|${BAD}|${BARRED}|${LAPSED}|deleted`],
  [
    'eligibility',
    'account|subscription|licen[cs]e|entitlements?|organi[sz]ation',
    `${BARRED}|${LAPSED}|unverified|${NOT} (?:verified|active|include|entitled|qualify)`,
  ],
  ['quota', 'quotas?|usage|allowance', `${SPENT}|reached`],
  ['credits', 'credits?|balance|billing|payment|funds', `${SPENT}|overdue|past due|unpaid|declined|negative`],
  [
    'context',
    'context(?! deadline)|(?:input|prompt|total) tokens|token (?:limit|count)|prompt|input|conversation|history|payload',
    `${OVER}|${NOT} fit`,
  ],
  // agy adds "response may be truncated" to errors of every kind, so a possibility is no sign.
  ['cut', '(?:response|output|answer|reply)(?! (?:\\w+ )?(?:may|might))', 'truncated|cut (?:off|short)'],
  [
    'filtered',
    'safety|moderation|guardrails?|content policy|copyright\\w*',
    'blocked|flagged|triggered|intervened|violat\\w+|withheld',
  ],
  [
    'model',
    'models?(?! (?:output|response|provider|returned))|reasoning effort|thinking level',
    `${ABSENT}|${BAD}|${UNKNOWN}|${BARRED}|retired|removed|decommissioned|end of (?:its )?life`,
  ],
  [
    'invocation',
    'flags?|options?|subcommand|command line',
    `${ABSENT}|${BAD}|${UNKNOWN}|mutually exclusive|${NOT} (?:use|used|combined?)`,
  ],
  [
    'settings',
    'config|configuration|settings?|toml|profile|(?:environment|env) var(?:iable)?s?|url|proxy|project (?:id|name|number|resource)|model providers?',
    `${ABSENT}|${BAD}|${UNKNOWN}|duplicate|reserved|expected|conflict\\w*|syntax error|${NOT} (?:pars|load|read)\\w*`,
  ],
  [
    'outdated',
    '(?:client|cli|app|node(?:\\.js)?|your|this) version',
    `${UNKNOWN}|obsolete|too (?:old|low)|below|minimum`,
  ],
  [
    'certificate',
    'certificates?|certs?|ca bundle',
    `${BAD}|${LAPSED}|untrusted|rejected|unknown|${NOT} (?:trusted|verif\\w+|match)`,
  ],
  [
    'network',
    'connection|socket|websocket|network|transport|dns|tcp|tls|ssl|request to https?',
    'refused|reset|closed|dropped|lost|broken|terminated|aborted|disconnected|failed|failure|timed out|timeout|unavailable|unstable',
  ],
  [
    'overload',
    'servers?|service|backend|upstream|provider|capacity',
    'busy|unavailable|overwhelmed|degraded|outage|not responding',
  ],
];

const wholeWords = (words: string) => new RegExp(`\\b(?:${words})\\b`, 'i');
const COMPILED = SIGNS.map(([cause, ...words]) => ({ cause, words: words.map(wholeWords) }));

const TERMS =
  '(?:plans?|subscriptions?(?! key)|tiers?|licen[cs]es?|terms|(?<!content |safety )polic(?:y|ies))';
const PERMITS = `(?:permit|prohibit|forbid)\\w*|(?:dis)?allow(?:s|ed)?|${NOT} (?:include|cover)\\w*`;
/** No new key, sign-in or retry changes what a plan or a policy permits, so such an error is left for `repair`. */
const ABOUT_TERMS = [
  [TERMS, PERMITS],
  [`(?:${BARRED}|${NOT} (?:available|supported)) (?:under|by|on|in|for|with)(?: \\S+){0,3} ${TERMS}`],
].map((words) => words.map(wholeWords));

/** A vendor goes on without these parts, so their errors do not say why it stopped. */
const ASIDE = /^\s+at .*|^.*\b(?:mcp|telemetry|extensions?|plugins?|skills?|ide|git|npm)\b.*/gim;
const LONGEST_CLAUSE = 200;

/**
 * The cause that a subject and its state suggest when they share a clause, in either order: "the certificate was
 * rejected", "rejected certificate". An error that fits two classifications suggests nothing.
 */
export function findSign(channels: Channel[]): Decision | undefined {
  for (const { name, text } of channels) {
    const clauses = text
      .replace(ASIDE, '')
      .split(/[.;!?](?:\s|$)|\n|",/)
      .filter((clause) => clause.length <= LONGEST_CLAUSE);
    const findClause = (words: RegExp[]) =>
      clauses.find((each) => words.every((word) => word.test(spaced(each))));
    if (ABOUT_TERMS.some(findClause)) return undefined;
    const fits = COMPILED.flatMap(({ cause, words }): Decision[] => {
      const clause = findClause(words);
      return clause ? [{ cause, basis: 'pattern', quote: { channel: name, text: clause.trim() } }] : [];
    });
    const tokens = new Set(fits.map(({ cause }) => CAUSES[cause].token));
    if (tokens.size > 0) return tokens.size === 1 ? fits[0] : undefined;
  }
  return undefined;
}

/** Reads `ExpiredCredentials` and `credentials_expired` as words. Nearly every refusal has a label that is left out. */
function spaced(clause: string): string {
  return clause
    .replace(/([a-z])([A-Z][a-z])/g, '$1 $2')
    .replace(/[_-]/g, ' ')
    .replace(/\binvalid (?:argument|request)\b/gi, '');
}
