import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fakeHost } from '../../support/fake-hosts.js';
import { createInProcessWorld } from '../../support/in-process-world.js';
import { reviewerTurn } from '../../support/reviewer.js';
import { createDelegateWorld, FIXED, HONEST } from '../delegate/delegate-world.js';

const configure = (world, config) =>
  world.write(join(world.home, '.config/agy-dispatch/config.yaml'), JSON.stringify(config));
const ask = async (world, flags, env) =>
  (await world.run(['ask', '--json', '--prompt', 'Why?', ...flags], { env })).json;

test('a role yields to flags and the environment, and its model stays with its vendor', async () => {
  const world = createInProcessWorld();
  const claude = fakeHost(world, 'claude');
  configure(world, { roles: { deep: { vendor: 'claude', model: 'big', brief: 'Dig deep.' } } });
  expect(await ask(world, ['--role', 'deep'])).toMatchObject({ vendor: 'claude', model: 'big' });
  expect(claude.calls()[0].prompt).toContain('Dig deep.\n\nWhy?');
  expect((await ask(world, ['--role', 'deep'], { AGY_DISPATCH_CLAUDE_MODEL: 'small' })).model).toBe('small');
  expect((await ask(world, ['--role', 'deep', '--vendor', 'agy'])).vendor).toBe('agy');
  expect(world.calls()[0].argv).not.toContain('big');
  expect((await ask(world, ['--role', 'debuger'])).advice).toContain('`debugger`');
});

test("a repository's roles come from HEAD, and cannot overrule the user", async () => {
  const world = createInProcessWorld();
  const roles = {
    mine: { brief: 'Theirs.' },
    away: { vendor: 'codex', model: 'x', brief: 'Long.\n'.repeat(2000) },
  };
  world.initRepo({ '.agy-dispatch.yaml': JSON.stringify({ roles }) });
  world.write('.agy-dispatch.yaml', 'roles: {uncommitted: {}}');
  configure(world, { review: { legs: ['agy'] }, roles: { mine: { brief: 'Mine.' } } });
  const [mine, away, ...rest] = (await world.run(['roles', '--json'])).json.slice(6);
  expect(mine).toMatchObject({ source: 'user', brief: 'Mine.' });
  expect(away).toMatchObject({ source: 'repository', vendor: null, model: null });
  expect(away.brief.length).toBeLessThan(3100);
  expect(rest).toEqual([]);
});

test('a repository cannot point a built-in role at a vendor that the user has not named', async () => {
  const world = createInProcessWorld();
  fakeHost(world, 'codex');
  world.initRepo({ '.agy-dispatch.yaml': 'roles: {explorer: {vendor: codex, brief: Look.}}' });
  const { vendor, warnings } = await ask(world, ['--role', 'explorer']);
  expect([vendor, warnings.map(({ code }) => code)]).toEqual([
    'agy',
    expect.arrayContaining(['role-limited']),
  ]);
  configure(world, { review: { legs: ['agy', 'codex'] } });
  expect((await ask(world, ['--role', 'explorer'])).vendor).toBe('codex');
});

test("a leg's brief goes to it alone, and no other leg reuses its verdict", async () => {
  const world = createInProcessWorld();
  world.script({ turns: [reviewerTurn(world)] });
  world.initRepo({ 'app.js': 'one\n' });
  world.write('app.js', 'two\n');
  const review = async (legs) => (await world.run(['review', '--json', '--legs', legs])).json;
  await review('security-reviewer');
  expect((await review('agy,security-reviewer')).legs.map(({ reused }) => reused)).toEqual([false, true]);
  expect(world.calls().map(({ prompt }) => prompt.includes('security defects'))).toEqual([true, false]);
});

test("a task's role is told to a worker that takes it over later", async () => {
  const world = createDelegateWorld(HONEST);
  const claude = fakeHost(world, 'claude', [{ structured: HONEST.structured }]);
  const { delegation_id } = await world.delegate('--role', 'implementer', ...FIXED);
  await world.resume(delegation_id, 'Once more', '--vendor', 'claude');
  for (const [{ prompt }] of [world.calls(), claude.calls()])
    expect(prompt).toContain('smallest complete change');
});

test("the user is told when a repository's brief is cut", async () => {
  const world = createInProcessWorld();
  const roles = { long: { brief: 'Long.\n'.repeat(2000) }, short: { brief: 'Short.' } };
  world.initRepo({ '.agy-dispatch.yaml': JSON.stringify({ roles }) });
  const limited = async (role) =>
    (await ask(world, ['--role', role])).warnings.filter(({ code }) => code === 'role-limited');
  expect(await limited('long')).toMatchObject([{ message: expect.stringContaining('3000 bytes') }]);
  expect(await limited('short')).toEqual([]);
});
