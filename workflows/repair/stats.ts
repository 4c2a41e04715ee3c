import * as z from 'zod/mini';
import { bookkeep } from '../../base/warnings.ts';
import { sumUsage } from '../../wrapper/call/report.ts';
import { usageSchema } from '../../wrapper/call/report-schema.ts';
import { callCountsSchema } from '../../wrapper/state/call-schema.ts';
import { readCalls } from '../../wrapper/state/calls.ts';
import { readRulebook } from '../../wrapper/state/rules.ts';

const counts = z.record(z.string(), z.int());

export const statsSchema = z.object({
  since: z.nullable(z.string()),
  /** This count leaves out the analyzers' calls, although `usage` includes them. */
  calls: z.int(),
  by_token: counts,
  by_vendor: counts,
  usage: z.nullable(usageSchema),
  failures: z.int(),
  needed_analyzer: z.int(),
  analyzer_share: z.nullable(z.number()),
  analyzer_calls: z.int(),
  rules_learned: z.int(),
  rule_hits: z.int(),
});

export type Stats = z.infer<typeof statsSchema>;

export async function collectStats(since: Date | undefined): Promise<Stats> {
  const from = since?.toISOString() ?? '';
  const rows = readCalls()
    .flatMap((call) => z.safeParse(callCountsSchema, call).data ?? [])
    .filter(({ ts }) => ts >= from);
  const calls = rows.filter(({ mode }) => mode !== 'analysis');
  const failures = calls.filter(({ classification }) => classification !== 'ok').length;
  const needed = calls.filter(({ next_action }) => next_action === 'repair').length;
  const rules = (await bookkeep('count the learned rules', readRulebook))?.rules ?? [];
  return {
    since: from || null,
    calls: calls.length,
    by_token: tally(calls.map(({ classification }) => classification)),
    by_vendor: tally(calls.map(({ vendor }) => vendor)),
    usage: sumUsage(rows.map(({ usage }) => usage)),
    failures,
    needed_analyzer: needed,
    analyzer_share: failures > 0 ? needed / failures : null,
    analyzer_calls: rows.length - calls.length,
    rules_learned: rules.filter(({ time }) => time >= from).length,
    rule_hits: calls.filter(({ rule_id }) => rule_id !== null).length,
  };
}

function tally(names: (string | null)[]): Record<string, number> {
  const totals = new Map<string, number>();
  for (const name of names) totals.set(String(name), (totals.get(String(name)) ?? 0) + 1);
  return Object.fromEntries([...totals].sort(([, a], [, b]) => b - a));
}
