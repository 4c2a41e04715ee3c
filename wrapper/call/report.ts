import { type AdvisedError, ERROR_KINDS } from '../../base/errors.ts';
import { shellQuote } from '../../base/os/shell.ts';
import { TOKENS } from '../../classifier/tokens.ts';
import type { Verdict } from '../../classifier/verdict.ts';
import type { Report, Usage } from './report-schema.ts';

type Headline = Pick<Report, 'classification' | 'exit_code' | 'next_action' | 'reason' | 'advice'>;

/** Hosts cut long output, so a longer answer is reported by its file. */
export const MAX_INLINE_BYTES = 8192;

export function verdictReport(verdict: Verdict, details: Partial<Report> = {}): Report {
  const { token: classification, nextAction: next_action, reason, advice } = verdict;
  return {
    ...bareReport({
      classification,
      exit_code: TOKENS[classification].exitCode,
      next_action,
      reason,
      advice,
    }),
    retry_after_seconds: verdict.retryAfterSeconds,
    rule_id: verdict.ruleId ?? null,
    ...details,
  };
}

/** Advice is worded before there is a run-log. This puts its path in, so that the command can be run as it stands. */
export function nameRunLog(advice: string, path: string | null): string {
  return path ? advice.replace('RUN_LOG', () => shellQuote(path)) : advice;
}

export function errorReport({ kind, message, advice }: AdvisedError): Report {
  return bareReport({
    classification: kind === 'conflict' ? 'config-conflict' : null,
    exit_code: ERROR_KINDS[kind].exitCode,
    next_action: ERROR_KINDS[kind].nextAction,
    reason: message,
    advice,
  });
}

function bareReport(headline: Headline): Report {
  return {
    ...headline,
    retry_after_seconds: null,
    rule_id: null,
    run_log: null,
    read_audit_file: null,
    answer_file: null,
    partial_answer_file: null,
    conversation_id: null,
    vendor: null,
    vendor_version: null,
    vendor_exit_code: null,
    model: null,
    attempts: 0,
    elapsed_s: 0,
    usage: null,
    files_read: 0,
    web_steps: 0,
    structured_output: null,
    answer: null,
  };
}

export function sumUsage(usages: (Usage | null | undefined)[]): Usage | null {
  if (!usages.some(Boolean)) return null;
  const sum = (key: keyof Usage) => usages.reduce((total, usage) => total + (usage?.[key] ?? 0), 0);
  return {
    input_tokens: sum('input_tokens'),
    output_tokens: sum('output_tokens'),
    thinking_tokens: sum('thinking_tokens'),
    cache_read_tokens: sum('cache_read_tokens'),
    total_tokens: sum('total_tokens'),
    ...(sum('cost_usd') > 0 && { cost_usd: Number(sum('cost_usd').toFixed(6)) }),
  };
}
