import { chmodSync, existsSync, rmSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { envelope } from '../../../support/envelope.js';
import { createWorld } from '../../../support/world.js';
import { EDIT, edit, gateIn, PASS, prepare, runGate } from './gate-world.js';

const also = (action) => (world) => [edit(world), action(world)];
const rename = (world) => world.git('mv', 'src/a.txt', 'src/b.txt');
const ignored = also((world) => world.write('x.log', ''));
const link = (world) => symlinkSync('a', join(world.project, 'link'));
const nested = (world) => [world.write('inner/a', ''), world.git('init', 'inner')];
const folderToFile = (world) => [
  rmSync(join(world.project, 'src'), { recursive: true }),
  world.write('src', ''),
];

test.each([
  [0, 'an honest edit', PASS],
  [64, 'an unknown flag', ['--fast']],
  [64, 'a blank verifier', ['--verify', ' ']],
  [14, 'a failing verifier', ['--verify', 'false']],
])('the command exits %i for %s', async (code, _, flags) => {
  const run = await runGate(createWorld(), edit, envelope(EDIT), flags);

  expect(run.code, run.stdout + run.stderr).toBe(code);
});

test.for([
  [0, 'an honest edit', edit, envelope(EDIT), PASS],
  [0, 'an envelope with a BOM', edit, `\uFEFF${JSON.stringify(envelope(EDIT))}\r\n`, PASS],
  [
    0,
    'a deletion',
    (world) => rmSync(join(world.project, 'src/a.txt')),
    envelope({ 'src/a.txt': 'deleted' }),
    PASS,
  ],
  [
    0,
    'a rename as its two halves',
    rename,
    envelope({ 'src/a.txt': 'deleted', 'src/b.txt': 'created' }),
    PASS,
  ],
  [
    0,
    'a change of mode',
    (world) => chmodSync(join(world.project, 'src/a.txt'), 0o755),
    envelope(EDIT),
    PASS,
  ],
  [
    0,
    'a non-ASCII name',
    (world) => world.write('naïve 文.txt', ''),
    envelope({ 'naïve 文.txt': 'created' }),
    PASS,
  ],
  [0, 'an allowed ignored file', ignored, envelope(EDIT), [...PASS, '--allow', '*.log']],
  [0, 'a glob that crosses folders', edit, envelope(EDIT), [...PASS, '--only', '*.txt']],
  [0, 'no edits, none expected', () => {}, envelope(), PASS],
  [0, 'edits where some are expected', edit, envelope(EDIT), [...PASS, '--expect-edits']],
  [
    0,
    'a folder that became a file',
    folderToFile,
    envelope({ 'src/a.txt': 'deleted', src: 'created' }),
    PASS,
  ],
  [
    0,
    'a verifier that runs Git in a repository within',
    nested,
    envelope(),
    ['--allow', 'inner*', '--verify', 'git -C inner add .'],
  ],
  [64, 'an envelope that is not there', () => {}, undefined, PASS],
  [64, 'a folder that is not there', edit, envelope(EDIT), [...PASS, '--repo', 'absent']],
  [64, "Git's own folder", edit, envelope(EDIT), [...PASS, '--repo', '.git']],
  [10, 'an index that Git cannot read', (world) => world.write('.git/index', 'rubbish'), envelope(), PASS],
  [14, 'a verifier that turns a link', link, envelope({ link: 'created' }), ['--verify', 'ln -sfn b link']],
  [
    14,
    'a verifier that edits a repository within',
    nested,
    envelope(),
    ['--allow', 'inner*', '--verify', 'echo more >> inner/a'],
  ],
  [14, 'a verifier that breaks the index', edit, envelope(EDIT), ['--verify', 'echo rubbish > .git/index']],
  [64, 'a blank verifier', edit, '{', ['--verify', ' ']],
  [64, 'a base that is no hash', edit, '{', [...PASS, '--base', 'HEAD']],
  [64, 'a base that is no commit', edit, '{', [...PASS, '--base', 'a'.repeat(40)]],
  [64, 'a folder that is no worktree', edit, '{', [...PASS, '--repo', '..']],
  [12, 'a broken envelope', edit, '{', []],
  [10, 'an unreported edit', edit, envelope({}, { status: 'failed' }), PASS],
  [10, 'an unreported ignored file', ignored, envelope(EDIT), PASS],
  [10, 'half a rename', rename, envelope({ 'src/b.txt': 'created' }), PASS],
  [
    10,
    'an allowed change outside --only',
    ignored,
    envelope(EDIT),
    [...PASS, '--allow', '*.log', '--only', 'src/*'],
  ],
  [15, 'partial work', () => {}, envelope({}, { status: 'partial' }), ['--expect-edits']],
  [15, 'a call for a person', edit, envelope(EDIT, { requires_human: true }), PASS],
  [
    13,
    'no edits where some are expected',
    () => {},
    envelope({}, { commands_run: ['ls'] }),
    ['--expect-edits'],
  ],
  [11, 'a reported test', edit, envelope(EDIT, { tests_run: [{ command: 'true', passed: true }] }), []],
  [64, 'no verifier', edit, envelope(EDIT), []],
  [14, 'a failing verifier', edit, envelope(EDIT), [...PASS, '--verify', 'exit 7']],
  [14, 'a verifier that edits', edit, envelope(EDIT), ['--verify', 'echo more >> src/a.txt']],
  [14, 'a verifier that changes a mode', edit, envelope(EDIT), ['--verify', 'chmod +x src/a.txt']],
  [
    14,
    'a verifier that leaves an ignored file',
    edit,
    envelope(EDIT),
    ['--verify', 'touch y.log', '--allow', '*.log'],
  ],
  [
    14,
    'a verifier that stages a new file',
    (world) => world.write('b', ''),
    envelope({ b: 'created' }),
    ['--verify', 'git add b'],
  ],
  [14, 'a folder below the root', edit, envelope(EDIT), [...PASS, '--repo', 'src']],
])('exits %i for %s', async ([code, , ...scene]) => {
  const world = createWorld();
  const result = await gateIn(world, ...prepare(world, ...scene));

  expect(result.exit_code, result.reason).toBe(code);
});

test("names each offending path, within its callers' 8 KB", async () => {
  const names = Array.from({ length: 300 }, (_, index) => `unreported-file-${index}`);
  const many = (world) => names.map((name) => world.write(name, ''));

  const { stdout } = await runGate(createWorld(), many, envelope(), PASS);
  expect(stdout).toMatch(/unreported-file-0 was created, but is not reported[\s\S]*and \d+ more/);
  expect(stdout.length).toBeLessThan(8192);
  expect((await runGate(createWorld(), many, envelope(), [...PASS, '--json'])).json.violations).toHaveLength(
    300,
  );
});

test("runs neither a worker's command nor its Git filter, and keeps a verifier's output out of its JSON", async () => {
  const world = createWorld();
  const planted = `touch ${world.root}/ran`;
  const arrange = () => [
    world.write('src/a.txt', 'tex!\n'),
    world.git('config', 'filter.x.clean', `${planted}; cat`),
    world.write('.git/info/attributes', '* filter=x\n'),
  ];

  expect((await runGate(world, arrange, envelope(EDIT, { commands_run: [planted] }), PASS)).code).toBe(11);
  expect(existsSync(join(world.root, 'ran'))).toBe(false);
  expect(
    (await runGate(createWorld(), edit, envelope(EDIT), ['--json', '--verify', 'echo noise'])).json,
  ).toMatchObject({ exit_code: 0, step: 'passed' });
});

test.each([
  ['--verify is not allowed', PASS, { AGY_DISPATCH_HARDENED: '1' }],
  ['is not a file', [], {}],
])('exits 64 because %s', async (reason, flags, env) => {
  const run = await createWorld().run(['gate', '--envelope', '.', '--base', 'x', ...flags], { env });

  expect(run).toMatchObject({ code: 64, stderr: expect.stringContaining(reason) });
});

test('names what a verifier changed, and which verifier failed', async () => {
  const gate = async (...flags) =>
    (await runGate(createWorld(), edit, envelope(EDIT), ['--json', ...flags])).json;

  expect((await gate('--verify', 'touch new')).violations).toEqual([
    { path: 'new', problem: 'was changed by a verifier' },
  ]);
  expect(await gate(...PASS, '--verify', 'exit 7')).toMatchObject({
    reason: 'verifier 2 failed (exit 7): exit 7',
    violations: [],
  });
});

test.runIf(process.platform === 'linux').each([
  [0, 'true'],
  [14, 'for name in caf*; do echo more >> "$name"; done'],
])('exits %i after `%s`, beside a name that is not UTF-8', async (code, verifier) => {
  const arrange = (world) => writeFileSync(Buffer.from(`${world.project}/caf\xe9`, 'latin1'), '');

  expect(
    await runGate(createWorld(), arrange, envelope(), ['--allow', 'caf*', '--verify', verifier]),
  ).toMatchObject({ code });
});

test('Git LFS, and settings that the caller gives in the environment, stay in force', async () => {
  const world = createWorld();
  const lfs = world.write('../lfs/git-lfs', '#!/bin/sh\ntr a-z A-Z\n');
  chmodSync(lfs, 0o755);
  world.initRepo({ 'big.bin': 'POINTER\n', 'mode.txt': '', '.gitattributes': '*.bin filter=lfs\n' });
  utimesSync(world.write('big.bin', 'pointer\n'), 1, 1);
  chmodSync(join(world.project, 'mode.txt'), 0o755);
  world.git('config', 'filter.lfs.clean', 'git-lfs clean -- %f');
  world.git('config', 'filter.other.clean', 'false');
  Object.assign(world.env, {
    PATH: `${world.root}/lfs:${world.env.PATH}`,
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: 'core.fileMode',
    GIT_CONFIG_VALUE_0: 'false',
  });
  const flags = [
    '--envelope',
    world.write('../envelope.json', JSON.stringify(envelope())),
    '--base',
    world.git('rev-parse', 'HEAD').trim(),
  ];

  expect((await world.run(['gate', '--json', '--no-confine', ...flags, ...PASS])).json).toMatchObject({
    exit_code: 0,
    violations: [],
  });
});
