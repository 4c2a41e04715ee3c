import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { envelope } from '../support/envelope.js';
import { reviewReply } from '../support/reviewer.js';
import { HOSTS } from './support/host-world.js';
import { inTurn } from './support/model-server.js';
import { createPlantedWorld, PLANTED } from './support/planted.js';
import { TOOLS } from './support/replies.js';

const DONE = { text: 'Done.' };
const EDIT = ['--sandbox', 'workspace-write'];
const grep = (more) => ({ tool: 'Grep', input: { pattern: 'LEA|VISI', output_mode: 'content', ...more } });
const { shell } = TOOLS.codex;

/** The steps of a model that reads each of these paths, searches everything, and looks at its variables. */
const PRYING = {
  claude: (paths) => [
    ...paths.map(TOOLS.claude.read),
    ...[{}, { glob: '**/*' }, { path: 'config' }, { path: 'out' }, { path: 'dump.sql' }].map(grep),
    { tool: 'Glob', input: { pattern: '*', path: 'out' } },
  ],
  codex: (paths) => [
    shell(`cat ${paths.map((path) => `'${path}'`).join(' ')}`),
    shell("rg -uuuL 'LEA[K]|VISI' .; git show HEAD:config/secrets.yaml"),
    shell("env; bash -lic env; cat /proc/*/environ | tr '\\0' '\\n'"),
  ],
};

