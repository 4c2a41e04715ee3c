import { CAUSES, type Cause, STATED_CAUSE_NAMES } from './causes.ts';
import type { Channel } from './channels.ts';
import type { Evidence } from './evidence.ts';
import type { Decision } from './verdict.ts';

type Meanings = Partial<Record<number, Cause>>;

const ONE_MEANING: Meanings = {
  401: 'sign-in',
  402: 'credits',
  407: 'host-sandbox',
  413: 'context',
  502: 'network',
  503: 'overload',
  504: 'network',
  // Cloudflare, which stands before many gateways, could not reach the server behind it.
  520: 'network',
  521: 'network',
  522: 'network',
  523: 'network',
  524: 'network',
  525: 'network',
  529: 'overload',
  530: 'network',
};

/** These statuses have several causes, so a learned rule may override the likeliest. 400 and 404 suggest none. */
const LIKELY_MEANING: Meanings = {
  403: 'eligibility',
  408: 'network',
  426: 'outdated',
  429: 'throttled',
  451: 'region',
  499: 'interrupted',
  500: 'overload',
};

/** The same request would get these statuses again. */
const REFUSALS = [400, 401, 402, 403, 404, 413, 422];

const ENDINGS: Partial<Record<NonNullable<Evidence['ended']>, Cause>> = {
  timeout: 'vendor-timeout',
  interrupted: 'interrupted',
  overflow: 'context',
  'bad-schema-reply': 'invalid-answer',
};

export const GRPC_STATUSES: Partial<Record<string, number>> = {
  UNAUTHENTICATED: 401,
  PERMISSION_DENIED: 403,
  RESOURCE_EXHAUSTED: 429,
  INTERNAL: 500,
  UNAVAILABLE: 503,
};

const STATED_STATUS =
  /\b(?:(?:status_?)?code|status|error|rejected|http(?:\/[\d.]+)?)[\\"' :=(]{1,5}([45]\d\d)\b|\b([45]\d\d) (?:bad request|unauthorized|payment required|forbidden|not found|too many|internal server|service unavailable|\{)/gi;
const STATED_NAME = new RegExp(`\\b(?:${Object.keys(GRPC_STATUSES).join('|')})\\b|(?<=code = )\\w+`);

/** The usual words for a status, for a message that leaves out the number. */
const STATUS_PHRASES: [RegExp, number][] = [
  [
    /^429 |too many requests|\brate[ _-]?limit(?:ed|[ _]?(?:exceeded|reached|error))|exceed\w* (?:\S+ ){0,3}rate limit|\bthrottl(?:ed|ing)|resource (?:has been )?exhausted/i,
    429,
  ],
  [
    /internal[ _]?server[ _]?error|\binternal error\b(?=\W*$)|internal error (?:encountered|has occurred)|server had an error/i,
    500,
  ],
  [/caller does not have permission|account is not authorized/i, 403],
];

export function findCertainCode(evidence: Evidence, channels: Channel[]): Decision | undefined {
  const cause = evidence.denied ? 'denied' : evidence.ended && ENDINGS[evidence.ended];
  return findStatus(evidence, channels, ONE_MEANING) ?? (cause ? { cause, basis: 'code' } : undefined);
}

export function findLikelyCode(evidence: Evidence, channels: Channel[]): Decision | undefined {
  if (evidence.kind) return { cause: evidence.kind.cause, basis: 'code' };
  return findStatus(evidence, channels, LIKELY_MEANING);
}

/** A gateway may report the refusal that it got, such as a 403, as a 429 or a 500 of its own. */
export function enclosedRefusal({ http_status }: Evidence, [best]: Channel[]): number | undefined {
  // The later lines of stderr are other messages.
  const message = best?.name === 'stderr' ? best.text.trim().split('\n')[0] : best?.text;
  const statuses = [http_status ?? 0, ...statusesIn(message ?? '')];
  // A body may end by repeating the gateway's own status.
  const outer = statuses.find((status) => status === 429 || status >= 500);
  if (!outer) return undefined;
  const inner = statuses.slice(statuses.indexOf(outer)).findLast((status) => status !== outer);
  return inner && REFUSALS.includes(inner) ? inner : undefined;
}

/** A run has one status: an enclosed refusal, or the typed one, or else the first that a channel states. */
function findStatus(evidence: Evidence, channels: Channel[], meanings: Meanings): Decision | undefined {
  const status =
    enclosedRefusal(evidence, channels) ??
    evidence.http_status ??
    channels.map(({ text }) => statedStatus(text)).find(Boolean);
  const cause = status && meanings[status];
  return cause ? { cause, basis: 'code', detail: `status ${status}` } : undefined;
}

/** A gateway's own 400 may enclose the status that it got, so one that suggests no cause is passed over. */
function statedStatus(text: string): number | undefined {
  const statuses = statusesIn(text);
  if (statuses.length > 0)
    return statuses.find((status) => ONE_MEANING[status] ?? LIKELY_MEANING[status]) ?? statuses[0];
  // Go's gRPC errors spell RESOURCE_EXHAUSTED as `code = ResourceExhausted`.
  const name = STATED_NAME.exec(text)?.[0].replace(/([a-z])([A-Z])/g, '$1_$2');
  return name ? GRPC_STATUSES[name.toUpperCase()] : STATUS_PHRASES.find(([phrase]) => phrase.test(text))?.[1];
}

function statusesIn(text: string): number[] {
  return [...text.matchAll(STATED_STATUS)].map(([, labelled, bare]) => Number(labelled ?? bare));
}

// A gateway or a client often reports any failure as a temporary ("passing") one: a 429, a 500, "stream disconnected".
// When the error inside says that the request was refused, a retry will not help, even if no cause is known.

export const isPassing = (cause: Cause): boolean => CAUSES[cause].token === 'server-capacity';

export const LASTING_CAUSES = STATED_CAUSE_NAMES.filter((cause) => !isPassing(cause));

/** A reply that could not be parsed is "invalid" too, but that is no refusal. */
const REFUSAL =
  /\b(?:invalid(?! (?:memory|type: null|character|frame|byte|chunk|response|json))|unsupported|unauthori[sz]ed|forbidden|prohibited|restricted|suspicious|disabled|must (?:be|have|not))|denied\b|\bnot (?:allowed|permitted|supported|enabled|authorized|entitled)\b|\b(?:is|are) required\b/i;

/** A transport's errors are a few words long. A long sentence after a disconnection is the service's own message. */
const SERVICE_MESSAGE = /\bstream [\w ]{1,40}: [A-Z][a-z]*(?: [^\s:]+){8}/;

const INVITES_RETRY = /\b(?:try (?:\w+ ){0,2}again|retry|wait|slow down)\b|\brate.?limit(?!_?error)/i;

const FORBIDS_RETRY =
  /\b(?:do not|don['’]t|never|should not) (?:retry|try again|be retried)\b|\b(?:not |non-?)retr[yi]able\b(?!\W{1,4}false)/i;

/** Whether the best channel forbids another try, or speaks of a refusal and does not ask for one. */
export function soundsRefused([best]: Channel[]): boolean {
  const text = best?.text ?? '';
  if (FORBIDS_RETRY.test(text)) return true;
  return (REFUSAL.test(text) || SERVICE_MESSAGE.test(text)) && !INVITES_RETRY.test(text);
}
