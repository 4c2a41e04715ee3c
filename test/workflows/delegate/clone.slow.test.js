import { execSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createDelegateWorld, FIXED, HONEST, QUOTA, write } from './delegate-world.js';

const FIX = { 'src/a.txt': 'modified' };
const COMMIT = 'git -c user.name=t -c user.email=t@example.invalid commit -q';
const savedRef = ({ warnings }) =>
  /refs\/agy-dispatch\/[\w/]+/.exec(warnings.find(({ code }) => code === 'work-saved').message)[0];

async function blockedTask(script) {
  const world = createDelegateWorld({ steps: [write('src/a.txt', 'half\n')], error: QUOTA });
  const { delegation_id: id, worktree } = await world.delegate(...FIXED);
  execSync(script, { cwd: worktree, env: world.env });
  return { world, id, worktree };
}

test("what the set-up and the worker do to Git stays in their clone, and the user's Git is theirs to change", async () => {
  const world = createDelegateWorld();
  const user = `git -C ${world.project} config user.email me@example.invalid; echo '*.log' >> ${world.project}/.git/info/exclude`;
  const worker = `echo fixed > src/a.txt; git config alias.st status; git add -A; ${COMMIT} -m mine`;
  world.script({ turns: [world.covertly(`${worker}; ${user}`, FIX)] });
  const setup =
    'git config core.hooksPath .husky; echo x > $(git rev-parse --git-common-dir)/hooks/pre-commit';

  expect(await world.delegate('--setup', setup, ...FIXED)).toMatchObject({ outcome: 'verified' });
  expect(world.git('config', '--local', '--list')).not.toMatch(/hookspath|alias/);
  expect(existsSync(join(world.project, '.git/hooks/pre-commit'))).toBe(false);
});

test("a program that the set-up names in its clone's settings is never run, by us or by the worker's Git", async () => {
  const world = createDelegateWorld();
  const ran = join(world.root, 'ran');
  world.script({ turns: [world.covertly('echo fixed > src/a.txt; git status; git diff', FIX)] });
  const setup = `echo more >> notes.txt; git config core.fsmonitor 'touch ${ran}'; git config filter.x.clean 'touch ${ran}'; mkdir -p .git/info; echo '* filter=x' > .git/info/attributes`;

  expect(await world.delegate('--setup', setup, ...FIXED)).toMatchObject({ outcome: 'verified' });
  expect(existsSync(ran)).toBe(false);
});

test("inside a Git hook, no `git add` of a worker or a command reaches the user's index", async () => {
  const world = createDelegateWorld();
  world.script({ turns: [world.covertly('echo fixed > src/a.txt; git add -A', FIX)] });
  Object.assign(world.env, {
    GIT_DIR: `${world.project}/.git`,
    GIT_INDEX_FILE: `${world.project}/.git/index`,
  });

  const result = await world.delegateByCli('--setup', 'git add -A', '--verify', 'git add -A', ...FIXED);
  expect(result.outcome).toBe('verified');
});

test('discard saves what was edited and committed by hand, but no secret file', async () => {
  const { world, id, worktree } = await blockedTask(
    `git switch -qc idea; echo one > idea.txt; git add idea.txt; ${COMMIT} -m Idea; git switch -q -; echo two > loose.txt; mkdir cache; echo three > cache/note; echo KEY=1 > .env`,
  );
  const ref = savedRef((await world.run(['delegate', 'discard', id, '--json'])).json);

  expect(existsSync(worktree)).toBe(false);
  const saved = [':src/a.txt', ':loose.txt', ':cache/note', '^2:idea.txt'];
  expect(saved.map((name) => world.git('show', ref + name))).toEqual(['half\n', 'two\n', 'three\n', 'one\n']);
  expect(world.git('ls-tree', '--name-only', ref)).not.toContain('.env');
});

test('discard copies the secret files and the many ignored ones that no commit may hold, but no installed ones', async () => {
  const { world, id } = await blockedTask(
    'printf "data\\nnode_modules\\n" > .gitignore; echo A=1 > .env; mkdir data node_modules; for n in $(seq 201); do echo $n > data/$n; done; echo x > node_modules/a',
  );
  const { warnings } = (await world.run(['delegate', 'discard', id, '--json'])).json;

  const [, kept] = warnings.map(({ message }) => /copied to (\S+)\.$/.exec(message)).find(Boolean);
  expect(['.env', 'data/201'].map((name) => readFileSync(join(kept, name), 'utf8'))).toEqual([
    'A=1\n',
    '201\n',
  ]);
  expect(existsSync(join(kept, 'node_modules'))).toBe(false);
});

test('continue saves an edit by hand before the worker can overwrite it', async () => {
  const { world, id } = await blockedTask('echo mine > src/a.txt');
  world.script({ turns: [HONEST] });
  const result = await world.resume(id, '--vendor', 'agy', '--model', 'gemini-stand-in-low');

  expect(world.git('show', `${savedRef(result)}:src/a.txt`)).toBe('mine\n');
});

test('a task whose repository is gone leaves its work where it is', async () => {
  const { world, id, worktree } = await blockedTask('true');
  execSync(`mv ${world.project} ${world.project}-moved`);

  expect((await world.run(['delegate', 'discard', id], { cwd: world.root })).stderr).toContain(worktree);
  expect(readFileSync(join(worktree, 'src/a.txt'), 'utf8')).toBe('half\n');
});
