import type { Command } from '../cli/command.ts';

/** A command's code is loaded only when it runs. */
export const COMMANDS: Record<string, () => Promise<Command>> = {
  ask: async () => (await import('./call.ts')).askCommand,
  call: async () => (await import('./call.ts')).callCommand,
  history: async () => (await import('./history.ts')).listCommand,
  'history show': async () => (await import('./history.ts')).showCommand,
  review: async () => (await import('./review.ts')).reviewCommand,
  'review check': async () => (await import('./review.ts')).checkCommand,
  'review show': async () => (await import('./review.ts')).showCommand,
  comment: async () => (await import('./review.ts')).commentCommand,
  waive: async () => (await import('./review.ts')).waiveCommand,
  delegate: async () => (await import('./delegate.ts')).delegateCommand,
  'delegate continue': async () => (await import('./delegate.ts')).continueCommand,
  'delegate diff': async () => (await import('./delegate.ts')).diffCommand,
  'delegate land': async () => (await import('./delegate.ts')).landCommand,
  'delegate list': async () => (await import('./delegate.ts')).listCommand,
  'delegate discard': async () => (await import('./delegate.ts')).discardCommand,
  fix: async () => (await import('./fix.ts')).command,
  'hook install': async () => (await import('./hooks/hook.ts')).installCommand,
  'hook remove': async () => (await import('./hooks/hook.ts')).removeCommand,
  'hook session-start': async () => (await import('./hooks/hook-host.ts')).sessionStartCommand,
  'hook stop': async () => (await import('./hooks/hook-host.ts')).stopCommand,
  gate: async () => (await import('./gate.ts')).command,
  'job start': async () => (await import('./job/start.ts')).command,
  'job list': async () => (await import('./job/manage.ts')).listCommand,
  'job status': async () => (await import('./job/manage.ts')).statusCommand,
  'job wait': async () => (await import('./job/manage.ts')).waitCommand,
  'job result': async () => (await import('./job/result.ts')).command,
  'job watch': async () => (await import('./job/live.ts')).watchCommand,
  'job continue': async () => (await import('./job/manage.ts')).continueCommand,
  'job attach': async () => (await import('./job/live.ts')).attachCommand,
  'job extend': async () => (await import('./job/extend.ts')).command,
  'job cancel': async () => (await import('./job/manage.ts')).cancelCommand,
  'job retry': async () => (await import('./job/manage.ts')).retryCommand,
  'job prune': async () => (await import('./job/manage.ts')).pruneCommand,
  'job release': async () => (await import('./job/manage.ts')).releaseCommand,
  'job supervise': async () => (await import('./job/manage.ts')).superviseCommand,
  mcp: async () => (await import('./mcp.ts')).command,
  'audit check': async () => (await import('./audit-check.ts')).command,
  models: async () => (await import('./doctor.ts')).modelsCommand,
  roles: async () => (await import('./roles.ts')).command,
  show: async () => (await import('./show.ts')).showCommand,
  classify: async () => (await import('./show.ts')).classifyCommand,
  repair: async () => (await import('./repair.ts')).repairCommand,
  apply: async () => (await import('./repair.ts')).applyCommand,
  'rules list': async () => (await import('./rules.ts')).listCommand,
  'rules undo': async () => (await import('./rules.ts')).undoCommand,
  'rules export': async () => (await import('./rules.ts')).exportCommand,
  'rules import': async () => (await import('./rules.ts')).importCommand,
  stats: async () => (await import('./rules.ts')).statsCommand,
  drift: async () => (await import('./drift.ts')).command,
  setup: async () => (await import('./setup.ts')).setupCommand,
  doctor: async () => (await import('./doctor.ts')).doctorCommand,
  off: async () => (await import('./setup.ts')).offCommand,
  on: async () => (await import('./setup.ts')).onCommand,
  demo: async () => (await import('./demo.ts')).command,
};

/** The help shows these summaries for first words, such as `job`, that are not commands themselves. */
export const GROUPS: Partial<Record<string, string>> = {
  job: 'Run calls in the background, and follow them',
  hook: 'Install or run hooks for Git, Claude Code and Codex',
  rules: 'List, undo or share the rules learned from failures',
  audit: 'Check which files a call read',
};

/** Loads the commands that the help and the shell's completion show. */
export async function visibleCommands(names = Object.keys(COMMANDS)): Promise<[string, Command][]> {
  const entries = await Promise.all(names.map(async (name) => [name, await COMMANDS[name]?.()] as const));
  return entries.flatMap(([name, command]) => (command && !command.hidden ? [[name, command]] : []));
}
