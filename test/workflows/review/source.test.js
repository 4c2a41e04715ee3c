import { expect, test } from 'vitest';
import { splitBlocks } from '../../../bin/render/review-blocks.ts';
import { renderMarkdown } from '../../../bin/render/review-markdown.ts';
import { showReview } from '../../../bin/render/review-screen.ts';
import { createReviewWorld } from './review-world.js';

const code = (language, ...lines) => ({ language, lines });
const prose = (...lines) => ({ lines });

test.each([
  [
    'a fence',
    'Use:\n```js\na\n\n\tb\n```\nDone.',
    [prose('Use:'), code('js', 'a', '', '    b'), prose('', 'Done.')],
  ],
  ['CRLF and tildes', '  ~~~\r\n  a\r\n    b\r\n  ~~~', [code('', 'a', '  b')]],
  ['fences among words', 'Use ```py\na\n``` instead.', [prose('Use '), code('py', 'a'), prose('instead.')]],
  ['a fence in a fence', '````\n```\na\n````', [code('', '```', 'a')]],
  ['a fence that is never closed', '```\na', [code('', 'a')]],
  ['an indented block', 'Use:\n    a\n      b\nDone.', [prose('Use:'), code('', 'a', '  b'), prose('Done.')]],
  ['a span', '```a``` and ```b```', [prose('```a``` and ```b```')]],
])('a finding keeps %s', (_, text, blocks) => expect(splitBlocks(text)).toEqual(blocks));

test('a finding has its line of code, masked, and never that of a secret file', async () => {
  const password = 'h7Qz2LmX9vRt4Kp';
  const places = [
    ['app.js', 7],
    ['README.md', 1],
    ['db.js', 2],
    ['.env', 1],
    ['app.js', 99],
    ['app.js', null],
  ];
  const findings = places.map(([file, line], index) => ({ file, line, summary: `Fault ${index}.` }));
  const world = createReviewWorld({ google: { findings } });
  world.write('db.js', `const password = '${password}';\r\n  connect('${password}');\r\n`);
  world.write('.env', 'COLOUR=blue\n');
  world.git('add', '--force', 'db.js', '.env');
  world.git('commit', '-m', 'Connect');

  const review = await world.review('--base', 'HEAD');

  expect(review.findings.map(({ source_line }) => source_line)).toEqual([
    'export const value6 = compute(6);',
    'A project.',
    expect.stringMatching(/^connect\(/),
    undefined,
    undefined,
    undefined,
  ]);
  expect(JSON.stringify(review)).not.toContain(password);
});

test('in Markdown, code stays in a block that it cannot end, and that a forge does not draw', async () => {
  const summary = 'See @all:\n~~~mermaid\n```\n@all ![x](y)\r````\n~~~\n@all';
  const world = createReviewWorld({ google: { findings: [{ summary, trigger: '```suggestion\nx\n```' }] } });
  world.write('app.js', '``` // @all\n');

  const report = renderMarkdown(await world.review());

  expect(report.slice(report.indexOf('### must-fix: `app.js:1`') + 1).filter(Boolean)).toEqual([
    '````js\n``` // @all\n````',
    expect.stringContaining('blocking; from google'),
    '- **agy:** `See @all:`',
    '`````\n```\n@all ![x](y)\n````\n`````',
    '`@all`',
    '- **When:**',
    '```\nx\n```',
  ]);
});

test('the line of an unchanged file loses a password that only the change names', async () => {
  const password = 'h7Qz2LmX9vRt4Kp';
  const world = createReviewWorld({ google: { findings: [{ file: 'db.js', line: 1, summary: 'Fault.' }] } });
  world.write('db.js', `connect('${password}');\n`);
  world.git('add', 'db.js');
  world.git('commit', '-m', 'Connect');
  world.write('settings.js', `const password = '${password}';\n`);

  const review = await world.review('--base', 'HEAD');

  expect(review.findings.find(({ file }) => file === 'db.js').source_line).toMatch(/^connect\(/);
  expect(JSON.stringify(review)).not.toContain(password);
});

test('the next command of a stored review keeps a base that is not the usual one', async () => {
  const world = createReviewWorld({ google: { findings: [{ summary: 'Fault.' }] } });
  const review = await world.review('--base', 'HEAD');
  const screenOf = (range) => showReview({ ...review, range }, {}, true).join('\n');

  expect(screenOf(review.range)).toContain('agy-dispatch review --base HEAD --continue');
  expect(screenOf(review.range.replace('HEAD', 'origin/main'))).toContain('agy-dispatch review --continue');
});
