import { isUtf8 } from 'node:buffer';

/** One well-formed character of UTF-8 beyond ASCII, or else one stray byte. */
const HIGH =
  /[\xc2-\xdf][\x80-\xbf]|(?:\xe0[\xa0-\xbf]|\xed[\x80-\x9f]|[\xe1-\xec\xee\xef][\x80-\xbf])[\x80-\xbf]|(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf]{2}|[\x80-\xff]/g;
/** How a program or an archive starts, in hex. */
const PACKED = /^(?:4d5a|7f454c46|504b0304|1f8b|0061736d|cafebabe|c[ef]faedfe|feedfac[ef])/;
const SAMPLE_BYTES = 1 << 16;

const spell = (char: string) => `\\x${char.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;

export const isPacked = (bytes: Buffer): boolean => PACKED.test(bytes.toString('hex', 0, 4));

/** Reads UTF-8, and writes NUL and each byte that is not UTF-8 as `\xNN`, so that no two bytes look alike. */
export function showBytes(bytes: Buffer): string {
  const escaped = () => bytes.toString('latin1').replace(HIGH, (run) => (run.length > 1 ? run : spell(run)));
  return (isUtf8(bytes) ? bytes : Buffer.from(escaped(), 'latin1')).toString().replaceAll('\0', spell);
}

/** The text that a file holds, with the name of its encoding if that is a wide one. Binary data gives undefined. */
export function readAsText(bytes: Buffer): { text: string; encoding?: string } | undefined {
  if (!bytes.includes(0)) return { text: showBytes(bytes) };
  for (const width of [4, 2])
    for (const order of ['LE', 'BE'] as const) {
      const text = readWide(bytes, width, order);
      if (text !== undefined) return { text, encoding: `UTF-${width * 8}${order}` };
    }
  const sample = bytes.toString('latin1', 0, SAMPLE_BYTES);
  const rest = sample.replaceAll('\0', '');
  const nuls = sample.length - rest.length;
  const isText =
    !isPacked(bytes) &&
    nuls <= sample.length / (isUtf8(bytes) ? 4 : 50) &&
    countControls(rest.replaceAll('\x1b', '')) <= rest.length / 100;
  return isText ? { text: showBytes(bytes) } : undefined;
}

/** Any bytes are some UTF-16, so a file with no byte order mark must be mostly ASCII. */
function readWide(bytes: Buffer, width: number, order: 'LE' | 'BE'): string | undefined {
  if (bytes.length % width !== 0) return undefined;
  const codes = (length: number) =>
    Array.from({ length: length / width }, (_, index) => bytes[`readUInt${order}`](index * width, width));
  const sample = codes(Math.min(bytes.length, SAMPLE_BYTES));
  const ascii = sample.filter((code) => code >= 9 && code < 127).length;
  if (ascii < sample.length * 0.7 && (sample[0] !== 0xfeff || readsAsAscii(bytes))) return undefined;
  const text = codes(bytes.length)
    .map((code) => (code > 0x10ffff ? '\0' : String.fromCodePoint(code)))
    .join('');
  if (countControls(text) > text.length / 50 || /\p{Cs}/u.test(text)) return undefined;
  return text.replace(/^\uFEFF/, '').replaceAll('\0', spell);
}

/** A shell runs a script whatever mark it starts with. In real wide text, each space and newline comes with a NUL. */
function readsAsAscii(bytes: Buffer): boolean {
  const sample = bytes.toString('latin1', 2, SAMPLE_BYTES);
  const count = (pattern: RegExp) => sample.match(pattern)?.length ?? 0;
  return count(/[^\t-\r -~]/g) < sample.length / 4 && count(/[ \t\n]/g) > sample.split('\0').length - 1;
}

const countControls = (text: string) => text.match(/[^\t-\r -\uFFFF]/g)?.length ?? 0;
