import { safeLine, scrub } from '../../base/secrets/scrub.ts';
import { printable } from '../../base/text.ts';
import { oneLine } from './output.ts';

/** A vendor's line without secrets. A control character may stand in the middle of a key, so a line with a key loses them. */
export const visibleLine = (line: string): string =>
  safeLine(scrub(printable(line)) === printable(line) ? oneLine(line.trimEnd(), process.stderr) : line);

export const isOnTerminal = (): boolean => Boolean(process.stdin.isTTY && process.stdout.isTTY);

/** The user's answer in lower case, or nothing if they closed the terminal's input. */
export async function askUser(question: string): Promise<string | undefined> {
  const { createInterface } = await import('node:readline/promises');
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const closed = new Promise<undefined>((resolve) => terminal.once('close', () => resolve(undefined)));
  const answer = await Promise.race([terminal.question(question).catch(() => undefined), closed]);
  terminal.close();
  return answer?.trim().toLowerCase();
}
