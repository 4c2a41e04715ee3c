import type { StatedCause } from '../../../classifier/causes.ts';
import type { Fact, Failure } from '../../stream/facts.ts';

/** Codex puts these words before any error that arrives in a response's stream, whatever its cause. */
const STREAM_WRAPPER = /(?:stream error: )?stream disconnected before completion: (?=\S)/gi;
/** How the reason opens when the connection failed. Any other reason is the server's, and a retry may be wrong. */
const TRANSPORT_REASON =
  /before completion: (?:(?:the|upstream|unexpected|failed to|error|sse|http\S*) ){0,3}(?:response\.failed event|(?:stream|connection|(?:web)?socket|request|read|peer) (?:was )?(?:clos|end|fail|reset|error|time|abort|interrupt|terminat)|(?:transport|network|i\/?o|tls|ssl|protocol) (?:error|handshake)|(?:clos|read|send|receiv|decod)(?:ed?|ing)?\b|(?:idle )?time(?:d )?out|eof\b|[^.\n]{0,80}\(os error \d+\))/i;
/** The API names an item of the conversation that it will not take back. */
const HISTORY_ITEM = /['"[]input\[\d+\]/;
/** No setting of the user's chose this address, so its 404 is no wrong base URL. */
const OWN_ADDRESS_MISSING =
  /status 404 Not Found: (?:Unknown error|\{"detail":"Not Found"\}), url: https:\/\/chatgpt\.com\//;
const RETRYING = /^Reconnecting|^stream error: .*; retrying \d/s;
const ERROR_CODE = /(?:"(?:code|type)": ?"|auth error code: )(\w+)/g;

/** The codes of OpenAI and Azure that have one cause. Codex shows a code only when it prints a reply's whole body. */
const SURE_CODES: Partial<Record<StatedCause, string[]>> = {
  filtered: [
    'content_filter',
    'content_policy_violation',
    'ResponsibleAIPolicyViolation',
    'cyber_policy',
    'bio_policy',
    'misalignment_policy_violation',
  ],
  model: ['model_not_found', 'model_not_supported', 'DeploymentNotFound'],
  'schema-refused': ['invalid_json_schema'],
  credits: [
    'credit_balance_exhausted',
    'billing_hard_limit_reached',
    'billing_not_active',
    'organization_spend_limit_exceeded',
    'project_spend_limit_exceeded',
  ],
  quota: ['usage_limit_reached', 'usage_not_included', 'organization_usage_limit_exceeded'],
  context: ['context_length_exceeded'],
  suspended: ['deactivated_workspace', 'account_deactivated', 'access_terminated'],
  region: ['unsupported_country_region_territory'],
  overload: ['server_is_overloaded'],
  'api-key': ['invalid_api_key'],
  'sign-in': [
    'token_expired',
    'token_invalidated',
    'token_revoked',
    'refresh_token_expired',
    'refresh_token_reused',
    'refresh_token_invalidated',
  ],
};

/** Wordings that the patterns would take for another cause. */
const MISLEADING: [RegExp, StatedCause][] = [
  // One request is larger than a whole minute's allowance. OpenAI calls that a rate limit, but no wait mends it.
  [/\bRequest too large for .{1,200} on tokens per/i, 'context'],
  // Azure says that a request "exceeds the maximum usage size" when it is only busy.
  [/\ballowed during peak load\b/, 'overload'],
  // The model gave a tool call an id or a name that is too long, which no shorter prompt would mend.
  [/\bInvalid 'input\[\d+\]\.(?:\w*id|name)'/, 'bad-history'],
  [/"param": ?"reasoning\.effort"/, 'model'],
];

/** Reads an `error` event, which Codex prints both when it will try again and when it gives up. */
export function readError(message: string): Fact {
  const typedError = unwrap(message);
  if (RETRYING.test(message)) return { type: 'retry', error: typedError };
  return { type: 'failure', typedError, kind: kindOf(message) };
}

export function readFatalError(message: string): Fact {
  return {
    type: 'failure',
    resultError: unwrap(message),
    kind: kindOf(message),
    ended: 'error',
    fatal: true,
  };
}

/** The wrapper reads as a network fault, so it stays only where it is one. */
function unwrap(message: string): string {
  return TRANSPORT_REASON.test(message) ? message : message.replace(STREAM_WRAPPER, '');
}

function kindOf(message: string): Failure['kind'] {
  const codes = [...message.matchAll(ERROR_CODE)].map(([, code]) => code);
  const named = Object.entries(SURE_CODES).find(([, known]) => known.some((code) => codes.includes(code)));
  if (named) return { cause: named[0] as StatedCause, sure: true };
  const misleading = MISLEADING.find(([wording]) => wording.test(message));
  if (misleading) return { cause: misleading[1], sure: true };
  if (OWN_ADDRESS_MISSING.test(message)) return { cause: 'bad-request', sure: false };
  return HISTORY_ITEM.test(message) ? { cause: 'bad-history', sure: false } : undefined;
}
