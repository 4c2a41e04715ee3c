import { expect, test } from 'vitest';
import { fakeHost } from '../../support/fake-hosts.js';
import { createInProcessWorld } from '../../support/in-process-world.js';
import { reviewerTurn } from '../../support/reviewer.js';
import { QUOTA } from '../delegate/delegate-world.js';

const ask = async (world, ...flags) =>
  (await world.run(['ask', '--json', '--prompt', 'Why?', ...flags])).json;
const MODELS = ['first', 'second'];
const codes = ({ warnings }) => warnings.map(({ code }) => code);

test('a call moves past a wall and a missing vendor, without its model', async () => {
  const world = createInProcessWorld({ models: MODELS, turns: [{ error: QUOTA }] });
  const claude = fakeHost(world, 'claude');
  for (const attempts of [2, 1]) {
    const report = await ask(world, '--model', 'first', '--fallback', 'codex,claude');
    expect(report).toMatchObject({ classification: 'ok', vendor: 'claude', attempts });
    expect(codes(report)).toEqual(expect.arrayContaining(['fallback-skipped', 'fell-back']));
  }
  expect(claude.calls()[0].argv.join(' ')).not.toContain('first');
});

test('a wrong list, or a call that writes or resumes, is refused before spending', async () => {
  const world = createInProcessWorld();
  for (const flags of [
    ['cluade'],
    ['claude', '--conversation', 'abc'],
    ['claude', '--sandbox', 'workspace-write'],
  ]) {
    const { code, stderr } = await world.run(['call', '--prompt', 'Why?', '--fallback', ...flags]);
    expect([code, stderr]).toEqual([3, expect.stringContaining('--fallback')]);
  }
  expect(world.calls()).toEqual([]);
});

test('an account that the user has not chosen is never a fallback', async () => {
  const world = createInProcessWorld();
  delete world.env.AGY_ADC_AUTH;
  fakeHost(world, 'claude', [{ error: 'Credit balance is too low', status: 400 }]);
  const report = await ask(world, '--vendor', 'claude', '--fallback', 'agy');
  expect(report.vendor).toBe('claude');
  expect(report.warnings.at(-1).message).toContain('not chosen');
  expect(world.calls()).toEqual([]);
});

test("a leg's family follows who answered, and no reviewer counts twice", async () => {
  const world = createInProcessWorld({ turns: [{ error: QUOTA }] });
  fakeHost(world, 'claude', [reviewerTurn(world)]);
  world.initRepo({ 'app.js': 'one\n' });
  world.write('app.js', 'two\n');
  const review = async (legs) =>
    (await world.run(['review', '--json', '--legs', legs, '--fallback', 'claude'])).json;
  const { verdict, legs } = await review('agy');
  expect(verdict).toBe('pass');
  expect(legs).toMatchObject([{ vendor: 'claude', family: 'claude', fell_back_from: 'agy' }]);
  expect((await review('agy,claude')).legs).toMatchObject([{ status: 'failed' }, { reused: true }]);
  expect((await review('agy,debugger')).verdict).toBe('inconclusive');
});

const CONFIG = '../home/.config/agy-dispatch/config.yaml';

test('the key skips a vendor without the web, and -c goes on with whoever answered', async () => {
  const world = createInProcessWorld({ turns: [{ error: QUOTA }] });
  const codex = fakeHost(world, 'codex');
  const confirms = world.write(
    '../confirms.mjs',
    "export default ({ prompt }) => ({ answer: /^@@final \\w+$/m.exec(prompt)?.[0] ?? 'OK' });",
  );
  fakeHost(world, 'claude', [{ module: confirms }]);
  world.write(CONFIG, 'fallback: [codex, claude]');
  expect(codes(await ask(world, '--web'))).toContain('fallback-skipped');
  expect(await ask(world, '-c')).toMatchObject({ classification: 'ok', vendor: 'claude' });
  expect(codex.calls()).toEqual([]);
});
