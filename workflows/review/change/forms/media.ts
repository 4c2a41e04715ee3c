import type { Difference } from '../../../../base/git/diff.ts';

const MEDIA =
  /\.(?:a?png|jpe?g|gif|webp|avif|heic|jxl|bmp|tiff?|ico|icns|cur|psd|xcf|tga|dds|exr|woff2?|[ot]tf|ttc|eot|mp[34]|m4[av]|aac|wav|flac|og[gav]|opus|aiff?|midi?|webm|mov|avi|mkv|pdf)$/i;
/** How a script, a program or an archive starts, in hex. */
const RUNNABLE = /^(?:2321|4d5a|7f454c46|504b0304|1f8b|0061736d|cafebabe|c[ef]faedfe|feedfac[ef])/;

/** Whether a file is a picture, a font, a sound or the like, which nothing runs. Its bytes can prove its name false. */
export function isMedia({ path }: Pick<Difference, 'path'>, bytes?: Buffer): boolean {
  return MEDIA.test(path) && !RUNNABLE.test(bytes?.toString('hex', 0, 4) ?? '');
}
