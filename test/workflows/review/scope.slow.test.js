import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createReviewWorld } from './review-world.js';

const reasons = ({ left_out }) => Object.fromEntries(left_out.map(({ path, why }) => [path, why]));
function commit(world, files = {}) {
  for (const [name, content] of Object.entries(files)) world.write(name, content);
  world.git('add', '--all');
  world.git('commit', '-m', 'Next');
}

test('a huge file is never stored, and the pass holds once it is committed', async () => {
  const world = createReviewWorld();
  truncateSync(world.write('data.csv', ''), 33 << 20);

  await world.run(['review', '--background']);
  const review = await world.review();

  expect([review.verdict, reasons(review)]).toEqual(['pass', { 'data.csv': 'huge' }]);
  expect(() => world.git('cat-file', '-e', world.git('hash-object', 'data.csv').trim())).toThrow();
  expect((await world.review('check')).verdict).toBe('pass');
  world.git('switch', '-c', 'topic');
  commit(world);
  expect((await world.review('check')).verdict).toBe('pass');
});

test('a change too large to read is told a --max-parts that works', async () => {
  const world = createReviewWorld();
  for (const letter of 'abcd') world.write(`${letter}.txt`, `${`${letter} `.repeat(400)}\n`.repeat(5400));

  const [, enough] = /--max-parts (\d+)/.exec((await world.review('--dry-run')).advice);

  expect(await world.review('--dry-run', '--max-parts', enough)).toMatchObject({ dry_run: true });
  expect((await world.review('--max-parts', '0')).reason).toContain('--max-parts');
});

test('a sparse, partial clone is reviewed without fetching the .gitattributes of other folders', async () => {
  const world = createReviewWorld();
  world.git('config', 'uploadpack.allowFilter', 'true');
  commit(world, { 'src/a.js': 'a\n', 'other/.gitattributes': '*.png binary\n' });
  const clone = join(world.root, 'clone');
  world.git('clone', '--filter=blob:none', '--sparse', `file://${world.project}`, clone);
  world.git('-C', clone, 'sparse-checkout', 'set', 'src');
  world.git('-C', clone, 'remote', 'set-url', 'origin', join(world.root, 'offline'));
  world.write(join(clone, 'src/a.js'), 'b\n');

  expect(await world.review('--dry-run', '--cwd', clone)).toMatchObject({ files: ['src/a.js'] });
});
