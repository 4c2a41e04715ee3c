import { expect, test } from 'vitest';
import { condense, gistOf } from '../../../workflows/delegate/check/output.ts';

const lines = (count, text) => Array.from({ length: count }, (_, index) => `${text} ${index}\n`).join('');
const tapFailure = (name) =>
  `not ok 1 - ${name}\n  ---\n  duration_ms: 1\n  error: '${name} is wrong'\n  stack: |-\n${lines(90, '    run (node:internal/test)')}  ...\n`;

test.each([
  [
    "an installer's error before its usage text",
    `${lines(300, 'npm warn deprecated')}npm error code EUSAGE\nnpm error\nnpm error Missing: a@1 from lock file\n${lines(300, 'npm error --option')}`,
    ['Missing: a@1 from lock file'],
  ],
  [
    'every failing test before the counts',
    `${['first', 'second', 'third'].map(tapFailure).join('')}${lines(600, '# log')}# fail 3\n`,
    ['first is wrong', 'not ok 1 - second', 'not ok 1 - third', '# fail 3'],
  ],
  ['the start of output in unknown words', `no such target\n${lines(900, 'usage')}`, ['no such target']],
])('the worker and the user both get %s', (_, printed, expected) => {
  const output = condense(printed);
  const gist = gistOf(output);
  expect(Buffer.byteLength(output)).toBeLessThanOrEqual(4000);
  expect(gist.length).toBeLessThanOrEqual(14);
  for (const text of expected) expect(gist.join('\n')).toContain(text);
});
