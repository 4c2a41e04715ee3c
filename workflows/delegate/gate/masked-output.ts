import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, constants, fstatSync, openSync } from 'node:fs';
import { Socket } from 'node:net';
import { stripVTControlCharacters } from 'node:util';
import { join } from '../../../base/os/path.ts';
import { scrub } from '../../../base/secrets/scrub.ts';

/** A private key's lines are held back until its end, unless this much has followed its heading. */
const LONGEST_KEY = 16 << 10;
const LONGEST_LINE = 4 << 20;
const OPEN_KEY =
  /BEGIN [A-Z\d ]*PRIVATE KEY(?![\s\S]*END [A-Z\d ]*PRIVATE KEY)|Private-Lines:(?![\s\S]*Private-MAC:)/;
/** A process that escaped may hold a pipe open for ever. */
const DRAIN_MS = 1000;

type Mask = (text: string) => string;
type Stream = NodeJS.WritableStream & { fd: number };
/** Where the caller wants to see a command's output and its error output. */
export type Streams = [Stream, Stream];

/**
 * Gives a command's output and error output, as descriptors, and passes both on with their secrets masked. They are
 * named pipes in `folder`, because `> /dev/stderr` fails on the sockets that Node would make.
 */
export function openMaskedOutput(folder: string, [stdout, stderr]: Streams, mask: Mask) {
  const [out, error] = [fstatSync(stdout.fd), fstatSync(stderr.fd)];
  // Streams that end in one place share a pipe, which keeps their order.
  const isShared = stdout === stderr || (out.dev === error.dev && out.ino === error.ino && out.ino !== 0);
  const errors = openPipe(join(folder, '.stderr'), stderr, mask);
  const output = isShared ? errors : openPipe(join(folder, '.stdout'), stdout, mask);
  return {
    descriptors: [output.descriptor, errors.descriptor] as [number, number],
    close: () => Promise.all([...new Set([output, errors])].map((pipe) => pipe.close())),
  };
}

function openPipe(path: string, to: NodeJS.WritableStream, mask: Mask) {
  execFileSync('mkfifo', ['-m', '600', path]);
  const reader = new Socket({
    fd: openSync(path, constants.O_RDONLY | constants.O_NONBLOCK),
    writable: false,
  });
  const descriptor = openSync(path, constants.O_WRONLY);
  const closed = once(reader, 'close');
  const lines = maskLines(mask, (bytes) => to.write(bytes));
  reader.on('data', lines.add);
  return {
    descriptor,
    async close() {
      closeSync(descriptor);
      const timer = setTimeout(() => setImmediate(() => reader.destroy()), DRAIN_MS);
      await closed.finally(() => clearTimeout(timer));
      lines.end();
    },
  };
}

/** Writes whole lines as they arrive, since a secret may come in two pieces. Those with no secret keep their bytes. */
export function maskLines(mask: Mask, write: (bytes: Buffer) => void) {
  /** It has one character for each byte. */
  let held = '';
  function release(length: number) {
    if (length === 0) return;
    const bytes = Buffer.from(held.slice(0, length), 'latin1');
    held = held.slice(length);
    // A colour code next to a key would hide where it starts.
    const plain = stripVTControlCharacters(bytes.toString());
    const masked = scrub(mask(plain));
    write(masked === plain ? bytes : Buffer.from(masked));
  }
  const lineStart = (at: number) => Math.max(held.lastIndexOf('\n', at), held.lastIndexOf('\r', at)) + 1;
  return {
    add(chunk: Buffer) {
      held += chunk.toString('latin1');
      const whole = lineStart(held.length);
      const from = Math.max(0, whole - LONGEST_KEY);
      const key = held.slice(from, whole).search(OPEN_KEY);
      release(key < 0 ? whole : lineStart(from + key));
      if (held.length > LONGEST_LINE)
        release(held.lastIndexOf(' ', held.length - LONGEST_KEY) + 1 || held.length);
    },
    end: () => release(held.length),
  };
}
