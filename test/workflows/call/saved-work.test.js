import { execFileSync } from 'node:child_process';
import { readFileSync, truncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createInProcessWorld } from '../../support/in-process-world.js';
import { createWorld } from '../../support/world.js';

const OVERWRITE = { turns: [{ steps: [{ write: 'a.txt', content: 'theirs' }, { say: 'Done.' }] }] };
const call = async (world, ...flags) =>
  (await world.run(['call', '--json', '--prompt', 'Edit.', ...flags])).json;
const follow = (world, advice) =>
  execFileSync('/bin/sh', ['-c', /`((?:git|cp) [^`]+)`/.exec(advice)[1]], { env: world.env });

test.each([
  ['workspace-write', true],
  ['permissive', false],
])(
  'a %s call says how to get back what it overwrote (in a repository: %s)',
  async (sandbox, isRepository) => {
    const world = createWorld(OVERWRITE);
    if (isRepository) world.initRepo({ 'a.txt': 'committed' });
    const path = world.write('a.txt', 'mine');

    const { classification, advice } = await call(world, '--sandbox', sandbox);

    expect([classification, readFileSync(path, 'utf8')]).toEqual(['ok', 'theirs']);
    follow(world, advice);
    expect(readFileSync(path, 'utf8')).toBe('mine');
  },
);

test('an edit call is refused if the save fails, and says nothing of work that it left alone', async () => {
  const world = createInProcessWorld(OVERWRITE);
  world.initRepo();
  world.write('b.txt', 'mine');
  world.git('update-ref', 'refs/agy-dispatch', 'HEAD');
  const refusal = await call(world, '--sandbox', 'workspace-write');
  expect([refusal.exit_code, refusal.reason, world.calls()]).toEqual([
    3,
    expect.stringContaining('cannot save'),
    [],
  ]);

  world.git('update-ref', '-d', 'refs/agy-dispatch');
  const report = await call(world, '--sandbox', 'workspace-write');
  expect(report.classification).toBe('ok');
  expect(JSON.stringify(report)).not.toContain('restore');
});

test.each(['notes.md', 'ignored.md', '../outside.md'])('--output saves what %s held', async (name) => {
  const world = createInProcessWorld();
  world.initRepo({ '.gitignore': 'ignored.md\n' });
  const path = world.write(name, 'mine');
  const { warnings } = await call(world, '--output', name);
  expect(readFileSync(path, 'utf8')).not.toBe('mine');
  follow(world, warnings.find(({ code }) => code === 'work-saved').message);
  expect(readFileSync(path, 'utf8')).toBe('mine');
});

test('--output never overwrites a secret file', async () => {
  const world = createInProcessWorld();
  world.write('.env', 'A=1\n');
  expect([(await call(world, '--output', '.env')).exit_code, world.calls()]).toEqual([3, []]);
});

test('a permissive call keeps the secret and large ignored files that it changed, and only those', async () => {
  const lost = { '.env': 'A=1\n', 'deploy.pem': 'pem', 'data/big.db': 'x'.repeat(9 << 20), 'rows/7': 'row' };
  const steps = Object.keys(lost).map((write) => ({ write, content: 'theirs' }));
  const world = createInProcessWorld({ turns: [{ steps: [...steps, { say: 'Done.' }] }] });
  world.initRepo({ '.gitignore': '.env*\ndata\nrows\n' });
  for (let row = 0; row < 201; row++) world.write(`rows/${row}`, 'row');
  for (const [name, text] of Object.entries({ ...lost, '.env.local': 'B=1\n' })) world.write(name, text);

  const { advice } = await call(world, '--sandbox', 'permissive');

  expect(readFileSync(`${world.project}/.env`, 'utf8')).toBe('theirs');
  const kept = () =>
    execFileSync('find', [`${world.state}/kept`, '-type', 'f'], { encoding: 'utf8' }).match(/\n/g);
  expect([kept().length, world.git('for-each-ref', 'refs/agy-dispatch')]).toEqual([4, '']);
  follow(world, advice);
  for (const [name, text] of Object.entries(lost))
    expect(readFileSync(`${world.project}/${name}`, 'utf8') === text, name).toBe(true);

  world.script({ turns: [{ steps: [{ say: 'Done.' }] }] });
  expect((await call(world, '--sandbox', 'permissive')).classification).toBe('ok');
  expect(kept()).toHaveLength(4);
});

test('a permissive call is refused if its ignored files are too large to copy, unless a build makes them', async () => {
  const world = createInProcessWorld();
  world.initRepo({ '.gitignore': 'target\n*.img\n' });
  truncateSync(world.write('target/app', ''), 2 ** 31);
  expect((await call(world, '--sandbox', 'permissive')).classification).toBe('ok');
  truncateSync(world.write('disk.img', ''), 2 ** 31);
  expect((await call(world, '--sandbox', 'permissive')).reason).toContain('the largest is disk.img');
  expect(world.calls()).toHaveLength(1);
  expect((await call(world, '--sandbox', 'workspace-write')).classification).toBe('ok');
});
