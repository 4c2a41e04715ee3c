import type { Command } from '../cli/command.ts';

/** A command's code is loaded only when it runs. */
export const COMMANDS: Record<string, () => Promise<{ command: Command }>> = {
  ask: () => import('./ask.ts'),
  call: () => import('./call.ts'),
  review: () => import('./review/run.ts'),
  'review check': () => import('./review/check.ts'),
  waive: () => import('./waive.ts'),
  delegate: () => import('./delegate/run.ts'),
  'delegate list': () => import('./delegate/list.ts'),
  'delegate discard': () => import('./delegate/discard.ts'),
  gate: () => import('./gate.ts'),
  'job start': () => import('./job/start.ts'),
  'job list': () => import('./job/list.ts'),
  'job status': () => import('./job/status.ts'),
  'job wait': () => import('./job/wait.ts'),
  'job result': () => import('./job/result.ts'),
  'job watch': () => import('./job/watch.ts'),
  'job continue': () => import('./job/continue.ts'),
  'job attach': () => import('./job/attach.ts'),
  'job cancel': () => import('./job/cancel.ts'),
  'job prune': () => import('./job/prune.ts'),
  'job supervise': () => import('./job/supervise.ts'),
  mcp: () => import('./mcp.ts'),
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
  off: () => import('./off.ts'),
  on: () => import('./on.ts'),
  demo: () => import('./demo.ts'),
};

/** For the help: what the first words of two-word commands stand for, where they are no command themselves. */
export const GROUPS: Partial<Record<string, string>> = {
  job: 'Run calls in the background, and follow them',
  rules: 'List, undo or import learned rules',
  audit: 'Check what a call read',
};
