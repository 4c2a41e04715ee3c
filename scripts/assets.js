import { createHash } from 'node:crypto';
import { parse } from 'yaml';

export const ASSET = /\.(yaml|md)$/;

/**
 * Turns an imported YAML or Markdown file into a module, so that a call neither parses nor hashes at run time.
 * @param {string} path
 * @param {string} text
 */
export function compileAsset(path, text) {
  const value = path.endsWith('.yaml')
    ? parse(text)
    : { text, digest: createHash('sha256').update(text).digest('hex').slice(0, 8) };
  return `export default ${JSON.stringify(value, null, 2)};`;
}
