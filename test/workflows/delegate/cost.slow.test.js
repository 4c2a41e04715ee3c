import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FEWEST_FILES } from '../../../workflows/delegate/clone/spare.ts';
import { createWorld } from '../../support/world.js';
import { delegateIn, landIn, optOut, QUOTA, resumeIn, turn, write } from './delegate-world.js';

const testOf = (sum, total) =>
  `const assert = require('node:assert');\nconst { test } = require('node:test');\nconst add = require('../src/add.js');\n\ntest('gives ${total}', () => {\n  assert.strictEqual(add(${sum}), ${total});\n});\n`;
const FIXED = write('src/add.js', 'module.exports = (a, b) => a + b;\n');
const FIX = turn([FIXED], { 'src/add.js': 'modified' });
const NEW_TEST = turn([FIXED, write('test/more.test.js', testOf('2, 3', 5))], {
  'src/add.js': 'modified',
  'test/more.test.js': 'created',
});

/** A project whose commands count their runs. `runs()` gives the counts since it was last called. */
function createCountingWorld(worker, files = { 'test/add.test.js': testOf('1, 2', 3) }) {
  const world = createWorld({ turns: [worker] });
  optOut(world);
  world.initRepo({
    'src/add.js': 'module.exports = (a, b) => a - b;\n',
    '.gitignore': 'deps/\n.env\n',
    ...files,
  });
  const log = join(world.root, 'runs');
  const setup = `echo setup >> ${log}; mkdir deps; echo lib > deps/lib; echo KEY=made-up > .env`;
  return Object.assign(world, {
    flags: ['--setup', setup, '--verify', `echo verify >> ${log}; node --test test/*.test.js`],
    runs() {
      const lines = existsSync(log) ? readFileSync(log, 'utf8').split('\n') : [];
      rmSync(log, { force: true });
      const count = (word) => lines.filter((line) => line === word).length;
      return { setup: count('setup'), verify: count('verify') };
    },
  });
}

const sparesOf = ({ state }) => readdirSync(join(state, 'spares'), { recursive: true });

test.each([
  ['repairs a failing test', FIX, undefined, 3],
  ['is covered by passing tests', FIX, { 'test/add.test.js': testOf('1, 0', 1) }, 3],
  ['brings a new test', NEW_TEST, { 'test/add.test.js': testOf('1, 0', 1) }, 4],
  ['repairs a test and brings a new one', NEW_TEST, undefined, 4],
])('a fix that %s keeps to its budget of runs, through to its landing', async (_, worker, files, most) => {
  const world = createCountingWorld(worker, files);
  const task = await delegateIn(world, 'Fix add', ...world.flags);

  expect(task.outcome).toBe('verified');
  expect((await landIn(world, task.delegation_id)).outcome).toBe('landed');
  const { setup, verify } = world.runs();
  expect(setup).toBe(2);
  expect(verify).toBeLessThanOrEqual(most);
  expect(sparesOf(world)).toEqual([]);
});

test('a follow-up finds what the set-up installed, and only its own tree is set up anew', async () => {
  const world = createCountingWorld(FIX);
  const { delegation_id: id } = await delegateIn(world, 'Fix add', ...world.flags);
  expect(sparesOf(world).filter((path) => path.endsWith('.env'))).toEqual([]);
  world.runs();
  const played = JSON.stringify(turn([], { 'CHANGELOG.md': 'created' }));
  const script = `module.exports = ({ cwd }) => { const fs = require('node:fs'); fs.copyFileSync(cwd + '/deps/lib', cwd + '/CHANGELOG.md'); return ${played}; };`;
  world.script({ turns: [{ module: world.write('../follow-up.cjs', script) }] });

  expect((await resumeIn(world, id, 'Add a changelog line')).outcome).toBe('verified');
  expect((await landIn(world, id)).outcome).toBe('landed');
  expect(world.git('show', 'HEAD:CHANGELOG.md', 'HEAD:src/add.js')).toBe(`lib\n${FIXED.content}`);
  expect(world.runs().setup).toBe(1);
});

test('a tree that was proven is proven again only for other commands or grants', async () => {
  const world = createCountingWorld(FIX);
  const { delegation_id: id, checks } = await delegateIn(world, 'Fix add', ...world.flags);
  world.runs();

  expect(await resumeIn(world, id)).toMatchObject({ outcome: 'verified', proof: 'fixed', checks });
  expect(world.runs()).toEqual({ setup: 0, verify: 0 });

  expect((await resumeIn(world, id, '--allow-network')).outcome).toBe('verified');
  expect(world.runs().setup).toBe(2);
  expect((await landIn(world, id, '--verify', 'false')).cause).toBe('checks-failed');
  world.runs();
  expect((await landIn(world, id, '--pass-env', 'TMPDIR')).outcome).toBe('landed');
  expect(world.runs()).toEqual({ setup: 1, verify: 1 });
});

test('a clone that is made from a spare has nothing of what ran there before', async () => {
  const world = createWorld({ turns: [turn([write('a.txt')], { 'a.txt': 'modified' })] });
  optOut(world);
  const many = Array.from({ length: FEWEST_FILES }, (_, index) => [`d${index % 20}/${index}`, 'one\n']);
  world.initRepo({
    ...Object.fromEntries(many),
    'a.txt': 'broken\n',
    'x/f': 'x\n',
    'y/f': 'y\n',
    '.gitignore': '*.o\n',
  });
  const litter =
    'echo > d0/left.o; mkdir d0/empty; git init -q d1/inner; chmod 700 d2; chmod +x d3/3; rm d4/4; ln -sf /nowhere d5/5; cp -p d6/6 was.o; echo two > d6/6; touch -r was.o d6/6; mv x z; mv y x; mv z y';
  const first = await delegateIn(
    world,
    'Fix',
    '--rounds',
    '1',
    '--verify',
    `grep -q fixed a.txt || exit; ${litter}`,
  );
  expect(first.violations.length).toBeGreaterThan(0);
  expect(readdirSync(join(world.state, 'spares'))).toHaveLength(1);

  // The user's own checkout is what a fresh clone looks like, and no spare is listed once it has been taken.
  const look =
    "find . -mindepth 1 -name .git -prune -o -print | sort | xargs ls -ld | awk '{ print $1, $9 }'; cat d6/6 x/f y/f";
  const seen = join(world.root, 'seen');
  const verifier = `{ ${look}; ls ${world.state}/spares; } > ${seen}`;
  world.script({ turns: [{ error: QUOTA }] });
  await delegateIn(world, 'Fix', '--verify', verifier);
  expect(readFileSync(seen, 'utf8')).toBe((await world.run(['-c', look], { program: '/bin/sh' })).stdout);
});

test('a proven tree is tidied again only by another tidier', async () => {
  const world = createCountingWorld(FIX);
  const { delegation_id: id } = await delegateIn(world, 'Fix add', ...world.flags, '--tidy', 'true');
  world.runs();

  expect((await resumeIn(world, id)).outcome).toBe('verified');
  expect(world.runs()).toEqual({ setup: 0, verify: 0 });
  const { commit } = await resumeIn(world, id, '--tidy', "echo '// tidy' >> src/add.js");
  expect(world.git('show', `${commit}:src/add.js`)).toContain('// tidy');
});
