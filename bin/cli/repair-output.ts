import type { RepairResult } from '../../workflows/repair/result.ts';
import { fields, printResult } from './output.ts';

export const runLogArgument = {
  run_log: { type: 'string', required: true, describe: 'The run_log of a failed call' },
} as const;

export async function printRepair(result: RepairResult, json: boolean | undefined): Promise<number> {
  await printResult(
    result,
    json,
    ({ outcome, dry_run, rule_id, classification, reason, next_action, advice }) => [
      dry_run ? `${outcome} (dry run: nothing was written)` : outcome,
      ...fields({ rule: rule_id, token: classification, reason, 'next action': next_action, advice }),
    ],
  );
  return result.exit_code;
}
