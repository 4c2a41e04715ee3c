import { safeLine, scrub } from '../../base/secrets/scrub.ts';
import { printable } from '../../base/text.ts';
import type { Context } from '../../workflows/context.ts';
import { oneLine, paint } from './output.ts';

/** What a vendor puts before an error in some of its copies, such as `error: ` or `UNAVAILABLE (code 503): `. */
const LABEL = /^(?:error: |[A-Z_]+ \(code \d+\): )+/i;
const REMEMBERED_CHARS = 10_000;

/** A control character may stand in the middle of a key, so a line that holds a key loses them instead. */
const visible = (line: string) =>
  scrub(printable(line)) === printable(line) ? oneLine(line.trimEnd(), process.stderr) : line;

/** Shows one dim line of progress, but only on a terminal. */
export function showProgress(line: string): void {
  if (!process.stderr.isTTY) return;
  const text = safeLine(visible(line), (process.stderr.columns || 80) - 2);
  process.stderr.write(`${paint('dim', `· ${text}`, process.stderr)}\n`);
}

/** A leader reads our stderr, so a vendor's own words go there only for a person, or on request. */
export function watchCall(debug = false): Pick<Context, 'onFact' | 'onStderr' | 'onWait'> {
  if (!debug && !process.stderr.isTTY) return {};
  const show = debug ? showVendorLine : showOnce();
  return {
    onStderr(line, facts) {
      const typed = facts.find((fact) => fact.type === 'failure')?.typedError;
      show((!debug && typed) || line);
    },
    onWait: (seconds) => showProgress(`waiting ${Math.round(seconds)} s, then trying again`),
    onFact(fact) {
      if (fact.type === 'retry') showProgress('the vendor hit an error, and may try again');
      if (fact.type === 'step' && fact.step.state === 'active')
        showProgress(`${fact.step.tool} ${fact.step.target ?? ''}`);
      if (fact.type === 'failure' && fact.resultError) show(fact.resultError);
    },
  };
}

function showVendorLine(line: string): void {
  process.stderr.write(`vendor| ${safeLine(visible(line))}\n`);
}

/** A vendor states one error in its result, on stderr and again as JSON, in no fixed order. A person needs it once. */
function showOnce(): (text: string) => void {
  let shown = '';
  return (text) => {
    const words = safeLine(visible(text)).replace(LABEL, '').replace(/ +/g, ' ');
    if (shown.includes(words)) return;
    shown = `${shown} ${words}`.slice(-REMEMBERED_CHARS);
    showVendorLine(words);
  };
}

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
