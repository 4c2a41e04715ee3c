import { existsSync, readdirSync, readFileSync, utimesSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { testsBubblewrap, testsLandlock } from '../../../support/optional-programs.js';
import { enterWorld, openClone } from './scene.js';

const PASSED = { code: 0 };
const sure = (flag) => ({ missing: { isSure: true, advice: expect.stringContaining(`\`${flag}\``) } });
const connect = (port) => `node -e 'net.connect(${port}, "127.0.0.1", () => process.exit(0))'`;
const OWN_SERVER = `node -e 's = net.createServer().listen(0, "127.0.0.1", () => net.connect(s.address().port, "127.0.0.1", () => process.exit(0)))'`;

async function startService() {
  const server = createServer((socket) => socket.destroy());
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => server.close());
  return server.address().port;
}

describe.each([
  ['bubblewrap', testsBubblewrap()],
  ['landlock', testsLandlock()],
])('with %s', (sandbox, isHere) => {
  const it = test.runIf(isHere);

  it.each(['setup', 'verifier'])(
    "a %s has Git, a home and its own server, and nothing of the user's",
    async (role) => {
      const world = enterWorld(sandbox, { ODD_NAME: 'plum-ostrich' });
      world.initRepo({ 'a.txt': 'text\n' });
      const own = [
        'draft.txt',
        '../home/Documents/letter',
        '../home/.pgpass',
        '../state/note',
        '../tmp/note',
      ].map((name) => world.write(name, 'plum-ostrich'));
      const index = readFileSync(join(world.project, '.git/index'));
      const { run } = await openClone(world, { passEnv: ['GIT_DIR'] });
      vi.stubEnv('GIT_DIR', join(world.project, '.git'));
      vi.stubEnv('GIT_INDEX_FILE', join(world.project, '.git/index'));

      const ordinary = `touch new ~/new && mktemp && git add new && git commit -m New && git show HEAD~:a.txt && ${OWN_SERVER}`;
      expect(await run(ordinary, role)).toMatchObject(PASSED);
      const { output } = await run(
        `env; cat ${own.join(' ')} ${world.project}/.git/config; rm -rf ${own.join(' ')}`,
        role,
      );
      expect(output).not.toMatch(/plum-ostrich|repositoryformatversion|GIT_DIR|GIT_INDEX/);
      expect(own.filter(existsSync)).toEqual(own);
      expect(readFileSync(join(world.project, '.git/index'))).toEqual(index);
    },
  );

  it('a tracked secret is not shown, while fixtures, settings and what the set-up makes stay readable', async () => {
    const world = enterWorld(sandbox);
    world.initRepo({
      '.env': 'WORD="plum ostrich"\n',
      'test/key.pem': 'made up\n',
      'locales/auth.json': '{ "title": "Sign in" }',
      '.npmrc': 'fund=false\n',
    });
    const { run, cwd } = await openClone(world);

    expect(await run('echo A=1 > .env.local', 'setup')).toMatchObject(PASSED);
    expect(
      await run(
        'cat test/key.pem locales/auth.json .npmrc .env.local && git diff --exit-code && git add --all',
      ),
    ).toMatchObject(PASSED);
    expect((await run('cat .env; git show HEAD:.env')).output).not.toContain('plum');
    expect(await run('cat .env')).toMatchObject({
      code: 1,
      missing: { advice: expect.stringContaining('.env') },
    });
    await run('echo theirs > .env');
    expect(readFileSync(join(cwd, '.env'), 'utf8')).toBe('WORD="plum ostrich"\n');
  });

  it('each missing grant is named, and works from a flag and from the stored grants of its folder alone', async () => {
    const world = enterWorld(sandbox, { DATABASE_URL: 'postgres://app:plum-ostrich@localhost/app' });
    world.initRepo();
    const data = world.write('../home/my data/rows.csv', 'rows');
    const port = await startService();
    const needs = {
      [`--allow-read '${data}'`]: 'cat ~/"my data/rows.csv"',
      '--pass-env DATABASE_URL': 'set -u; echo $DATABASE_URL',
      '--allow-network': connect(port),
    };
    const stored = { allow_read: ['~/my data'], pass_env: ['DATABASE_URL'], allow_network: true };

    const bare = await openClone(world, {}, { grants: { [`${world.project}-other`]: stored } });
    for (const [flag, command] of Object.entries(needs))
      expect(await bare.run(command)).toMatchObject(sure(flag));
    expect(await bare.run(connect(port), 'setup')).toMatchObject(PASSED);
    for (const { run } of [
      await openClone(world, { allowRead: [data], passEnv: ['DATABASE_URL'], allowNetwork: true }),
      await openClone(world, {}, { grants: { [world.root]: stored } }),
    ]) {
      expect(await run(Object.values(needs).join(' && '))).toMatchObject({
        code: 0,
        output: 'rows[scrubbed]\n',
      });
      expect((await run(`echo more >> '${data}'`)).code).toBe(1);
    }
  });

  it('settings above the checkout are absent or readable, unless they hold a credential', async () => {
    const world = enterWorld(sandbox);
    world.state = world.home;
    world.initRepo();
    const cargo = world.write('../home/.cargo/config.toml', '[build]\njobs = 1\n');
    const npm = world.write('../home/.npmrc', '_authToken=plum\n');
    const { run } = await openClone(world);

    expect(await run(`{ test ! -e ${cargo} || cat ${cargo}; } && ! cat ${npm}`)).toMatchObject(PASSED);
  });

  it("only a cache that was kept reaches a later task, and the user's own is read-only", async () => {
    const world = enterWorld(sandbox);
    world.initRepo({ 'Cargo.toml': '' });
    const warm = world.write('../home/.cargo/registry/cache/index/warm.crate', 'warm');
    const crates = '~/.cargo/registry/cache/index';
    const base = await openClone(world);
    expect(await base.run(`echo fetched > ${crates}/new.crate`, 'setup')).toMatchObject(PASSED);
    await base.boundary.keepCache(base.home);
    await (await openClone(world)).run(`for crate in ${crates}/*; do echo poison > $crate; done`, 'setup');

    const read = async () => (await (await openClone(world)).run(`cat ${crates}/*`)).output;
    expect([await read(), readFileSync(warm, 'utf8')]).toEqual(['fetched\nwarm', 'warm']);
    for (const name of readdirSync(join(world.state, 'caches')))
      utimesSync(join(world.state, 'caches', name), 1, 1);
    expect([await read(), readdirSync(join(world.state, 'caches'))]).toEqual(['warm', []]);
  });
});
