import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { envelope } from '../support/envelope.js';
import { reviewerTurn } from '../support/reviewer.js';
import { CMD, createWorld, toWindows, UNDER_WINE } from './support/world.js';

vi.setConfig({ testTimeout: 300_000 });

const CHECK = "process.exit(fs.readFileSync('src/a.txt', 'utf8').includes('fixed') ? 0 : 1)";
const FIXED = ['--verify', `node -e "${CHECK}"`];
// Only Git for Windows takes a path of over 260 characters, and Wine has Git's own port.
const LONG = `${'deep-folder-name/'.repeat(UNDER_WINE ? 1 : 16)}file.txt`;
const write = (path, content = 'fixed\r\n') => ({ write: path, content });
const turn = (steps, files_changed) => ({ steps, structured: envelope({}, { files_changed }) });
const modified = (path) => ({ path, change: 'modified' });
const renamed = (from, path) => ({ path, change: 'renamed', from });

/** A checkout as Git for Windows makes one: with CRLF, no executable bits, and a link that is a plain file. */
function checkout(...turns) {
  const world = createWorld({ turns });
  world.git('init', '--initial-branch=main');
  world.git('config', 'core.autocrlf', 'true');
  world.git('config', 'core.symlinks', 'false');
  const files = {
    'src/a.txt': 'broken\r\n',
    'run.sh': 'a\r\n',
    'old.sh': 'b\r\n',
    'name.txt': 'c\r\n',
    [LONG]: 'd\r\n',
  };
  for (const [name, text] of Object.entries({ ...files, link: 'src/a.txt' })) world.write(name, text);
  world.git('-c', 'core.longpaths=true', 'add', '--all');
  world.git('update-index', '--chmod=+x', 'run.sh', 'old.sh');
  world.git('update-index', '--cacheinfo', `120000,${world.git('rev-parse', ':link').trim()},link`);
  world.git('commit', '--message=Start');
  const json = async (...words) => {
    const result = await world.run([...words, '--json']);
    return result.json ?? result;
  };
  const delegate = (...flags) => json('delegate', '--prompt', 'Fix it', '--no-confine', ...flags);
  return Object.assign(world, { json, delegate });
}

const CHANGE = turn(
  [write('src/a.txt'), write('run.sh'), write('new.sh', 'new\n'), write(LONG)],
  [
    ...['src\\a.txt', 'run.sh', LONG].map(modified),
    { path: 'new.sh', change: 'created', executable: true },
    renamed('old.sh', 'moved.sh'),
    renamed('name.txt', 'Name.txt'),
  ],
);

test('commands are refused until the user opts out, and one that cannot start costs no call', async () => {
  const world = checkout(CHANGE);

  const refused = await world.run(['delegate', '--prompt', 'Fix it', ...FIXED]);
  expect(refused.stderr).toMatch(/Windows offers no sandbox.*WSL 2.*--no-confine/s);
  expect((await world.delegate('--verify', 'no-such-program test')).reason).toContain('cannot start');
  expect(world.calls()).toEqual([]);
});

test('a change lands as one commit with its modes, its link and its line ends', async () => {
  const world = checkout(CHANGE);

  const task = await world.delegate();
  expect(task, JSON.stringify(task)).toMatchObject({ outcome: 'partially_verified', violations: [] });
  const landed = await world.json(
    'delegate',
    'land',
    task.delegation_id,
    '--no-confine',
    '--force',
    ...FIXED,
  );

  expect(landed, JSON.stringify(landed)).toMatchObject({ landed_as: 'commit' });
  expect(
    world.git('ls-tree', '-r', '--format=%(objectmode) %(objectsize) %(path)', 'HEAD').trim().split('\n'),
  ).toEqual([
    '100644 2 Name.txt',
    `100644 6 ${LONG}`,
    '120000 9 link',
    '100755 2 moved.sh',
    '100755 4 new.sh',
    '100755 6 run.sh',
    '100644 6 src/a.txt',
  ]);
  expect(world.read('src/a.txt')).toBe('fixed\r\n');
  expect(world.git('-c', 'core.longpaths=true', 'status', '--porcelain')).toBe('');
});

