import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { testsBubblewrap, testsLandlock } from '../../../support/optional-programs.js';
import { until } from '../../../support/processes.js';
import { createGateWorld, isRunning, newSleep, verify } from './gate-world.js';

describe.each([
  ['no sandbox', true, ['--no-confine']],
  ['bubblewrap', testsBubblewrap(), []],
  ['landlock', testsLandlock(), []],
])('with %s', (name, isHere, optOut) => {
  const sandbox = optOut.length > 0 ? undefined : name;

  test.runIf(isHere).each(['SIGTERM', 'SIGKILL'])(
    'no verifier outlives a gate that gets %s',
    async (signal) => {
      const sleep = newSleep();
      const { child, done } = createGateWorld(sandbox).start([...optOut, ...verify(`${sleep} & wait`)]);
      await until(() => isRunning(sleep));
      child.kill(signal);

      expect((await done).signal).toBe(signal);
      await until(() => !isRunning(sleep));
    },
  );

  test.runIf(isHere)(
    "verifiers have the caller's folder and streams, and what one starts is there for the next",
    async () => {
      const { world, start } = createGateWorld(sandbox);
      const sleep = newSleep();
      const flags = verify(`${sleep} & echo $! > $TMPDIR/pid`, 'kill -0 $(cat $TMPDIR/pid) && pwd && cat');
      const { code, stdout } = await start([...optOut, ...flags], { cwd: world.home, input: 'typed\n' }).done;

      expect(stdout).toContain(`${world.home}\ntyped\n`);
      expect([code, isRunning(sleep)]).toEqual([0, false]);
    },
  );

  test.runIf(isHere)(
    'uncommitted work that a verifier destroys comes back with the advised command',
    async () => {
      const { world, gate } = createGateWorld(sandbox);
      const { code, json } = await gate([...optOut, ...verify('rm src/a.txt')]);
      await world.run(['-c', /`(git .*?)`/.exec(json.advice)[1]], { program: 'bash' });

      expect([code, readFileSync(join(world.project, 'src/a.txt'), 'utf8')]).toEqual([14, 'uncommitted\n']);
    },
  );

  test.runIf(isHere && sandbox)(
    'a verifier can use Git and fixtures, but cannot write .git or reach a secret',
    async () => {
      const { world, gate } = createGateWorld(sandbox);
      const letter = world.write('../home/Documents/letter', 'dear');
      const flags = verify(
        'git log -1 && git diff HEAD -- src && grep made test/key.pem',
        `! grep -rs plum-ostrich . && ! cat ${letter} && test -z "$ODD_NAME$GIT_INDEX_FILE"`,
        `rm -rf ${world.home}/Documents .env .git/HEAD; ! touch .git/hooks/pre-commit && ! mv .git gone`,
      );
      const { json } = await gate(flags, { env: { ODD_NAME: 'x', GIT_INDEX_FILE: '.git/index' } });

      expect(json).toMatchObject({ exit_code: 0, confinement: { sandbox } });
      expect([letter, join(world.project, '.env')].filter(existsSync)).toHaveLength(2);
    },
  );

  test.runIf(isHere && sandbox)('Git settings that hold a password are a secret file too', async () => {
    const { world, gate } = createGateWorld(sandbox);
    world.git('remote', 'add', 'origin', 'https://me:plum-ostrich@example.invalid/app');

    expect((await gate(verify('! grep plum .git/config'))).code).toBe(0);
  });

  test.runIf(isHere && sandbox)('the advice names a grant, and the grant works', async () => {
    const { world, gate } = createGateWorld(sandbox);
    const flags = verify('grep -q plum .env');
    const grant = /`(--allow-read) (.*?)`/.exec((await gate(flags)).json.advice).slice(1);

    expect(grant[1]).toBe(join(world.project, '.env'));
    expect((await gate([...flags, ...grant])).code).toBe(0);
  });
});

