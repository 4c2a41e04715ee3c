import { stripVTControlCharacters } from 'node:util';
import { UsageError } from '../../../base/errors.ts';
import type { FileCopy } from '../../../base/options.ts';
import { findSecrets, maskSecrets } from '../../../base/secrets/find.ts';

export const TEXT = 'text/plain';

const BINARY_TYPES = [
  { mediaType: 'image/png', extension: 'png', start: /^\x89PNG\r\n/ },
  { mediaType: 'image/jpeg', extension: 'jpg', start: /^\xff\xd8\xff/ },
  { mediaType: 'image/gif', extension: 'gif', start: /^GIF8[79]a/ },
  { mediaType: 'image/webp', extension: 'webp', start: /^RIFF.{4}WEBP/s },
  { mediaType: 'application/pdf', extension: 'pdf', start: /^%PDF-\d/ },
];

/** A log may hold a few stray bytes. With more than this share of them, it is not text. */
const MAX_STRAY_SHARE = 0.1;
const STRAY = /[^\P{Cc}\t\n\r\f]|\ufffd/gu;

/** Tells a file's type from its bytes, whatever its name says, and masks it if it is text. */
export function contentOf(
  bytes: Buffer,
  label: string,
  path?: string,
): Pick<FileCopy, 'mediaType' | 'content'> {
  const head = bytes.toString('latin1', 0, 12);
  const binary = BINARY_TYPES.find(({ start }) => start.test(head));
  if (binary) return { mediaType: binary.mediaType, content: bytes.toString('base64') };
  // Colour codes go first, because one inside a key would hide that key from the masking.
  const text = stripVTControlCharacters(new TextDecoder().decode(bytes)).replaceAll('\r\n', '\n');
  const strays = text.length - text.replace(STRAY, '').length;
  if (text.includes('\0') || strays > Math.max(2, text.length * MAX_STRAY_SHARE))
    throw new UsageError(
      `${label} is neither UTF-8 text nor a PNG, JPEG, GIF, WebP or PDF file`,
      'Convert it to one of those, or attach the text that you need from it.',
    );
  return { mediaType: TEXT, content: maskSecrets(text, findSecrets(text, path)) };
}

export const bytesOf = ({ mediaType, content }: FileCopy): Buffer =>
  Buffer.from(content, mediaType === TEXT ? 'utf8' : 'base64');

export const extensionOf = ({ mediaType }: FileCopy): string =>
  BINARY_TYPES.find((type) => type.mediaType === mediaType)?.extension ?? 'txt';
