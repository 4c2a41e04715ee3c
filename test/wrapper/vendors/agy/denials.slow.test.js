import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isSpellable } from '../../../../wrapper/vendors/agy/rules.ts';
import { createInProcessWorld } from '../../../support/in-process-world.js';
import { toolResults } from '../../../support/tool-results.js';
import { createWorld } from '../../../support/world.js';

const SETTINGS = '../home/.gemini/antigravity-cli/settings.json';
const LAX = {
  toolPermission: 'always-proceed',
  allowNonWorkspaceAccess: true,
  permissions: { allow: ['read_file(*)', 'write_file(*)'] },
};
const EDIT = ['--sandbox', 'workspace-write'];
const BY_RULE = expect.stringContaining('deny rule');

/** Makes a call in which the model takes these steps, and gives what each tool told it. */
async function play(world, steps, flags = [], version = undefined) {
  world.script({ version, turns: [{ steps: [...steps, { say: 'Done' }] }, { steps: [{ say: 'Done' }] }] });
  const { json } = await world.run(['--prompt', 'Go', '--cwd', world.project, '--json', ...flags]);
  return { ...json, told: toolResults(world).map(({ result, error }) => result ?? error) };
}

test('with no sandbox, rules keep the model from all that is hidden, whatever the user has allowed', async () => {
  const world = createWorld();
  world.initRepo({ '.gitignore': 'dump.sql\n', 'a.txt': 'open', 'secrets.yaml': 'x' });
  world.write(SETTINGS, JSON.stringify(LAX));
  const hidden = [
    ...['.env', 'old (copy)/deploy.pem', 'dump.sql', '../home/.ssh/id_ed25519', '../tmp/other-program'],
    ...['antigravity-oauth-token', 'brain/other/task.md'].map((name) => join(SETTINGS, '..', name)),
  ].map((name) => world.write(name, 'private'));
  symlinkSync(hidden[3], join(world.project, 'link'));
  const reads = [...hidden, 'link', 'secrets.yaml', '.git/config', '/proc/self/environ'];

  const { classification, told, warnings } = await play(
    world,
    [...reads, 'a.txt'].map((read) => ({ read })),
  );

  expect(told).toEqual([...reads.map(() => BY_RULE), 'open']);
  expect([classification, warnings, world.calls().length]).toEqual(['ok', [], 1]);
});

test('saved denials and questions are kept', async () => {
  const world = createInProcessWorld();
  const [denied, asked] = ['denied.txt', 'asked.txt'].map((name) => world.write(name, 'private'));
  const permissions = { deny: [`read_file(${denied})`], ask: [`read_file(${asked})`] };
  world.write(SETTINGS, JSON.stringify({ permissions }));

  const { told } = await play(world, [{ read: denied }, { read: asked }]);

  expect(told).toEqual([BY_RULE, expect.stringContaining('user denied')]);
});

test.for(['denied', './denied/', '~/../project/denied/*', '*'])(
  'our map and searches keep to a saved denial of %s',
  async (target) => {
    const world = createInProcessWorld({
      turns: [{ steps: [{ say: '@@search needle' }] }, { steps: [{ say: 'Done' }] }],
    });
    world.write('denied/diary.txt', 'needle private\n');
    world.write('open.txt', 'needle public\n');
    world.write(SETTINGS, JSON.stringify({ permissions: { deny: [`read_file(${target})`] } }));

    expect((await world.run(['ask', 'Go'])).code).toBe(0);

    const [first, hits] = world.calls().map(({ prompt }) => prompt);
    expect(first + hits).not.toMatch(/diary|needle private/);
    expect(hits.includes('needle public')).toBe(target !== '*');
  },
);

test('a read that ends the turn does not cost the answer', async () => {
  const world = createInProcessWorld();
  expect(await play(world, [{ read: '/no-such-folder/x' }])).toMatchObject({
    classification: 'ok',
    answer: 'Done\n',
  });
  expect(world.calls()[1].argv).toContain('--conversation');
});

test.for([
  ['a trailing comma', '{"permissions":{"deny":["read_file(a)",]}}'],
  ['denials that are no list', '{"permissions":{"deny":"read_file(a)"}}'],
  ['a folder in their place', undefined],
])('saved settings with %s are refused', async ([, text]) => {
  const world = createInProcessWorld();
  const file = join(world.project, SETTINGS);
  if (text) world.write(file, text);
  else mkdirSync(file, { recursive: true });

  expect(await play(world, [])).toMatchObject({
    classification: 'config-conflict',
    reason: expect.stringContaining(file),
  });
  expect(world.calls()).toEqual([]);
});

