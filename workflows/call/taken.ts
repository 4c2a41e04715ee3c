import type { Context } from '../context.ts';

export const keepingTaken = (context: Context, onSteered: (text: string) => void): Context => ({
  ...context,
  onSteered,
});
