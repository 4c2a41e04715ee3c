import { isPacked } from '../../../../base/git/bytes.ts';
import type { Difference } from '../../../../base/git/diff.ts';

const MEDIA =
  /\.(?:a?png|jpe?g|gif|webp|avif|heic|jxl|bmp|tiff?|ico|icns|cur|psd|xcf|tga|dds|exr|woff2?|[ot]tf|ttc|eot|mp[34]|m4[av]|aac|wav|flac|og[gav]|opus|aiff?|midi?|webm|mov|avi|mkv|pdf)$/i;

/** Whether a file is a picture, a font, a sound or the like, which nothing runs. Its bytes can prove its name false. */
export function isMedia({ path }: Pick<Difference, 'path'>, bytes?: Buffer): boolean {
  return MEDIA.test(path) && !(bytes && (isPacked(bytes) || bytes.toString('latin1', 0, 2) === '#!'));
}
