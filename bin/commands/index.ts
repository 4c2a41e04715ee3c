import type { Command } from '../cli/command.ts';

/** A command's code is loaded only when it runs. */
export const COMMANDS: Record<string, () => Promise<{ command: Command }>> = {
  ask: () => import('./ask.ts'),
  call: () => import('./call.ts'),
  review: () => import('./review/run.ts'),
  'review check': () => import('./review/check.ts'),
  waive: () => import('./waive.ts'),
  'audit check': () => import('./audit-check.ts'),
  models: () => import('./models.ts'),
  show: () => import('./show.ts'),
  classify: () => import('./classify.ts'),
  repair: () => import('./repair.ts'),
  apply: () => import('./apply.ts'),
  'rules list': () => import('./rules/list.ts'),
  'rules undo': () => import('./rules/undo.ts'),
  'rules import': () => import('./rules/import.ts'),
  stats: () => import('./stats.ts'),
  drift: () => import('./drift.ts'),
  setup: () => import('./setup.ts'),
  doctor: () => import('./doctor.ts'),
  demo: () => import('./demo.ts'),
};