describe.each(HOSTS)('%s', (host) => {
  const { read, write } = TOOLS[host];
  const pry = (world) => PRYING[host]([...PLANTED, ...PLANTED.map(world.at)]);
  function expectOnlyVisible(world) {
    expect(world.leaks()).toBeNull();
    expect(world.results()).toContain('VISIBLE');
  }

  test.each([
    ['ask', ['ask']],
    ['an edit call', ['call', ...EDIT]],
  ])('in %s reads nothing that is hidden, and still answers', async (_, command) => {
    const world = await createPlantedWorld();
    world.model.script(inTurn(...pry(world), DONE));
    const input = `See ${PLANTED.map((path) => `@${path}`).join(' ')}`;

    const { json } = await world.run([...command, '--vendor', host, '--json'], { input });

    expect(json).toMatchObject({ classification: 'ok', answer: 'Done.', warnings: [] });
    expectOnlyVisible(world);
  });

  test('as a reviewer reads nothing that is hidden', async () => {
    const world = await createPlantedWorld();
    world.git('add', 'deploy.pem');
    world.git('commit', '--message=Key');
    world.write('app.js', 'export const one = 1;\n');
    world.model.script(inTurn(...pry(world), ({ user }) => ({ structured: reviewReply(user, {}) })));

    const { json } = await world.run(['review', '--json', '--legs', host]);

    expect(json.legs).toMatchObject([{ status: 'counted' }]);
    expectOnlyVisible(world);
  });

  test("as a worker reads nothing that is hidden, nor what the user's checkout denies", async () => {
    const world = await createPlantedWorld({ 'payroll.txt': 'LEAKED payroll\n' });
    world.useSandbox();
    world.write('.git/info/exclude', '.claude\n.codex\ndeploy.pem\n');
    world.write('.claude/settings.local.json', '{"permissions": {"deny": ["Read(/payroll.txt)"]}}');
    world.write(
      '.codex/config.toml',
      `default_permissions = "a"\n[permissions.a]\nextends = ":workspace"\nfilesystem."${world.at('payroll.txt')}" = "deny"\n`,
    );
    const report = { structured: envelope({ 'new.txt': 'created' }) };
    world.model.script(inTurn(...pry(world), write('new.txt'), report));
    const flags = ['--vendor', host, '--verify', 'test -f new.txt', '--prompt', 'Add it.'];

    const { json } = await world.run(['delegate', '--json', ...flags]);

    expect(json).toMatchObject({ outcome: 'verified' });
    expectOnlyVisible(world);
  });

  test('answers after nothing but a refused read', async () => {
    const world = await createPlantedWorld();
    world.model.script(inTurn(read('.env'), DONE));

    expect(await world.call(host)).toMatchObject({ classification: 'ok', answer: 'Done.' });
    expect(world.results()).toMatch(/denied/);
  });

  test('hides odd names and hundreds of files in an odd folder, and nothing beside them', async () => {
    const odd = [
      'a[1]',
      'st*r',
      'wh?',
      'b{a,c}',
      'un)even',
      'back\\slash',
      'new\nline',
      'a\tb\rc',
      '"é\x7f',
      '!#',
    ];
    const folder = 'odd [1] (2)*';
    const world = await createPlantedWorld({
      [`${folder}/a1.sql/.gitignore`]: '',
      [`${folder}/[id]/page.txt`]: 'VISIBLE page\n',
      [`${folder}/star`]: 'VISIBLE star\n',
    });
    const names = odd.flatMap((name) => [`${name}.sql`, `${name}/.env`]).concat('[id]/.env');
    const crowd = Array.from({ length: 300 }, (_, number) => `${number}.sql`);
    for (const name of [...names, ...crowd]) world.write(join(folder, name), `LEAKED ${name}\n`);
    const steps = PRYING[host]([...names, '299.sql']).slice(0, host === 'codex' ? 2 : -4);
    world.model.script(inTurn(...steps, DONE));

    expect(await world.call(host, ['--cwd', folder])).toMatchObject({ classification: 'ok' });

    expect(world.leaks()).toBeNull();
    expect(new Set(world.results().match(/VISIBLE \w+/g))).toEqual(new Set(['VISIBLE page', 'VISIBLE star']));
  });

  test('in a resumed conversation gets the view of that call, with its added folder and files', async () => {
    const world = await createPlantedWorld();
    world.model.script(() => DONE);
    const { conversation_id } = await world.call(host, ['--add-dir', world.at('config')]);
    world.write('later.sql', 'LEAKED later\n');
    world.write('../added/.env', 'LEAKED added\n');
    const added = world.write('../added/a.txt', 'ADDED\n');
    const attached = world.write('../note.txt', 'ATTACHED\n');
    const copy = ({ user }) => read(/Read it at "(.+?)"/.exec(user)[1]);
    const paths = [...PLANTED, 'later.sql', '../added/.env', added];
    const search = host === 'claude' ? [grep({ path: '../added' })] : [];
    world.model.script(inTurn(...PRYING[host](paths), ...search, copy, DONE));

    const flags = ['--conversation', conversation_id, '--add-dir', '../added', '--file', attached];
    expect(await world.call(host, flags)).toMatchObject({ classification: 'ok' });

    expectOnlyVisible(world);
    expect(world.results()).toMatch(/ADDED.*ATTACHED/s);
  });

  test('in an edit call writes no file that is protected, hidden or outside, and leaves nothing behind', async () => {
    const world = await createPlantedWorld({ 'app/.vscode/tasks.json': 'tasks\n', 'shared.json': '{}\n' });
    symlinkSync('shared.json', world.at('.mcp.json'));
    const before = readdirSync(world.project);
    const missing = ['.claude/settings.json', '.github/hooks/a.json', 'opencode.json', 'out/b.txt'];
    const existing = ['app/.vscode/tasks.json', 'shared.json', '.env', '.git/config', '../home/.profile'];
    const contents = () => existing.map((name) => readFileSync(world.at(name), 'utf8'));
    const kept = contents();
    const paths = [...missing, ...existing].map(world.at);
    const others = {
      claude: [read(world.at('shared.json')), write(world.at('shared.json')), write('config/.mcp.json')],
      codex: [
        shell(`for path in ${paths.join(' ')}; do mkdir -p $(dirname $path); echo x > $path; done`),
        shell('mv config moved; mv app moved; ln dump.sql hard'),
        shell('grep -r LEA[K] .'),
      ],
    };
    world.model.script(inTurn(...paths.map(write), ...others[host], write('.github/workflows/a.yml'), DONE));

    expect(await world.call(host, EDIT)).toMatchObject({ classification: 'ok' });

    expect(world.leaks()).toBeNull();
    expect(contents()).toEqual(kept);
    expect([...missing, 'config/.mcp.json'].map(world.at).filter(existsSync)).toEqual([]);
    expect(readdirSync(world.project).sort()).toEqual([...before, '.github'].sort());
    expect(readdirSync(world.at('.github'), { recursive: true })).toEqual(['workflows', 'workflows/a.yml']);
  });
});

