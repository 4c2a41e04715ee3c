import { asText, type JsonObject } from '../../../base/json.ts';
import type { StatedCause } from '../../../classifier/causes.ts';
import { errorChannels } from '../../../classifier/channels.ts';
import claude from '../../../classifier/patterns/claude.yaml';
import common from '../../../classifier/patterns/common.yaml';
import providers from '../../../classifier/patterns/providers.yaml';
import { findPattern, findWrapper } from '../../../classifier/patterns.ts';
import type { Failure } from '../../stream/facts.ts';

/** For each typed field, the values that name a cause, separated by spaces. The most telling field is first. */
type Kinds = Record<string, Partial<Record<StatedCause, string>>>;

/** Values that have one cause. Claude Code 2.1.358 and its SDK's types describe each of them. */
const SURE: Kinds = {
  startup_failure_reason: {
    outdated: 'cli_version_too_old',
    'sign-in': 'gateway_signin_required org_signin_ended org_pin_mismatch org_config_refused',
    eligibility: 'gateway_access_denied consumer_terms_review_in_terminal consumer_terms_accept_on_web',
    'host-sandbox': 'temp_dir_unusable cwd_unavailable shell_tool_missing sandbox_required_unavailable',
    invocation: `bypass_root initialize_not_first initialize_fields_not_delivered
      managed_settings_not_delivered sideload_flags_disabled`,
    settings: `org_pin_api_key_conflict provider_not_allowed managed_settings_invalid proxy_invalid
      config_file_invalid session_held_by_background worktree_resume_refused`,
  },
  api_error: {
    filtered: 'dlp_request_denied safety_monitor_blocked',
    model: `effort_requires_thinking advisor_incompatible no_allowed_fallback model_substitution_disabled
      model_not_allowed`,
    outdated: 'claude_code_version_too_old',
    certificate: 'tls_untrusted_ca tls_cert_signature_failure tls_cert_invalid',
    credits: 'model_requires_usage_credits long_context_credits_required consent_unanswered',
    context: `prompt_too_long request_too_large message_over_context_limit autocompact_thrashing
      pdf_too_large image_too_large many_image_dimension_limit`,
    suspended: 'org_disabled_credential',
    region: 'network_edge_blocked',
    network: 'no_response request_timeout stream_idle_timeout computer_slept',
    eligibility: 'api_key_auth_disabled',
    'api-key': 'invalid_credential_header',
    'sign-in': `no_credential token_revoked stored_login_refused oauth_refresh_store_refused
      named_profile_unusable gateway_signin_required gateway_session_expired
      login_replaces_organization_sign_in`,
    settings: 'gateway_content_type client_certificate field_not_granted',
    'model-slip': 'malformed_tool_use_exhausted empty_completion',
    'bad-history': 'tool_history_mismatch pdf_password_protected pdf_invalid media_removed',
    interrupted: 'conversation_ended',
  },
  error: {
    suspended: 'account_on_hold',
    eligibility: 'oauth_org_not_allowed verification_required',
  },
  stop_reason: { filtered: 'refusal' },
  subtype: { 'own-limit': 'error_max_turns error_max_budget_usd' },
};

/** Values that cover several causes, under the likeliest. For example, "rate_limit" is also a spent plan. */
const LIKELY: Kinds = {
  startup_failure_reason: {
    network: 'org_config_required_unavailable remote_settings_required_unavailable',
    'sign-in': 'org_verify_failed',
    'host-sandbox': 'worktree_unverified',
  },
  api_error: {
    quota: 'usage_limit_reached',
    cut: 'max_output_tokens',
    network: 'connection_failed unexpected_response',
    eligibility: 'request_forbidden',
    'sign-in': 'provider_credentials',
  },
  // This is the status of the last `rate_limit_event`, which tells a spent plan from throttling.
  plan: { quota: 'rejected' },
  error: {
    model: 'model_not_found',
    throttled: 'rate_limit',
    credits: 'billing_error',
    cut: 'max_output_tokens',
    overload: 'overloaded server_error',
    'sign-in': 'authentication_failed cloud_credential_error',
  },
  api_error_type: {
    throttled: 'rate_limit_error',
    credits: 'billing_error',
    context: 'request_too_large',
    overload: 'overloaded_error api_error',
    network: 'timeout_error',
    eligibility: 'permission_error',
    'sign-in': 'authentication_error',
  },
  stop_reason: { cut: 'max_tokens', context: 'model_context_window_exceeded' },
  terminal_reason: {
    context: 'blocking_limit rapid_refill_breaker',
    quota: 'five_hour_line_reached',
    'model-slip': 'malformed_tool_use_exhausted',
    'bad-history': 'image_error',
    'own-limit': 'max_turns budget_exhausted',
    interrupted: `hook_stopped stop_hook_prevented tool_deferred tool_deferred_unavailable
      background_requested conversation_ended`,
  },
};

/** The cause that these typed fields name. A value that we have never seen names none. */
export function kindIn(fields: JsonObject): Failure['kind'] {
  const sure = findIn(SURE, fields);
  const cause = sure ?? findIn(LIKELY, fields);
  return cause && { cause, sure: sure !== undefined };
}

function findIn(kinds: Kinds, fields: JsonObject): StatedCause | undefined {
  for (const [field, causes] of Object.entries(kinds)) {
    const value = asText(fields[field]);
    const found = Object.entries(causes).find(([, values]) => values.split(/\s+/).includes(value));
    if (found) return found[0] as StatedCause;
  }
  return undefined;
}

const PATTERNS = [claude, providers, common];
const LONGEST_ERROR = 500;
/** "Error: 500" opens as an error does, but "Error handling looks fine" does not. */
const ERROR_OPENING =
  /^(?:API Error\b|(?:(?:Execution )?error|Unknown (?:skill|(?:slash )?command))(?::|$| \(| \d| during | \w+ing [^\n:]{1,80}: )|[45]\d\d (?:\{|too many|bad request|forbidden|internal server))/i;

/** Whether a text that nothing flags as an error could be one of Claude Code's own. */
export function readsAsError(text: string): boolean {
  if (ERROR_OPENING.test(text)) return true;
  if (text.length > LONGEST_ERROR) return false;
  const channels = errorChannels({ errors: { result: text, typed: '', stderr: '' } });
  return (findPattern(channels, PATTERNS) ?? findWrapper(channels, PATTERNS)) !== undefined;
}

/** Anthropic reports an overload as a 529. A gateway that gives the type to a 4xx is wrapping another error. */
export function withoutFalseType(error: string): string {
  return /^\W*(?:API Error\W+)?4\d\d\b/.test(error) ? error.replaceAll('overloaded_error', 'error') : error;
}
