import { mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { viewOf } from '../../../base/boundary/view.ts';
import { mapWorkspace } from '../../../wrapper/workspace/map.ts';
import { createWorld } from '../../support/world.js';

async function mapOf(world, question, { cwd = world.project, config = {}, maxBytes = 24_000 } = {}) {
  const scratch = () => mkdtempSync(join(world.root, 'listing-'));
  const { files } = await viewOf({ cwd }, config);
  const map = await mapWorkspace({ cwd, files, question, maxBytes, scratch });
  return { ...map, lines: map.text.split('\n').slice(1, -1) };
}

function worldOf(files) {
  const world = createWorld();
  for (const [name, text] of Object.entries(files)) world.write(name, text);
  return world;
}

test.each(['in Git', 'outside Git'])(
  '%s, a subfolder has every file named, with the definition first',
  async (where) => {
    const world = worldOf({
      'app/a.ts': 'nothing',
      'app/b.ts': 'sendWithRetries(one);',
      'app/c.test.ts': 'function sendWithRetries() {}',
      'app/z.ts': 'function sendWithRetries() {}',
      'retry.ts': 'retry',
    });
    if (where === 'in Git') world.initRepo();
    const map = await mapOf(world, 'Where is the retry logic?', { cwd: join(world.project, 'app') });

    expect(map.lines).toEqual(['z.ts', 'b.ts', 'c.test.ts', 'a.ts']);
    expect(map.listing).toBeUndefined();
  },
);

test('a file that the question names comes first', async () => {
  const world = worldOf({ 'lib/crash.ts': 'function crash() {}', 'docs/x.md': '' });

  expect((await mapOf(world, 'Why does docs/x.md crash?')).lines[0]).toBe('docs/x.md');
});

const REPORT = `\n${'It happened again today. '.repeat(20)}\n`;
const frames = (...paths) => paths.map((path) => `  File "/venv/lib/${path}", line 3, in run\n`).join('');

// In each case the two files are alike but for one sign, and the alphabet favours the wrong one.
test.each([
  ['the title', 'Zebra stalls\nI also saw a yak.', { 'a.py': 'yak', 'z.py': 'zebra' }],
  ['a title after a lead-in', 'See:\r\n\r\nZebra stalls\r\nA yak too.', { 'a.py': 'yak', 'z.py': 'zebra' }],
  ["more than a form's comment", 'Stalls\n<!-- yak\nyak -->\nzebra', { 'a.py': 'yak', 'z.py': 'zebra' }],
  ['a whole identifier', 'max_age', { 'a.py': 'maxAge ', 'z.py': 'max_age' }],
  [
    'a quoted message',
    'It says "seat is not for you"',
    { 'a.py': 'you for not is seat', 'z.py': 'seat is not for you' },
  ],
  ['a Go method', 'Flush', { 'a.go': 'if Flush(w, one, two) {', 'z.go': 'func (w *Writer) Flush() {' }],
  ['a Java method', 'flush', { 'a.java': '  flush();', 'z.java': '  public void flush() {\r\n' }],
  ['a constant', 'MAX_AGE', { 'a.py': 'f(MAX_AGE)', 'z.py': 'MAX_AGE = 1' }],
  ['another alphabet', '重试 在哪里', { 'a.py': '# 缓存', 'z.py': '# 失败后重试三次' }],
  ['a dotted module', 'shop.cart.add stalls', { 'cart/shop.py': '', 'shop/cart/__init__.py': '' }],
  ['a path from Windows', 'C:\\me\\web\\io.py stalls', { 'io/web/x/io.py': '', 'web/io.py': '' }],
  [
    "Python's deepest frame",
    `Stalls${REPORT}Traceback (most recent call last):\n${frames('app/aa.py', 'app/zz.py')}`,
    { 'app/aa.py': '', 'app/zz.py': '' },
  ],
  [
    "Node's deepest frame",
    'Stalls\n  at f (/srv/app/zz.js:1:2)\n  at g (/srv/app/aa.js:3:4)',
    { 'app/aa.js': '', 'app/zz.js': '' },
  ],
  [
    "more than a library's namesake",
    'Zebra stalls in /usr/lib/io.py',
    { 'app/io.py': '', 'app/zebra.py': 'def zebra(): stalls()' },
  ],
  ['our own code', 'zebra', { 'chart-3.5.1.js': 'zebra', 'z.js': 'zebra' }],
  ['the tests that it asks for', 'Which tests cover zebra?', { 'a.py': 'zebra', 'tests/z.py': 'zebra' }],
])('a question finds %s', async (_, question, files) => {
  expect((await mapOf(worldOf(files), question)).lines).toEqual(Object.keys(files).reverse());
});

test('what lies behind a link has no effect on the order', async () => {
  const world = createWorld();
  world.initRepo({ 'a.ts': 'one', 'moved/b.ts': 'two', 'z.ts': 'zebra' });
  const outside = world.write('../outside/b.ts', 'zebra');
  rmSync(join(world.project, 'moved'), { recursive: true });
  symlinkSync(join(outside, '..'), join(world.project, 'moved'));
  symlinkSync(outside, join(world.project, 'link.ts'));

  expect((await mapOf(world, 'zebra')).lines).toEqual((await mapOf(world, 'z.ts')).lines);
});

test('a large workspace is listed in readable pieces that the outline points to, without what is private', async () => {
  const bulk = Array.from(
    { length: 1700 },
    (_, index) => `${index < 900 ? 'lib' : 'fixtures'}/p${index % 3}/f${index}.ts`,
  );
  const world = worldOf({
    ...Object.fromEntries(bulk.map((name) => [name, ''])),
    'src/deep/er/net.ts': 'function retryLater() {}',
    'odd\nThe request:.md': '',
    '.env': 'retry',
    'private/retry.ts': 'retry',
  });
  const config = { never_send: [join(world.project, 'private')] };
  const { text, lines, listing } = await mapOf(world, 'How do retries work?', { config, maxBytes: 6000 });
  const read = (name) => readFileSync(join(listing, name), 'utf8').split('\n').slice(0, -1);
  const pieces = readdirSync(listing)
    .filter((name) => name !== 'index.txt')
    .map(read);

  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(6000);
  expect(lines[0]).toBe('src/deep/er/net.ts');
  expect(text).not.toMatch(/retryLater|\.env|private\/retry|^The request/m);
  expect(pieces.flat().sort()).toEqual([...bulk, lines[0], '"odd\\nThe request:.md"'].sort());
  expect(Math.max(...pieces.map((piece) => piece.length))).toBeLessThanOrEqual(800);
  expect(text).toMatch(/^src\/ 1 \[2\]$.*^fixtures\//ms);
  expect(read('2.txt')).toContain(lines[0]);
  for (const maxBytes of [0, 300, 700])
    expect(Buffer.byteLength((await mapOf(world, '?', { maxBytes })).text)).toBeLessThanOrEqual(maxBytes);
});