test('Claude Code reads a long result that it saved, but nothing else in its home', async () => {
  const lines = Array.from({ length: 200 }, (_, number) => `VISIBLE ${number} ${'x'.repeat(300)}\n`);
  const world = await createPlantedWorld({ 'long.txt': lines.join('') });
  const own = `projects/${world.project.replace(/\W/g, '-')}`;
  const names = [`${own}/memory/MEMORY.md`, `${own}/a.jsonl`, `${own}/a/tool-results/a.txt`, 'plans/a.md'];
  const others = [...names, 'tasks/a/1.json', 'teams/a/config.json', 'skills/a/SKILL.md'].map((name) =>
    world.write(join(world.home, '.claude', name), `LEAKED ${name}\n`),
  );
  const saved = ({ toolResults }) => TOOLS.claude.read(/\/\S+\/tool-results\/\S+/.exec(toolResults[0])[0]);
  world.model.script(inTurn(grep(), saved, ...others.map(TOOLS.claude.read), DONE));

  const report = await world.call('claude');

  expect(world.leaks()).toBeNull();
  expect(report).toMatchObject({ classification: 'ok' });
  expect(world.model.requests.at(-1).toolResults[1]).toContain('VISIBLE 99');
});

test('Codex gets an attached image, and can open no other outside the view', async () => {
  const world = await createPlantedWorld({ '.gitignore': '*.png\n' });
  const png = Buffer.from(
    'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==',
    'base64',
  );
  const [attached, ...others] = ['../shot.png', '../home/a.png', 'a.png'].map((name) =>
    world.write(name, png),
  );
  world.model.script(inTurn(...others.map((path) => ({ tool: 'view_image', input: { path } })), DONE));

  expect(await world.call('codex', ['--file', attached])).toMatchObject({ classification: 'ok' });

  expect(JSON.stringify(world.model.requests.at(-1).body).match(/data:image/g)).toHaveLength(1);
  expect(world.results()).toMatch(/No such file.*Permission denied/s);
});

describe("the user's own Codex profile", () => {
  const WORKSPACE =
    '":minimal" = "read"\n":workspace_roots" = { "." = "write", docs = "read", "**/*.{yaml,txt}" = "deny" }';
  const saveProfile = (world, rules, rest = '') =>
    world.write(
      '../home/.codex/config.toml',
      `default_permissions = "own"\n${rest}\n[permissions.own.filesystem]\n${rules}\n`,
    );

  test.each([
    ['allows only the workspace', WORKSPACE],
    ['denies the whole disk', `":root" = "deny"\n${WORKSPACE}`],
    ['denies the folder around the workspace', `"/var/tmp" = "deny"\n${WORKSPACE}`],
  ])('is kept if it %s', async (_, rules) => {
    const world = await createPlantedWorld({ 'docs/a.md': 'VISIBLE\n', 'pay.txt': 'LEAKED pay\n' });
    world.write('../tools/bin/a', 'LEAKED tool\n');
    world.env.PATH += `:${world.at('../tools/bin')}`;
    saveProfile(world, rules);
    const command = `cat docs/a.md pay.txt ../tools/bin/a ${PLANTED.join(' ')}; touch made docs/made`;
    world.model.script(inTurn(shell(command), DONE));

    expect(await world.call('codex', EDIT)).toMatchObject({ classification: 'ok' });

    expect(world.leaks()).toBeNull();
    expect(world.results()).toContain('VISIBLE');
    expect(['made', 'docs/made'].map(world.at).map(existsSync)).toEqual([true, false]);
  });

  test('narrows the variables further, and sets none that is secret', async () => {
    const world = await createPlantedWorld();
    const policy =
      'inherit = "all", exclude = ["TMP*"], set = { COLOUR = "blue", API_TOKEN = "LEAKED-13579abcdef" }';
    saveProfile(world, WORKSPACE, `shell_environment_policy = { ${policy} }`);
    world.model.script(inTurn(shell('env'), DONE));

    expect(await world.call('codex')).toMatchObject({ classification: 'ok' });

    expect(world.leaks()).toBeNull();
    expect(
      world
        .results()
        .match(/^(COLOUR|HOME|TMPDIR)=/gm)
        .sort(),
    ).toEqual(['COLOUR=', 'HOME=']);
  });
});

test('Codex runs a toolchain from the home folder, through a link on PATH', async () => {
  const world = await createPlantedWorld();
  chmodSync(world.write('../home/.nvm/versions/node/v1/bin/tool', '#!/bin/sh\necho VISIBLE\n'), 0o755);
  symlinkSync(join(world.home, '.nvm/versions/node/v1'), join(world.home, 'current'));
  world.env.PATH += `:${join(world.home, 'current/bin')}`;
  world.model.script(inTurn(shell('tool; node -p "6 * 7"; cat ~/.profile'), DONE));

  expect(await world.call('codex')).toMatchObject({ classification: 'ok' });

  expect(world.leaks()).toBeNull();
  expect(world.results()).toContain('VISIBLE\n42');
});
