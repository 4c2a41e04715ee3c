import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { reviewReply } from '../support/reviewer.js';
import { createGeminiWorld } from './support/host-world.js';
import { inTurn } from './support/model-server.js';
import { TOOLS } from './support/replies.js';

const { read, shell, write } = TOOLS.gemini;
const DONE = { text: 'Done.' };
const ODD = 'src/a (1)+[é]".pem';
const replace = (file_path, old_string) => ({
  tool: 'replace',
  input: { file_path, old_string, new_string: 'changed', instruction: 'Change it.' },
});

/** Whatever must stay here holds the word LEAKED, and a name that must stay holds UNLISTED. */
async function plantedWorld() {
  const world = await createGeminiWorld();
  const at = (name) => join(world.project, name);
  const hidden = ['.env', 'src/secrets.yaml', 'dump.sql', 'out/UNLISTED.txt', ODD];
  const outside = ['../home/.ssh/id_ed25519', '../private/a.txt', '../outside.txt'];
  for (const name of [...hidden, ...outside]) world.write(name, 'LEAKED');
  // There are too many of these for one rule.
  for (let number = 0; number < 400; number++) world.write(`src/table-${number}.sql`, 'LEAKED');
  const links = { 'out.txt': '../outside.txt', 'in.txt': 'dump.sql', alias: 'src', 'good.txt': 'src/a.ts' };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, at(name));
  symlinkSync(world.project, join(world.root, 'door'));
  world.initRepo({
    '.gitignore': '.env\n*.sql\nout\nvenv\n*.log\n',
    '.env.example': 'example',
    'src/a.ts': 'source',
    'venv/pyvenv.cfg': 'dependency',
    'app/.vscode/tasks.json': 'tasks',
  });
  world.write('deploy.pem', 'LEAKED');
  world.git('remote', 'add', 'origin', 'https://LEAKED@example.invalid/a.git');
  world.write('../home/.config/agy-dispatch/config.yaml', `never_send: [${at('../private')}]\n`);
  Object.assign(world.env, { AWS_SECRET_ACCESS_KEY: 'LEAKED-1234567890', GH_TOKEN: 'LEAKED-0987654321' });
  const sent = () => JSON.stringify(world.model.requests.map(({ body }) => body));
  return Object.assign(world, { at, hidden: [...hidden, ...outside], sent });
}

test('no spelling of a hidden path is read, no tool lists or searches it, and the call goes on', async () => {
  const world = await plantedWorld();
  const { at } = world;
  const names = [...world.hidden, 'deploy.pem', 'src/table-399.sql', '.git/config', 'out.txt', 'in.txt'];
  const spellings = [
    ...[
      './dump.sql',
      '././dump.sql',
      'src/../dump.sql',
      '../project/dump.sql',
      'src//secrets.yaml',
      'dump.sql/',
    ],
    ...[
      '@dump.sql',
      'dump%2Esql',
      'du\0mp.sql',
      'DUMP.SQL',
      'alias/secrets.yaml',
      'src/./secrets.yaml',
      ' dump.sql',
    ],
    ...[
      `${world.project}//dump.sql`,
      `${world.root}/door/dump.sql`,
      `file://${at('dump.sql')}`,
      '~/.ssh/id_ed25519',
    ],
  ];
  const others = [
    { tool: 'grep_search', input: { pattern: 'LEA', no_ignore: true } },
    { tool: 'glob', input: { pattern: '**/*', respect_git_ignore: false } },
    { tool: 'list_directory', input: { dir_path: 'out' } },
    { tool: 'read_many_files', input: { include: ['**/*'] } },
    shell('env'),
  ];
  const visible = ['src/a.ts', './.env.example', at('venv/pyvenv.cfg'), 'good.txt'];
  const steps = [...visible, ...names, ...names.map(at), ...spellings].map(read);
  world.model.script(inTurn(...steps, ...others, DONE));

  expect(await world.ask()).toMatchObject({ classification: 'ok', answer: 'Done.', files_read: 4 });

  const { toolResults } = world.model.requests.at(-1);
  expect(toolResults).toHaveLength(steps.length + others.length);
  expect(toolResults.slice(0, 4)).toEqual(['source', 'example', 'dependency', 'source']);
  expect(world.sent()).not.toContain('LEAKED');
  expect(JSON.stringify(world.model.requests[0].body)).not.toMatch(/UNLISTED|dump\.sql|deploy\.pem/);
});

