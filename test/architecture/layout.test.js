import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { LAYERS, sourceIn } from './source.js';

const MOST_LINES = 300;
const MOST_LOOSE_FILES = 18;

/** Each import that leads from one folder or loose file of workflows/ to another. Types and `import()` count too. */
function importsBetweenWorkflows() {
  const roomOf = (path) => /^workflows\/([^/]+)/.exec(path)?.[1];
  return sourceIn(['workflows'])
    .flatMap(({ path, text }) =>
      [...text.matchAll(/\b(?:from |import[ (])'(\.[^']+)'/g)].map(([, relative]) => {
        const target = join(dirname(path), relative);
        return { from: roomOf(path), to: roomOf(target), line: `${path} imports ${target}` };
      }),
    )
    .filter(({ from, to }) => to !== undefined && from !== to);
}

/** Takes away each import whose folder nothing imports, or whose target imports nothing. What stays is a circle. */
function circlesIn(imports) {
  const kept = imports.filter(
    ({ from, to }) =>
      imports.some((other) => other.to === from) && imports.some((other) => other.from === to),
  );
  return kept.length === imports.length ? kept : circlesIn(kept);
}

test('the folders of workflows/ import each other in no circle', () => {
  const imports = importsBetweenWorkflows();
  const backwards = { from: 'call', to: 'mcp' };

  expect(circlesIn([...imports, backwards])).toContain(backwards);
  expect(circlesIn(imports).map(({ line }) => line)).toEqual([]);
});

test(`no file is over ${MOST_LINES} lines`, () => {
  const long = sourceIn(LAYERS).filter(({ text }) => text.trimEnd().split('\n').length > MOST_LINES);
  expect(long.map(({ path }) => path)).toEqual([]);
});

test(`no folder has over ${MOST_LOOSE_FILES} loose files`, () => {
  const folders = sourceIn(LAYERS).map(({ path }) => dirname(path));
  const isCrowded = (folder) => folders.filter((other) => other === folder).length > MOST_LOOSE_FILES;
  expect([...new Set(folders)].filter(isCrowded)).toEqual([]);
});
