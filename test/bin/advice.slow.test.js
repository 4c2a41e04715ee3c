import { expect, test } from 'vitest';
import { flagsOf } from '../../base/options.ts';
import { COMMANDS } from '../../bin/commands/index.ts';
import { CAUSE_NAMES } from '../../classifier/causes.ts';
import { makeVerdict } from '../../classifier/verdict.ts';
import { ASK, createOperationWorld, DELEGATE, REVIEW } from '../support/operations.js';
import { createWorld } from '../support/world.js';

const adviceFor = (cause, flags) => makeVerdict({ cause, basis: 'wrapper' }, 'agy', null, flags).advice;
/** A flag inside backticks belongs to the whole command that is given there. */
const flagsIn = (text) => text.replace(/`.*?`/g, '').match(/--[a-z][a-z-]*/g) ?? [];

test('every cause still has advice for a command with no flags', () => {
  for (const cause of CAUSE_NAMES) {
    expect(adviceFor(cause, []), cause).toMatch(/^\S.*\.$/);
    expect(flagsIn(adviceFor(cause, [])), cause).toEqual([]);
  }
});

test('advice speaks to a person, and tells an agent what it may not decide', () => {
  for (const cause of CAUSE_NAMES)
    expect(adviceFor(cause), cause).not.toMatch(/\bthe user\b(?! namespaces)/i);
  const decisions =
    'account-terms credits denied forbidden-tool quota sign-in switched-off untrusted-workspace';
  for (const cause of decisions.split(' '))
    expect(adviceFor(cause), cause).toMatch(/an agent must .*its user/);
});

test('a sentence that offers wider rights holds its own warning, since other sentences may be dropped', () => {
  const offers = CAUSE_NAMES.flatMap((cause) => adviceFor(cause).split(/(?<=\.) /)).filter((sentence) =>
    /--trust-workspace|wider --sandbox/.test(sentence),
  );
  expect(offers.length).toBeGreaterThan(0);
  for (const offer of offers) expect(offer).toContain('an agent must ask its user first');
});

test('the advice on an unknown failure is a command that can be run as it stands', async () => {
  const world = createOperationWorld();
  world.env.AGY_DISPATCH_HOME = `${world.state}/my $& state`;
  world.script({ turns: [{ error: 'team allotment drained' }] });
  const { json } = await world.run([...ASK, '--json']);
  const command = `\`agy-dispatch repair '${json.run_log}'\``;

  expect(json.advice).toContain(command);
  for (const name of ['show', 'classify'])
    expect((await world.run([name, json.run_log])).stdout).toContain(command);
});

test.each(['ask', 'review', 'delegate'])(
  'advice for %s names only flags that are in its help',
  async (name) => {
    const { stdout } = await createWorld().run([name, '--help']);
    const listed = stdout.match(/(?<=^ +(?:-\w, )?)--[a-z-]+/gm);
    const flags = flagsOf((await COMMANDS[name]()).options);
    const advised = CAUSE_NAMES.flatMap((cause) => flagsIn(adviceFor(cause, flags)));

    expect(advised).toContain('--timeout');
    expect(advised.filter((flag) => !listed.includes(flag))).toEqual([]);
  },
);

test('behind a quota wall, only a command that has --force is advised to use it', async () => {
  const world = createOperationWorld();
  world.script({ turns: [{ error: 'Individual quota reached. Resets in 3h0m0s.' }] });
  await world.run(ASK);

  expect((await world.run([...ASK, '--json'])).json.advice).toMatch(/Wait for the reset.*--force/);
  expect((await world.run([...REVIEW, '--json'])).stdout).toMatch(/^(?!.*--force).*Wait for the reset/);
});

test.each([
  [ASK, true],
  [REVIEW, false],
  [DELEGATE, false],
])('behind a quota wall, %j is advised to use --force only if it can', async (args, hasForce) => {
  const world = createOperationWorld();
  world.script({ turns: [{ error: 'Individual quota reached. Resets in 3h0m0s.' }] });
  await world.run(ASK);
  const foreground = await world.run([...args, '--json']);
  const job = await world.finish((await world.submit(args)).job_id, '--json');

  for (const { stdout } of [foreground, job]) {
    expect(stdout).toContain('Wait for the reset');
    expect(stdout.includes('--force')).toBe(hasForce);
  }
  expect(world.calls()).toHaveLength(1);
});

test('a job that timed out is not advised to use a job', async () => {
  const world = createOperationWorld();
  const { json } = await world.finish(await world.startJob('HOLD', '--timeout', '1'), '--json');

  expect(json.classification).toBe('timeout');
  expect(json.advice).toContain('--timeout');
  expect(json.advice).not.toMatch(/\bjob\b|--background/);
});
