import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT, read } from './pages.js';

/** A code is given to `warn`, named by a constant for it, or put in a warning that is raised later. */
const RAISED = /(?:\bwarn\(\s*|\bconst CODE = |\bcode: )'([a-z-]+)'/g;

const codesIn = (text, pattern) => [...new Set([...text.matchAll(pattern)].map(([, code]) => code))].sort();

test('commands.md lists exactly the warnings that the source raises', () => {
  const source = ['bin', 'workflows', 'wrapper', 'base']
    .flatMap((folder) =>
      readdirSync(join(ROOT, folder), { recursive: true }).map((name) => join(folder, name)),
    )
    .filter((path) => path.endsWith('.ts') && !path.startsWith('workflows/demo/'))
    .map(read)
    .join('\n');
  const section = read('references/commands.md')
    .split('\n## ')
    .find((text) => text.startsWith('Warnings\n'));

  expect(codesIn(section, /^\| `([a-z-]+)`/gm)).toEqual(codesIn(source, RAISED));
});
