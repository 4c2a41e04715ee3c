import { fstatSync, writeFileSync } from 'node:fs';
import { hasCode, MachineError, messageOf } from '../../base/errors.ts';
import { showControls } from '../../base/text.ts';

let failure: unknown;
const painted = new Set<string>();

/** Admits a piece of text that we have coloured. Every other escape code is shown as text on a terminal. */
export function admitColours(text: string): string {
  painted.add(text);
  return text;
}

function forTerminal(text: string): string {
  const ours = [...painted].filter((piece) => text.includes(piece));
  if (ours.length === 0) return showControls(text);
  const pattern = ours.map((piece) => piece.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')).join('|');
  return text
    .split(new RegExp(`(${pattern})`))
    .map((part, index) => (index % 2 === 1 ? part : showControls(part)))
    .join('');
}

/** Writes to stdout, and says whether all of it got there. */
export async function write(given: string | Buffer): Promise<boolean> {
  const text = process.stdout.isTTY ? forTerminal(String(given)) : given;
  try {
    // To a file, Node's stream makes one write, and does not notice when a filling disk takes only part of it.
    if (fstatSync(1).isFile()) writeFileSync(1, text);
    else
      await new Promise<void>((resolve, reject) =>
        process.stdout.write(text, (error) => (error ? reject(error) : resolve())),
      );
    return true;
  } catch (error) {
    failure ??= error;
    return false;
  }
}

/** Throws if a write to stdout failed, unless the reader had closed the pipe and so wanted no more. */
export function checkStdout(): void {
  if (failure === undefined || hasCode(failure, 'EPIPE', 'ECONNRESET', 'ENOTCONN')) return;
  throw new MachineError(
    `cannot write to stdout: ${messageOf(failure)}`,
    'Free some space on that disk, or redirect stdout somewhere else.',
  );
}