test.for(['../.profile', '../notes.txt', '../.gemini/config/hooks.json', '.mcp.json', '.git/config', '.env'])(
  'the rules of an edit run deny a write to %s, even one that needs no approval',
  async (write) => {
    const world = createInProcessWorld();
    const project = join(world.home, 'project');
    for (const name of ['.env', '.git/config', '../notes.txt']) world.write(join(project, name), 'mine');
    await world.run(['--prompt', 'Go', '--cwd', project, ...EDIT]);
    // agy is started again by itself, since we would stop the run as soon as the step showed.
    world.script({
      turns: [
        {
          steps: [
            { write, content: 'x', leak: true },
            { write: 'new', content: 'x' },
          ],
        },
      ],
    });
    const input = '{"event":"user","message":{"content":"Go"}}\n';
    await world.run(world.calls()[0].argv, { program: join(world.bin, 'agy'), cwd: project, input });

    expect(toolResults(world)[0].error).toEqual(BY_RULE);
    expect(readFileSync(join(project, 'new'), 'utf8')).toBe('x');
  },
);

test("a resumed run may use its own conversation's folder", async () => {
  const world = createInProcessWorld();
  const { conversation_id } = await play(world, [], EDIT);
  const note = world.write(join(SETTINGS, '../brain', conversation_id, 'task.md'), 'plan');

  const steps = [{ read: note }, { edit: note, content: 'done' }];
  expect(await play(world, steps, [...EDIT, '--conversation', conversation_id])).toMatchObject({
    classification: 'ok',
  });
  expect(readFileSync(note, 'utf8')).toBe('done');
});

test.for([
  ['/a b/report (1).pdf', true],
  ['/a/"é"\\{x}', true],
  ...['/a/[id]/.env', '/a/*.pem', '/a/b?', '/a/b)', '/a/(b', '/a/b\nc', '/a/b '].map((path) => [path, false]),
])('whether a rule can spell %j is %s', ([path, expected]) => expect(isSpellable(path)).toBe(expected));

test('a secret that no rule can spell stops the call', async () => {
  const world = createInProcessWorld();
  world.write('[id]/page.ts', '');
  const secret = world.write('[id]/.env', 'private');

  expect(await play(world, [])).toMatchObject({
    classification: 'config-conflict',
    reason: expect.stringContaining(secret),
  });
  expect(world.calls()).toEqual([]);
});

test.for([
  ['a private file', { '.env': 'private' }, []],
  ['a saved allow', { [SETTINGS]: JSON.stringify({ permissions: LAX.permissions }) }, []],
  ['an edit', {}, EDIT],
])('an agy that takes no rules is refused, with no sandbox, for %s', async ([, files, flags]) => {
  const world = createInProcessWorld();
  for (const [name, text] of Object.entries(files)) world.write(name, text);

  expect(await play(world, [], flags, '1.4.9')).toMatchObject({
    reason: expect.stringContaining('needs 1.4.10'),
  });
  expect(world.calls()).toEqual([]);
});

test.for(['', '.vscode/\n', 'tasks.json\n'])(
  'a new protected folder that no step names fails the call, with the ignore rules %j',
  async (ignored) => {
    const world = createInProcessWorld();
    world.initRepo({ '.gitignore': ignored, 'app/a.txt': 'mine' });
    const steps = [{ write: 'app/.vscode/tasks.json', content: '{}', unseen: true }, { say: 'Done' }];
    world.script({ turns: [{ steps }] });

    const { json } = await world.run(['--prompt', 'Go', '--cwd', world.project, '--json', ...EDIT]);

    expect(json.classification).toBe('vendor-error');
    const { message } = json.warnings.find(({ code }) => code === 'moved-out');
    expect(readFileSync(`${/under (.*)/.exec(message)[1]}/app/.vscode/tasks.json`, 'utf8')).toBe('{}');
    expect(readdirSync(`${world.project}/app`)).toEqual(['a.txt']);
  },
);

test("every new protected folder is moved out, even when a step stops the run, and the user's own stays", async () => {
  const world = createInProcessWorld();
  world.initRepo({ '.gitignore': 'own/\n', 'lib/.idea/a.xml': 'mine' });
  world.write('own/.vscode/tasks.json', 'mine');
  const unseen = ['.gitignore', 'a/.vscode/tasks.json', 'b/.mcp.json'].map((write) => ({
    write,
    content: '',
    unseen: true,
  }));
  world.script({ turns: [{ steps: [...unseen, { write: '../outside', content: '' }, { say: 'Done' }] }] });

  await world.run(['--prompt', 'Go', '--cwd', world.project, '--json', ...EDIT]);

  const left = ['a', 'b', 'lib', 'own'].map((name) => readdirSync(`${world.project}/${name}`));
  expect(left).toEqual([[], [], ['.idea'], ['.vscode']]);
});

test('saved denials are kept from a file that PowerShell saved as UTF-16', async () => {
  const world = createInProcessWorld();
  const denied = world.write('denied.txt', 'private');
  const settings = JSON.stringify({ permissions: { deny: [`read_file(${denied})`] } });
  world.write(SETTINGS, Buffer.from(`\ufeff${settings}`, 'utf16le'));

  expect((await play(world, [{ read: denied }])).told).toEqual([BY_RULE]);
});
