import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createDelegateWorld, delegateIn, landIn, turn, write } from './delegate-world.js';
import { lines } from './land-world.js';

const LANDED = lines({ 1: 'mine', 9: 'fixed' });
const crlf = (text) => text.replaceAll('\n', '\r\n');
const STRIPS = ['filter.strip.clean', 'grep -v output'];

test.each([
  ['line ends that Git converts', ['core.autocrlf', 'input'], crlf, 'edits'],
  ['line ends that Git would convert on checkout', ['core.autocrlf', 'true'], String, 'edits'],
  ['lines that a filter strips', STRIPS, (text) => `output\n${text}`, 'edits'],
  ['stripped lines beside the change, by refusing', STRIPS, (text) => `${text}output\n`, null],
])('edits keep %s', async (_name, setting, onDisk, landed_as) => {
  const world = createDelegateWorld(turn([write('list.txt', LANDED)], { 'list.txt': 'modified' }));
  world.git('config', ...setting);
  world.git(
    'add',
    world.write('.gitattributes', 'list.txt filter=strip\n'),
    world.write('list.txt', lines()),
  );
  world.git('commit', '--message=Add a list', 'list.txt', '.gitattributes');
  const own = onDisk(lines({ 1: 'mine' }));
  world.write('list.txt', own);
  const task = await delegateIn(world, 'Fix the list', '--verify', 'grep -q fixed list.txt');
  const result = await landIn(world, task.delegation_id, '--message', 'Mend it');

  expect(result, result.reason).toMatchObject({ landed_as, paths: ['list.txt'] });
  expect(result.advice).toContain(landed_as ? '--message was not used' : 'Copy those files');
  expect(readFileSync(join(world.project, 'list.txt'), 'utf8')).toBe(landed_as ? onDisk(LANDED) : own);
});

test.each([
  ['. ./src/helper.sh\n', 'edits'],
  ['x=1\n', 'commit'],
])('the fix %j for an uncommitted test lands as %s', async (fix, landed_as) => {
  const world = createDelegateWorld(turn([write('src/a.sh', fix)], { 'src/a.sh': 'modified' }));
  world.git('add', world.write('src/a.sh', 'x=0\n'), world.write('test/old.sh', 'true\n'));
  world.git('commit', '--message=Add a script', 'src/a.sh', 'test');
  world.write('src/helper.sh', 'x=1\n');
  world.write('test/new.sh', '. ./src/a.sh; [ $x = 1 ]\n');
  const task = await delegateIn(world, 'Set x', '--verify', 'for t in test/*.sh; do sh $t || exit 1; done');
  expect(await landIn(world, task.delegation_id)).toMatchObject({ landed_as });
  expect(world.git('status', '--porcelain')).toContain('?? src/helper.sh\n?? test/new.sh\n');
});
