import type { Envelope } from './envelope.ts';
import type { Violation } from './scope.ts';

/** The exits of codex-agy-worker's gate. */
export const GATE_EXITS = {
  passed: 0,
  scope: 10,
  commands: 11,
  envelope: 12,
  'no-edits': 13,
  verify: 14,
  incomplete: 15,
} as const;

export interface Refusal {
  step: Exclude<keyof typeof GATE_EXITS, 'passed'>;
  reason: string;
  violations: Violation[];
}

/** The gate's steps that come before the verifiers, in its order. */
export function findRefusal(
  envelope: Envelope,
  violations: Violation[],
  lacksEdits: boolean,
): Refusal | undefined {
  const refuse = (step: Refusal['step'], reason: string) => ({ step, reason, violations });
  if (violations.length > 0) return refuse('scope', 'the report and Git disagree, or the scope was left');
  if (envelope.requires_human) return refuse('incomplete', 'the worker says that it needs a person');
  if (envelope.status !== 'completed')
    return refuse('incomplete', `the worker reports the task as ${envelope.status}`);
  if (lacksEdits) return refuse('no-edits', 'the worker changed nothing');
  if (envelope.commands_run.length + envelope.tests_run.length > 0)
    return refuse('commands', 'the worker reports commands or tests, which it was not to run');
  return undefined;
}
