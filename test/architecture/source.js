import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

const ROOT = resolve(import.meta.dirname, '../..');

export const LAYERS = ['bin', 'workflows', 'wrapper', 'classifier', 'base'];

const SOURCE = LAYERS.flatMap((layer) =>
  readdirSync(join(ROOT, layer), { recursive: true }).map((name) => join(layer, name)),
)
  .filter((path) => path.endsWith('.ts'))
  .map((path) => ({ path, text: readFileSync(join(ROOT, path), 'utf8') }));

/** The TypeScript files under these folders, with their paths from the project's root. */
export const sourceIn = (folders) =>
  SOURCE.filter(({ path }) => folders.some((folder) => path.startsWith(`${folder}/`)));
