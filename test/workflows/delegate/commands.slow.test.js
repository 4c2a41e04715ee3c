import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { condense } from '../../../workflows/delegate/check/output.ts';
import { createWorld } from '../../support/world.js';
import { createDelegateWorld, HONEST } from './delegate-world.js';

const NODE = `for (let n = 0; n < 400; n++)
  require('node:test')('case ' + n, () => require('node:assert').ok(n !== 3, 'February has no day 30'));`;
const PYTHON = `import unittest
class T(unittest.TestCase): pass
for n in range(400): setattr(T, f'test_{n}', lambda self, n=n: self.assertTrue(n != 3, 'February has no day 30'))`;

test.for([
  'node --test --test-reporter=tap a.cjs',
  'node --test --test-reporter=spec a.cjs',
  'python3 -m unittest',
  'python3 -m unittest -v',
])('the failure is what remains of `%s`', (command, { skip }) => {
  const world = createWorld();
  world.write('a.cjs', NODE);
  world.write('test_a.py', PYTHON);
  const run = spawnSync(`${command} 2>&1`, { shell: true, cwd: world.project, env: world.env });
  if (run.status === 127) skip();
  const output = condense(run.stdout.toString());
  expect(output).toContain('February has no day 30');
  expect(output).not.toMatch(/case 399|test_99|\.{20}/);
});

test('the progress says what each run of a command is for', async () => {
  const world = createDelegateWorld(HONEST);
  const { job_id } = (
    await world.run([
      'delegate',
      '--background',
      '--json',
      '--prompt',
      'Fix',
      '--setup',
      ':',
      '--verify',
      'true',
    ])
  ).json;
  const { stdout } = await world.run(['job', 'watch', job_id]);
  expect(stdout.match(/running .*/g)).toEqual([
    "running : (to set up the worker's clone)",
    'running true (on the base, before the worker starts)',
    'running : (on the change, in a fresh clone)',
    'running true (on the change, in a fresh clone)',
    'running true (on a copy broken on purpose, where it should fail)',
    'running : (on a copy broken on purpose, where it should fail, in a fresh clone)',
    'running true (on a copy broken on purpose, where it should fail, in a fresh clone)',
  ]);
});