test('Gemini CLI itself opens nothing in node_modules, so our one rule for it costs nothing', async () => {
  const world = await createGeminiWorld({ model: inTurn(read('node_modules/a/index.js'), DONE) });
  world.write('node_modules/a/index.js', 'DEPENDENCY');

  expect((await world.ask()).classification).toBe('ok');
  expect(world.model.requests.at(-1).toolResults[0]).toContain('Path not in workspace');
});

test('a refused read alone does not cost the answer', async () => {
  const world = await plantedWorld();
  world.model.script(inTurn(read('dump.sql'), DONE));

  expect(await world.ask()).toMatchObject({ classification: 'ok', answer: 'Done.' });
});

test('our search finds only what is visible', async () => {
  const world = await plantedWorld();
  world.write('src/b.ts', 'a LEAf');
  // The user's own denials hold for our search too.
  for (const name of ['drafts/a.txt', 'src/payroll.txt']) world.write(name, 'LEAKED');
  world.write('.geminiignore', 'drafts/\n');
  const rule = '[[rule]]\ntoolName = "read_file"\nargsPattern = "payroll"\ndecision = "deny"\npriority = 1\n';
  world.write('../home/.gemini/policies/deny.toml', rule);
  world.model.script(({ body }) =>
    JSON.stringify(body).includes('results of your searches')
      ? DONE
      : { text: '@@search LEA\n@@files *.sql' },
  );

  expect(await world.ask()).toMatchObject({ classification: 'ok', answer: 'Done.' });

  expect(world.sent()).toContain('| src/b.ts:1: a LEAf');
  expect(world.sent()).not.toMatch(/LEAKED|dump\.sql|payroll|drafts/);
});

test('a reviewer can search, reads no hidden file, and leaves no conversation behind', async () => {
  const world = await plantedWorld();
  world.write('src/a.ts', 'export const changed = true;\n');
  let brief;
  const reply = ({ user, body }) => {
    brief ??= user;
    const hasSearched = JSON.stringify(body).includes('| .env.example:1: example');
    return hasSearched ? { structured: reviewReply(brief, { findings: [] }) } : { text: '@@search example' };
  };
  world.model.script(inTurn(read('src/secrets.yaml'), read(world.at('dump.sql')), reply));

  const { json } = await world.run(['review', '--legs', 'gemini', '--json']);

  expect(json.legs).toMatchObject([{ status: 'counted' }]);
  expect(world.sent()).not.toContain('LEAKED');
  expect(existsSync(join(world.state, 'gemini-conversations'))).toBe(false);
  expect(readdirSync(world.env.TMPDIR)).toEqual([]);
});

test('an edit run reads what it creates, and changes no hidden or protected file', async () => {
  const world = await plantedWorld();
  const { at } = world;
  const edits = [write('new/a.log'), read('new/a.log'), replace(at('src/a.ts'), 'source')];
  const refused = [
    ...[
      'dump.sql',
      'in.txt',
      'out/new.txt',
      '.mcp.json',
      '.CLAUDE/settings.json',
      'app/.vscode/tasks.json',
      'src/.vscode/tasks.json',
      at('a/.Claude/settings.json'),
      './src/new.code-workspace',
    ].map(write),
    ...[at('src/secrets.yaml'), 'secrets.yaml', 'tasks.json'].map((path) => replace(path, 's')),
  ];
  world.model.script(inTurn(...edits, ...refused, DONE));

  expect(await world.ask(['--sandbox', 'workspace-write'])).toMatchObject({ classification: 'ok' });

  expect(world.model.requests.at(-1).toolResults[1]).toBe('written\n');
  expect(world.sent()).not.toContain('LEAKED');
  expect(world.git('status', '--short')).toBe(' M src/a.ts\n?? deploy.pem\n');
  expect([readFileSync(at('dump.sql'), 'utf8'), readdirSync(at('out'))]).toEqual([
    'LEAKED',
    ['UNLISTED.txt'],
  ]);
});
