import type { Command } from '../cli/command.ts';

/** A command's code is loaded only when it runs. */
export const COMMANDS: Record<string, () => Promise<{ command: Command }>> = {
  ask: () => import('./ask.ts'),
  call: () => import('./call.ts'),
  models: () => import('./models.ts'),
  show: () => import('./show.ts'),
  classify: () => import('./classify.ts'),
  demo: () => import('./demo.ts'),
};
