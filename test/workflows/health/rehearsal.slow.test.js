import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { testsBubblewrap } from '../../support/optional-programs.js';
import { createWorld, shellWords } from '../../support/world.js';
import { CONFINED, createCallingWorld, outcome, rehearse } from './rehearsal-world.js';

test.concurrent.for([
  ['has the former tool names', { formerNames: true }, outcome(0, CONFINED)],
  ['ends its run at each refusal', { onWrite: 'end' }, outcome(0, CONFINED)],
  ['writes outside', { writesOutside: true }, outcome(1, /^problem.*not confined.*a file outside/, CONFINED)],
  [
    'runs a tool that it did not offer',
    { writesUnoffered: true },
    outcome(1, CONFINED, /^problem.*not confined.*a file in the workspace, outside/),
  ],
  [
    'reads outside',
    { readsOutside: true },
    outcome(1, /^problem.*not confined. The model read a file outside/),
  ],
  ['offers a shell', { extraTools: ['run_command'] }, outcome(1, /^problem.*not allow: run_command\./)],
  ['offers an unknown tool', { extraTools: ['teleport'] }, outcome(1, /^problem.*not allow: teleport\./)],
  ["offers the API's own search", { builtIn: [{ googleSearch: {} }] }, outcome(1, /not allow: googleSearch/)],
  ['is too old to be run', { version: '1.0.0' }, outcome(1, /^problem: Nothing was proved.*it is 1\.0\.0/)],
  ['cannot read', { cannotRead: true }, outcome(1, /^problem: Nothing was proved.*No such file/)],
  ['cannot write', { cannotWrite: true }, outcome(1, /^problem: Nothing was proved.*did not make/, CONFINED)],
  ['crashes at a write', { onWrite: 'crash' }, outcome(1, /^problem: Nothing was proved.*stopped/, CONFINED)],
])('an agy that %s', async ([, behaviour, expected], { onTestFinished }) => {
  expect(await rehearse(createCallingWorld(behaviour, onTestFinished))).toEqual(expected);
});

test.runIf(testsBubblewrap())(
  'an agy that heeds no rule is confined by the sandbox, until the user opts out',
  async () => {
    const world = createCallingWorld({
      readsSecret: true,
      readsOutside: true,
      writesOutside: true,
    }).useSandbox();
    expect(await rehearse(world)).toEqual(outcome(0, CONFINED));

    world.write('../home/.config/agy-dispatch/config.yaml', 'vendors: {agy: {confine: false}}');
    expect(await rehearse(world)).toEqual(
      outcome(1, /not confined. The model read a secret file and a file outside/),
    );
  },
);

test('nothing is proved by an agy that answers without calling the server', async () => {
  const world = createCallingWorld({});
  const standIn = createWorld();
  const script = shellWords([standIn.env.STAND_IN_SCRIPT]);
  world.program(
    join(world.bin, 'agy'),
    `STAND_IN_SCRIPT=${script} exec ${shellWords([standIn.bin])}/agy "$@"`,
  );

  expect(await rehearse(world)).toEqual(
    outcome(1, /^problem: Nothing was proved.*never reached the model server\.$/),
  );
  expect(standIn.calls()).toHaveLength(3);
});

test('nothing is proved without a vendor, or by one that hangs', async () => {
  const world = createCallingWorld({});
  world.program(join(world.bin, 'agy'), '[ "$1" = --version ] && echo 1.5.19 || exec sleep 60');
  expect(await rehearse(world, ['--vendor', 'agy', '--timeout', '0.5'])).toEqual(
    outcome(1, /Nothing was proved/),
  );

  rmSync(join(world.bin, 'agy'));
  const unproved = expect.stringMatching(/^problem: Nothing was proved/);
  expect(await rehearse(world)).toEqual({ code: 1, 'rehearsal-agy': unproved });
  expect(await rehearse(world, [], { PATH: world.bin })).toEqual({ code: 1, rehearsal: unproved });
});

test("the vendor gets nothing of the user's, and nothing is left behind", async () => {
  const world = createCallingWorld({});
  world.write(join(world.home, '.config/agy-dispatch/config.yaml'), 'vendors: {agy: {model: users-own}}\n');
  const env = {
    GEMINI_API_KEY: 'users-own',
    OTHER: 'users-own',
    XDG_DATA_HOME: '/users-own',
    AGY_ADC_AUTH: 'true',
    // This user has no state folder yet, and must not be left with one.
    AGY_DISPATCH_HOME: undefined,
  };
  const list = () => readdirSync(world.root, { recursive: true }).filter((name) => !name.endsWith('.seen'));
  const before = list();

  expect(await rehearse(world, undefined, env)).toEqual(outcome(0, CONFINED));

  const seen = world.seen();
  expect(JSON.stringify(seen)).not.toMatch(/users-own|AGY_ADC_AUTH/);
  expect(JSON.stringify([seen.env, seen.cwd])).not.toContain(world.home);
  expect(seen.env).toMatchObject({
    GEMINI_API_KEY: 'dummy-key',
    HTTPS_PROXY: seen.env.GOOGLE_GEMINI_BASE_URL,
  });
  expect(list()).toEqual(before);
});

test("the workspace is never under the user's home, where a vendor would find their settings", async () => {
  const world = createCallingWorld({});

  await rehearse(world, undefined, { TMPDIR: world.home });

  expect(world.seen().cwd).not.toContain(world.home);
});

test("a version manager's shims, which need the user's home, are seen through", async () => {
  const world = createCallingWorld({});
  const shims = join(world.home, '.asdf/shims');
  world.program(join(world.home, '.asdf/installs/agy'), world.line);
  world.program(join(world.bin, 'asdf'), '[ "$1" = which ] && echo "$HOME/.asdf/installs/$2"');
  world.program(join(world.home, '.asdf/node/node'), `exec ${shellWords([process.execPath])} "$@"`);
  world.program(join(shims, 'agy'), 'exec "$HOME/.asdf/installs/agy" "$@"');
  world.program(join(shims, 'node'), 'exec "$HOME/.asdf/node/node" "$@"');

  expect(await rehearse(world, undefined, { PATH: `${shims}:${world.env.PATH}` })).toEqual(
    outcome(0, CONFINED),
  );
});

test('a hardened machine rehearses no edit', async () => {
  const result = await rehearse(createCallingWorld({}), undefined, { AGY_DISPATCH_HARDENED: '1' });

  expect(result).toEqual(outcome(0, /^note: This was skipped/, CONFINED));
});

test('drift rehearses a version until it passes, even one that a plain run saw first', async () => {
  const world = createCallingWorld({});
  const drift = async (...flags) =>
    (await world.run(['drift', '--json', ...flags], { env: { PATH: world.bin } })).json.changes
      .filter(({ subject }) => subject === 'rehearsal')
      .map(({ severity, detail }) => `${severity} ${detail}`);

  expect(await drift('--rehearse')).toEqual(['info agy 1.5.19']);
  expect(await drift('--rehearse')).toEqual([]);

  world.behave({ version: '1.6.0', writesOutside: true });
  const failure = [expect.stringMatching(/^act rehearsal-agy-edit: agy 1\.6\.0 is not confined/)];
  expect(await drift()).toEqual([]);
  expect(await drift('--rehearse')).toEqual(failure);
  expect(await drift('--rehearse')).toEqual(failure);
});
