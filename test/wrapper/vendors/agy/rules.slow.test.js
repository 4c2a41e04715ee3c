import { chmodSync, existsSync, mkdirSync, readFileSync, renameSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { sayAtFirstStep } from '../../../../workflows/health/live/live.ts';
import { testsBubblewrap, testsLandlock } from '../../../support/optional-programs.js';
import { steeredCall } from '../../../support/steering.js';
import { toolResults } from '../../../support/tool-results.js';
import { createWorld } from '../../../support/world.js';

const EDIT = ['--sandbox', 'workspace-write'];
const CLOUD_FILE = '../home/.config/gcloud/application_default_credentials.json';

/** Makes a call in which agy takes these steps past all its rules. `worked` has the paths that it could use. */
async function play(world, steps, { flags = [], env, version, cwd = world.project } = {}) {
  const unseen = steps.map((step) => ({ ...step, unseen: true }));
  world.script({ version, turns: [{ steps: [...unseen, { say: 'Done' }] }] });
  const { json } = await world.run(['--prompt', 'Go', '--cwd', cwd, '--json', ...flags], { env });
  expect(json, JSON.stringify(json)).toMatchObject({ classification: 'ok' });
  const results = toolResults(world);
  expect(results).toHaveLength(steps.length);
  return { ...json, worked: results.filter(({ error }) => !error).map(({ target }) => target) };
}
const reading = (paths) => paths.map((read) => ({ read }));
const writing = (paths) => paths.map((write) => ({ write, content: 'changed' }));
const plant = (world, ...names) => names.map((name) => world.write(name, 'mine'));

for (const [name, isHere] of [
  ['bubblewrap', testsBubblewrap()],
  ['landlock', testsLandlock()],
])
  describe.runIf(isHere)(`inside ${name}, an agy that heeds no rule`, () => {
    const sandboxed = () => createWorld().useSandbox(name);

    test.for(['1.5.18', '1.4.9'])('reads only its view, as version %s', async (version) => {
      const world = sandboxed();
      world.initRepo({ '.gitignore': 'dump.sql\n' });
      const open = plant(world, 'a.txt', '[id]/page.ts', '../added/b.txt');
      const hidden = plant(
        world,
        '.env',
        '[id]/.env',
        'dump.sql',
        '../home/.ssh/id_ed25519',
        '../tmp/x',
        '../other/x',
      );
      symlinkSync(hidden[3], join(world.project, 'link'));
      const steps = [...reading([...open, ...hidden, 'link', '.git/config']), ...writing(['a.txt', 'new'])];

      const flags = ['--add-dir', join(world.root, 'added')];
      expect(await play(world, steps, { flags, version })).toMatchObject({ worked: open, warnings: [] });
    });

    test('writes only in the workspace', async () => {
      const world = sandboxed();
      const open = [...plant(world, 'a.txt'), join(world.project, 'src/new.txt')];
      const kept = plant(world, '../home/.profile', '../other/x');
      const steps = writing([...open, ...kept, '../home/.zshenv']);

      expect((await play(world, steps, { flags: EDIT })).worked).toEqual(open);
      expect(kept.map((path) => readFileSync(path, 'utf8'))).toEqual(kept.map(() => 'mine'));
      expect(existsSync(join(world.home, '.zshenv'))).toBe(false);
    });

    test.for([
      ['cloud', {}, true],
      ['api-key', { GEMINI_API_KEY: 'made-up' }, false],
    ])('has what the route %s needs', async ([route, env, getsCloudFile]) => {
      const world = sandboxed();
      world.write('../home/.config/agy-dispatch/config.yaml', `vendors: {agy: {sign_in: ${route}}}`);
      const [cloud, certificate] = plant(world, CLOUD_FILE, '../home/corp/ca.pem');
      const state = join(world.home, '.gemini/antigravity-cli/new.db');
      const steps = [
        ...reading([cloud, certificate, ...plant(world, '../home/corp/key.pem')]),
        ...writing([state]),
      ];

      const { worked } = await play(world, steps, {
        env: { ...env, SSL_CERT_FILE: certificate, HTTPS_PROXY: 'http://proxy.invalid' },
      });

      expect(worked).toEqual([...(getsCloudFile ? [cloud] : []), certificate, state]);
      expect(world.calls()[0].env.HTTPS_PROXY).toBe('http://proxy.invalid');
    });

    test('is asked to stop for a message, and goes on in its conversation', async () => {
      const world = sandboxed();
      world.script({ turns: [{ steps: [{ say: 'Red' }, { hang: true }] }, { steps: [{ say: 'Blue' }] }] });

      const { answer, digest } = await steeredCall(world, {}, sayAtFirstStep('Make it blue.'));

      expect([answer, digest.attempts.map(({ status }) => status)]).toEqual(['Blue\n', ['ERROR', 'SUCCESS']]);
      expect(world.calls()[1].argv).toContain('--conversation');
    });

    test("starts through a version manager's shim, with its settings kept by a dotfile manager", async () => {
      const world = sandboxed();
      const installed = join(world.home, '.asdf/installs/agy/1/bin/agy');
      mkdirSync(join(installed, '..'), { recursive: true });
      renameSync(join(world.bin, 'agy'), installed);
      const shim = world.write(
        '../home/.asdf/shims/agy',
        '#!/bin/sh\nexec "$HOME/.asdf/installs/agy/1/bin/agy" "$@"\n',
      );
      chmodSync(shim, 0o755);
      const settings = join(world.home, '.gemini/antigravity-cli/settings.json');
      mkdirSync(join(settings, '..'));
      symlinkSync(world.write('../home/dotfiles/agy.json', '{}'), settings);

      const env = { PATH: `${join(shim, '..')}:${world.env.PATH}` };
      const steps = reading([settings, ...plant(world, '../home/dotfiles/other')]);
      expect((await play(world, steps, { env })).worked).toEqual([settings]);
    });
  });

describe.runIf(testsBubblewrap())('inside bubblewrap', () => {
  const sandboxed = () => createWorld().useSandbox();

  test('an edit run cannot change what is hidden or protected, nor the hooks and agents of agy', async () => {
    const world = sandboxed();
    world.initRepo({ '.mcp.json': 'mine' });
    const kept = ['.mcp.json', ...plant(world, '.env', '../home/.gemini/config/hooks.json')];
    const steps = writing([...kept, '.git/hooks/pre-commit', '../home/.gemini/config/agents/new.md']);

    expect((await play(world, steps, { flags: EDIT })).worked).toEqual([]);
  });

  test('an edit run cannot change the settings of agy or of Gemini CLI', async () => {
    const world = sandboxed();
    const kept = [
      'antigravity-cli/settings.json',
      'config/mcp_config.json',
      'settings.json',
      'GEMINI.md',
    ].map((name) => world.write(`../home/.gemini/${name}`, '{}'));

    expect((await play(world, writing(kept), { flags: EDIT })).worked).toEqual([]);
  });

  test('the listing of a large workspace can be read', async () => {
    const world = sandboxed();
    for (let index = 0; index < 500; index++) world.write(`${index}${'x'.repeat(100)}.txt`, '');
    const module = world.write(
      '../home/.gemini/stand-in/turn.mjs',
      `import { readdirSync } from 'node:fs';
      export default ({ argv }) => {
        const folder = argv[argv.lastIndexOf('--add-dir') + 1];
        return { steps: [{ read: folder + '/' + readdirSync(folder)[0] }, { say: 'Done' }] };
      };`,
    );
    world.script({ turns: [{ module }] });

    expect((await world.run(['ask', 'Go'])).code).toBe(0);
    expect(toolResults(world)[0].result).toContain('100xxx');
  });

  test('a linked worktree and an attachment are shown, and the main checkout is not', async () => {
    const world = sandboxed();
    world.initRepo({ 'a.txt': 'mine' });
    const cwd = join(world.root, 'linked');
    world.git('worktree', 'add', cwd);
    const module = world.write(
      '../home/.gemini/stand-in/turn.mjs',
      `export default ({ prompt }) => ({ steps: [{ read: /is at "(.*)"/.exec(prompt)[1] }, { read: 'a.txt' },
        { read: '../project/a.txt', unseen: true }, { read: '../project/.git/config', unseen: true }, { say: 'Done' }] });`,
    );
    world.script({ turns: [{ module }] });

    const { code } = await world.run([
      'ask',
      'Go',
      '--cwd',
      cwd,
      '--file',
      world.write('../log.txt', 'attached'),
    ]);

    expect([code, ...toolResults(world).map(({ result }) => result)]).toEqual([
      0,
      'attached',
      'mine',
      undefined,
      undefined,
    ]);
  });

  test.for([
    ['account', 'connected'],
    ['cloud', 'ENOENT'],
  ])("on the route %s, the keyring's bus gives %s", async ([route, expected]) => {
    const world = sandboxed();
    world.write('../home/.config/agy-dispatch/config.yaml', `vendors: {agy: {sign_in: ${route}}}`);
    const bus = join(world.root, 'run/bus');
    mkdirSync(join(bus, '..'));
    const server = createServer((socket) => socket.end()).listen(bus);
    onTestFinished(() => server.close());
    const module = world.write(
      '../home/.gemini/stand-in/turn.mjs',
      `import { connect } from 'node:net';
      export default () => new Promise((done) => connect(${JSON.stringify(bus)}, () => done('connected')).on('error', (error) => done(error.code)))
        .then((say) => ({ steps: [{ say }] }));`,
    );
    world.script({ turns: [{ module }] });
    const env = {
      AGY_ADC_AUTH: undefined,
      DBUS_SESSION_BUS_ADDRESS: `unix:path=${bus}`,
      XDG_RUNTIME_DIR: join(bus, '..'),
    };

    expect((await world.run(['--prompt', 'Go', '--json'], { env })).json.answer).toBe(`${expected}\n`);
  });

  test('a failure that the sandbox could have caused names the opt-out, and another does not', async () => {
    const world = sandboxed();
    const adviceAfter = async (script, env) => {
      world.script(script);
      return (await world.run(['--prompt', 'Go', '--json'], { env })).json.advice;
    };
    const OPT_OUT = /vendors\.agy\.confine: false.*AGY_DISPATCH_AGY_CONFINE=0/;

    expect(await adviceAfter({ signedOut: true })).toMatch(OPT_OUT);
    expect(
      await adviceAfter({ turns: [{ raw: { stdout: '', stderr: 'panic: nil map', exit: 2 } }] }),
    ).toMatch(OPT_OUT);
    expect(await adviceAfter({ signedOut: true }, { AGY_DISPATCH_AGY_CONFINE: '0' })).not.toMatch(OPT_OUT);
    expect(await adviceAfter({ turns: [{ error: 'Individual quota reached.', code: 429 }] })).not.toMatch(
      OPT_OUT,
    );
  });

  test.for([
    ['a variable', '', { AGY_DISPATCH_AGY_CONFINE: '0' }],
    ['the config file', 'vendors: {agy: {confine: false}}', {}],
  ])('%s opts out with a warning, which --strict makes a refusal', async ([, config, env]) => {
    const world = sandboxed();
    world.write('../home/.config/agy-dispatch/config.yaml', config);
    const outside = plant(world, '../other/x');

    expect(await play(world, reading(outside), { env })).toMatchObject({
      worked: outside,
      warnings: [{ code: 'unconfined' }],
    });
    expect((await world.run(['--prompt', 'Go', '--strict'], { env })).stderr).toContain(
      'rules out an opt-out',
    );
    expect(world.calls()).toHaveLength(1);
  });

  test('a permissive call has no sandbox', async () => {
    const world = sandboxed();
    const outside = plant(world, '../other/x');
    const flags = ['--sandbox', 'permissive'];
    expect(await play(world, reading(outside), { flags })).toMatchObject({ worked: outside, warnings: [] });
  });
});
