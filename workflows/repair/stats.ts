import { existsSync, readFileSync } from 'node:fs';
import * as z from 'zod/mini';
import { parseObject } from '../../base/json.ts';
import { listByAge } from '../../base/store/expiry.ts';
import { bookkeep } from '../../base/warnings.ts';
import { sumUsage } from '../../wrapper/call/make-report.ts';
import { usageSchema } from '../../wrapper/report.ts';
import { type AuditRow, auditRowSchema } from '../../wrapper/state/call-schema.ts';
import { auditFile, logFolder } from '../../wrapper/state/logs.ts';
import { readRulebook } from '../../wrapper/state/rules.ts';
import { VENDORS } from '../../wrapper/vendors/index.ts';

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
  const rows = readAuditRows().filter(({ ts }) => ts >= from);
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

/** A line that was torn by a full disk, or that a newer build wrote, is passed over. */
function readAuditRows(): AuditRow[] {
  const files = VENDORS.flatMap((vendor) => [
    auditFile(vendor),
    ...listByAge(logFolder(vendor, 'audit-archive')).map(({ path }) => path),
  ]);
  const lines = files.filter(existsSync).flatMap((path) => readFileSync(path, 'utf8').split('\n'));
  return lines.flatMap((line) => z.safeParse(auditRowSchema, parseObject(line)).data ?? []);
}

function tally(names: (string | null)[]): Record<string, number> {
  const totals = new Map<string, number>();
  for (const name of names) totals.set(String(name), (totals.get(String(name)) ?? 0) + 1);
  return Object.fromEntries([...totals].sort(([, a], [, b]) => b - a));
}