test.runIf(testsBubblewrap())('no Git runs what a verifier puts in the folder of a submodule', async () => {
  const { world, gate } = createGateWorld('bubblewrap');
  const commit = world.git('rev-parse', 'HEAD').trim();
  world.git('update-index', '--add', '--cacheinfo', `160000,${commit},lib`);
  mkdirSync(join(world.project, 'lib'));
  const ran = join(world.root, 'ran');
  const plant = `cd lib && git init -q && echo '* filter=x' > .gitattributes && git add . && git -c user.name=t -c user.email=t@t commit -qm t && git config filter.x.clean 'touch ${ran}; cat' && touch -t 200001010000 .gitattributes`;
  const { json } = await gate(['--allow', 'lib', ...verify(plant)]);
  world.git('status');

  expect(existsSync(ran)).toBe(false);
  expect(json).toMatchObject({ exit_code: 14, violations: [{ path: 'lib/.git' }] });
});

test.for([
  ['bubblewrap', testsBubblewrap()],
  ['landlock', testsLandlock()],
])(
  'under %s, a verifier cannot write the hooks and settings that lie outside .git',
  async ([name, isHere], { skip }) => {
    skip(!isHere);
    const { world, gate } = createGateWorld(name);
    const files = ['tools/hooks/pre-commit', 'tools/gitconfig'].map((path) => world.write(path, '[a]b=1\n'));
    world.git('config', 'core.hooksPath', 'tools/hooks');
    world.git('config', 'include.path', '../tools/gitconfig');
    const script = `for file in ${files.join(' ')}; do echo '# theirs' >> $file; done; git status`;
    const { json } = await gate(['--allow', 'tools/*', ...verify(script)]);

    expect(files.map((path) => readFileSync(path, 'utf8'))).toEqual(['[a]b=1\n', '[a]b=1\n']);
    expect(json.exit_code).toBe(0);
  },
);

describe.each([
  ['no sandbox', true, undefined],
  ['bubblewrap', testsBubblewrap(), 'bubblewrap'],
  ['landlock', testsLandlock(), 'landlock'],
])('with %s', (_, isHere, sandbox) => {
  test.runIf(isHere)('both streams of a verifier are masked, and keep their other text', async () => {
    const { world, start } = createGateWorld(sandbox);
    world.write('.env', 'DB_PASSWORD=plum-ostrich-77\n');
    const flags = verify(
      'echo a $(cat .env) z; printf "b plum-ost" > /dev/stderr; sleep .1; printf rich-77 >&2',
    );
    const grants = sandbox ? ['--allow-read', '.env'] : ['--no-confine'];
    const { code, stdout, stderr } = await start([...grants, ...flags]).done;

    expect([code, stdout, stderr]).toEqual([
      0,
      expect.stringMatching(/^a \S*\[scrubbed\] z\n/),
      expect.stringContaining('b [scrubbed]'),
    ]);
    expect(stdout + stderr).not.toContain('plum');
  });

  test.runIf(isHere && sandbox)(
    'a verifier cannot make the hooks or settings that do not exist yet',
    async () => {
      const { world, gate } = createGateWorld(sandbox);
      world.git('config', 'core.hooksPath', 'tools/hooks');
      world.git('config', 'include.path', '../src/gitconfig');
      const left = () => ['tools', 'src/gitconfig'].filter((name) => existsSync(join(world.project, name)));

      expect((await gate(verify('mkdir -p tools/hooks; ! touch tools/hooks/pre-commit'))).code).toBe(0);
      expect((await gate(verify('touch src/gitconfig'))).json.violations).toMatchObject([
        { path: 'src/gitconfig' },
      ]);
      expect(left()).toEqual([]);
    },
  );
});

test("the gate runs none of the user's global filters, and still saves the work", async () => {
  const { world, gate } = createGateWorld();
  const ran = join(world.root, 'ran');
  for (const step of ['clean', 'smudge'])
    world.git('config', '--global', `filter.x.${step}`, `touch ${ran}; cat`);
  world.git('config', '--global', 'filter.x.required', 'true');
  world.write('.git/info/attributes', '* filter=x\n');

  const { json } = await gate(['--no-confine', ...verify('rm src/a.txt')]);
  await world.run(['-c', /`(git .*?)`/.exec(json.advice)[1]], { program: 'bash' });

  expect([json.exit_code, existsSync(ran)]).toEqual([14, false]);
  expect(readFileSync(join(world.project, 'src/a.txt'), 'utf8')).toBe('uncommitted\n');
});