test('a change lands as edits, and the printed command records its executable bits', async () => {
  const world = checkout(CHANGE);
  world.write('src/a.txt', 'mine\r\n');

  const task = await world.delegate();
  const landed = await world.json(
    'delegate',
    'land',
    task.delegation_id,
    '--no-confine',
    '--force',
    ...FIXED,
  );

  expect(landed, JSON.stringify([task, landed])).toMatchObject({ landed_as: 'edits' });
  expect(['src/a.txt', LONG, 'Name.txt'].map(world.read)).toEqual(['fixed\r\n', 'fixed\r\n', 'c\r\n']);
  expect(readdirSync(world.project).filter((name) => /^name/i.test(name))).toEqual(['Name.txt']);
  const [, command] = /first run `(.*?)`/.exec(landed.advice);
  await world.run(['/d', '/s', '/c', `"${command}"`], { program: CMD, verbatim: true });
  expect(world.git('ls-files', '--format=%(objectmode)', 'new.sh', 'moved.sh')).toBe('100755\n100755\n');
});

test('no other spelling gets a rename past its limits, and a link keeps its target', async () => {
  const targets = [
    'src/b.txt.',
    'src/a.txt:hidden',
    '.GIT/hooks/x',
    'GIT~1/x',
    'src/VSCODE~1/tasks.json',
    '.vscode./x',
    'src/nul',
    'SRC/b.txt',
  ];
  const world = checkout(
    turn(
      [],
      targets.map((path) => renamed('name.txt', path)),
    ),
  );

  const task = await world.delegate('--rounds', '1');
  expect(task.outcome, JSON.stringify(task)).toBe('rejected');
  const refused = task.violations.filter(({ problem }) => problem.startsWith('was not made by a rename'));
  expect(refused.map(({ path }) => path).sort()).toEqual(targets.toSorted());

  world.script({ turns: [turn([write('link', '../../outside')], [modified('link')])] });
  expect((await world.delegate()).violations).toEqual([
    { path: 'link', problem: expect.stringContaining('stands for a link') },
  ]);
});

test("the gate runs each verifier in npm's shell with a private profile, and masks what it prints", async () => {
  const world = checkout();
  world.write('src/a.txt', 'fixed\r\n');
  const report = world.write('../report.json', JSON.stringify(envelope({ 'src/a.txt': 'modified' })));
  const base = world.git('rev-parse', 'HEAD').trim();
  const words = [
    'gate',
    '--no-confine',
    '--envelope',
    toWindows(report),
    '--base',
    base,
    '--pass-env',
    'shop_password',
  ];
  const gate = (commands, env) =>
    world.run([...words, ...commands.flatMap((command) => ['--verify', command])], {
      env: { SHOP_PASSWORD: 'plum-ostrich-71', ...env },
    });

  const passed = await gate([FIXED[1], 'echo is %SHOP_PASSWORD% && echo x> "%USERPROFILE%\\left.txt"']);
  expect(passed, passed.stderr).toMatchObject({ code: 0 });
  expect(passed.stdout + passed.stderr).toMatch(/^is (?!plum|%)\S/m);
  expect(existsSync(join(world.home, 'left.txt'))).toBe(false);

  const failed = await gate(['echo one', 'exit 3', 'echo never']);
  expect(failed.code).toBe(14);
  expect(failed.stdout + failed.stderr).toContain('verifier 2 failed (exit 3)');

  world.write('../.npmrc', 'script-shell=no-such-shell\r\n');
  expect((await gate(['echo one'])).stderr).toContain('there is no program no-such-shell');
});

test('a review of CRLF files shows only what changed, blocks, and passes once it is fixed', async () => {
  const world = checkout();
  const finding = {
    file: 'src/a.txt',
    line: 1,
    severity: 'must-fix',
    summary: 'It is wrong.',
    trigger: 'Any call.',
    context_known: true,
  };
  const review = (text, findings) => {
    world.write('src/a.txt', text);
    const { module } = reviewerTurn(
      { env: { STAND_IN_SCRIPT: join(world.root, 'script.json') } },
      { findings },
    );
    world.script({ turns: [{ module: toWindows(module) }] });
    return world.json('review');
  };

  const first = await review('wrong\r\n', [finding]);
  expect(first, JSON.stringify(first)).toMatchObject({ exit_code: 1, findings: [{ file: 'src/a.txt' }] });
  const { prompt } = world.calls()[0];
  expect(prompt).toContain('+wrong\n');
  expect(prompt).not.toMatch(/\r|old mode|deleted file/);
  expect(await review('right\r\n', [])).toMatchObject({ exit_code: 0 });
});
