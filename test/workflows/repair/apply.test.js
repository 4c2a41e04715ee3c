import { existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { createWorld } from '../../support/world.js';
import { ESCALATION, FAILURE, learningWorld, propose, WORDS } from './learning.js';

test('a rule is learned with no vendor call, routes the next call, and can be undone', async () => {
  const world = learningWorld(createWorld());
  const [first, second] = [await world.fail(), await world.fail()];
  const probes = world.probes().length;
  const fenced = `Here it is.\r\n\`\`\`json\r\n${JSON.stringify(propose())}\r\n\`\`\`\r\n`;
  const applied = await world.apply(first, fenced, '--json');
  const { rule_id } = applied.json;
  const routed = { rule_id, classification: 'cli-subscription-cap', next_action: 'ask-user' };
  expect(applied.json).toMatchObject({ ...routed, outcome: 'applied', run_log: null });
  const known = await world.apply(second, propose(), '--json');
  expect(known.json).toMatchObject({ ...routed, outcome: 'already-known', run_log: second });
  expect([applied.code, known.code, existsSync(first), existsSync(second)]).toEqual([0, 0, false, true]);
  expect([world.calls().length, world.probes().length]).toEqual([2, probes]);

  const next = await world.call();
  expect(next.json).toMatchObject({ ...routed, exit_code: 65 });
  expect(JSON.stringify([applied, known, next])).not.toContain(WORDS);
  expect(await world.rules()).toMatchObject([{ rule_id, hits: 1, reason: WORDS }]);
  expect((await world.run(['rules', 'list'])).stdout).toMatch(
    new RegExp(`${rule_id}.*${WORDS}.*team allotment`, 's'),
  );
  expect((await world.run(['stats', '--json'])).json).toMatchObject({
    calls: 3,
    by_token: { unknown: 2, 'cli-subscription-cap': 1 },
    analyzer_share: 2 / 3,
    rules_learned: 1,
    rule_hits: 1,
  });
  expect((await world.run(['stats', '--json', '--since', '2999-01-01'])).json).toMatchObject({
    calls: 0,
    analyzer_share: null,
    rules_learned: 0,
  });

  expect((await world.run(['rules', 'undo', rule_id])).code).toBe(0);
  expect((await world.run(['rules', 'undo', rule_id])).code).toBe(3);
  expect((await world.call()).json).toMatchObject({ classification: 'unknown', rule_id: null });
});

test.for([
  ['a vague rule', propose('error'), [], 'refused', 3],
  ['a rule that is not in the evidence', propose(`${WORDS} are planted`), [], 'refused', 3],
  ['a reply that is not JSON', WORDS, [], 'refused', 3],
  ['a dry run of a rule', propose(), ['--dry-run'], 'applied', 0],
  ['a dry run of an escalation', ESCALATION, ['--dry-run'], 'escalated', 1],
])('%s writes nothing and keeps the run-log', async ([, reply, flags, outcome, code]) => {
  const world = learningWorld();
  const runLog = await world.fail();
  const result = await world.apply(runLog, reply, '--json', ...flags);
  expect(result.json).toMatchObject({ outcome, rule_id: null, dry_run: flags.length > 0 });
  expect([result.code, world.stored(), existsSync(runLog)]).toEqual([code, null, true]);
  expect(result.stdout + result.stderr).not.toContain(WORDS);
});

test("an escalated failure goes to the user until the vendor's version changes", async () => {
  const world = learningWorld();
  const runLog = await world.fail();
  const escalated = await world.apply(runLog, ESCALATION);
  expect([escalated.code, existsSync(runLog)]).toEqual([1, true]);
  const again = await world.call({ error: FAILURE.error.replace('90', '7') });
  expect(again.json).toMatchObject({ classification: 'unknown', next_action: 'ask-user' });
  const repaired = await world.run(['repair', again.json.run_log, '--analyzer', 'agy', '--json']);
  expect([repaired.json.outcome, world.calls().length]).toEqual(['escalated', 2]);
  expect(JSON.stringify([escalated, again, repaired])).not.toContain(WORDS);

  // An update changes the binary, which is what ends the cached version.
  writeFileSync(join(world.bin, 'agy'), '\n', { flag: 'a' });
  expect((await world.call(FAILURE, { version: '1.5.19' })).json.next_action).toBe('repair');
});

test('a run-log outside the state folder is refused and kept, also behind a link', async () => {
  const world = learningWorld();
  const runLog = await world.fail();
  const [copy, link] = [world.write('copy.json', readFileSync(runLog)), join(dirname(runLog), 'link.json')];
  symlinkSync(copy, link);
  for (const path of [copy, link]) {
    const { code, stderr } = await world.apply(path, propose());
    expect([code, stderr]).toEqual([3, expect.stringContaining('run-logs')]);
  }
  expect([existsSync(copy), world.stored()]).toEqual([true, null]);
});

test.for([
  ['damaged', (text) => text.slice(0, 80)],
  ['newer', (text) => text.replace('"format": 2', '"format": 3')],
  ['hand-edited', (text) => text.replace('"cli-subscription-cap"', '"ok"')],
])('a %s rules.json is named and left alone, and calls go on', async ([, spoil]) => {
  const world = learningWorld();
  await world.apply(await world.fail(), propose());
  const spoiled = spoil(world.stored());
  writeFileSync(world.rulesFile, spoiled);
  const call = await world.call();
  expect([call.json.classification, call.stderr]).toEqual([
    'unknown',
    expect.stringContaining(world.rulesFile),
  ]);
  const runLog = call.json.run_log;
  for (const args of [
    ['apply', runLog],
    ['repair', runLog],
    ['rules', 'list'],
    ['rules', 'undo', 'x'],
  ]) {
    const { code, stderr } = await world.run(args, { input: JSON.stringify(propose()) });
    expect([code, stderr]).toEqual([3, expect.stringContaining(world.rulesFile)]);
  }
  expect([world.stored(), existsSync(runLog), world.calls().length]).toEqual([spoiled, true, 2]);
  expect((await world.call({ error: 'Individual quota reached.' })).json.classification).toBe(
    'cli-subscription-cap',
  );
});

test('import takes the specific entries once, and names the rest', async () => {
  const world = learningWorld();
  const patterns = { CLI_SUB_CAP_PATTERNS: ['allotment drained'], OAUTH_ENV_PATTERNS: ['error'] };
  const file = world.write(
    'peer.json',
    JSON.stringify({ antigravity: { patterns, vendor_exit_map: { 1: 'oauth-env' } } }),
  );
  const run = (path) => world.run(['rules', 'import', path, '--json']);
  const { imported, skipped } = (await run(file)).json;
  expect(skipped.map(({ entry }) => entry)).toEqual([
    'antigravity OAUTH_ENV_PATTERNS "error"',
    'antigravity exit 1',
  ]);
  expect([(await world.call()).json.rule_id]).toEqual(imported.map(({ rule_id }) => rule_id));
  expect((await run(file)).json.imported).toEqual([]);
  expect((await run(world.write('list.json', '[]'))).code).toBe(3);
});

test('an escalation is listed only while no rule explains it', async () => {
  const world = learningWorld();
  const isListed = async () => (await world.run(['rules', 'list'])).stdout.includes('no rule was found');
  const runLog = await world.fail();
  await world.apply(runLog, ESCALATION);
  expect(await isListed()).toBe(true);
  const { rule_id } = (await world.apply(runLog, propose(), '--json')).json;
  expect(await isListed()).toBe(false);
  await world.run(['rules', 'undo', rule_id]);
  expect(await isListed()).toBe(true);
});
