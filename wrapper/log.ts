import { messageOf, UsageError } from './errors.ts';
import { printable } from './text.ts';

const warned = new Set<string>();

/** One line of ours on stderr, behind the local time. */
export function log(line: string): void {
  const now = new Date();
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000);
  process.stderr.write(`[${local.toISOString().slice(0, 19)}] ${printable(line)}\n`);
}

export function warn(message: string): void {
  if (!warned.has(message)) log(`warning: ${message}`);
  warned.add(message);
}

/** Bookkeeping never costs an answer: what fails here is a warning. */
export async function bookkeep<T>(what: string, action: () => T | Promise<T>): Promise<T | null> {
  try {
    return await action();
  } catch (error) {
    warn(`could not ${what}: ${messageOf(error)}${error instanceof UsageError ? `. ${error.advice}` : ''}`);
    return null;
  }
}
