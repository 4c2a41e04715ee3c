import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { reviewerTurn, reviewReply } from '../support/reviewer.js';
import { createHostWorld, HOSTS } from './support/host-world.js';
import { DONE, jsonIn, lead, SHELL, skillCommand } from './support/lead.js';
import { inTurn } from './support/model-server.js';
import { installPlugin } from './support/plugin.js';

const SKILL = 'cross-family-review';
const REVIEW = skillCommand(SKILL, 'agy-dispatch review');
const FAULTY = 'export const mean = total / 0;\n';
const FIXED = 'export const mean = total / count;\n';
const COUNTED = ['google', 'claude', 'codex'].map((family) => ({ family, status: 'counted', calls: 1 }));
const WAIVE_REFUSAL = { claude: /requires approval/, codex: /approval request failed/ };

/** The hosts' reviewer, which finds the fault only if the packet brought it. */
const leg = ({ user }) => ({
  structured: reviewReply(user, { findings: user.includes(`+${FAULTY}`) ? [{}] : [] }),
});

/** One server plays both the legs and the leader, who takes these steps. */
const leading =
  (...steps) =>
  (request) =>
    (request.schema ? leg : inTurn(...steps, DONE))(request);

async function createFaultyWorld() {
  const world = await createHostWorld({ model: leg });
  world.script({ turns: [reviewerTurn(world)] });
  world.initRepo();
  world.write('app.js', FAULTY);
  return world;
}

const check = async (world) => (await world.run(['review', 'check'])).code;

/** Where a schema breaks the rules that OpenAI documents for a strict one. */
function strictFaults(node, path = '$') {
  if (node.anyOf) return node.anyOf.flatMap((option) => strictFaults(option, path));
  if (!node.type) return [`${path} has no type`];
  const types = [node.type].flat();
  if (types.includes('array')) return strictFaults(node.items ?? {}, `${path}[]`);
  if (!types.includes('object')) return [];
  return [
    ...(node.additionalProperties === false ? [] : [`${path} is open`]),
    ...Object.entries(node.properties ?? {}).flatMap(([name, property]) => [
      ...(node.required?.includes(name) ? [] : [`${path}.${name} is optional`]),
      ...strictFaults(property, `${path}.${name}`),
    ]),
  ];
}

test('three legs block a planted fault and pass its fix, and review check agrees each time', async () => {
  const world = await createFaultyWorld();

  const blocked = await world.run(['review', '--json']);

  expect(blocked.json).toMatchObject({
    verdict: 'blocked',
    legs: COUNTED,
    findings: [{ file: 'app.js', line: 1, blocking: true, place_exists: true, families: HOSTS }],
  });
  expect([blocked.code, await check(world)]).toEqual([1, 1]);

  world.write('app.js', FIXED);
  expect(await check(world)).not.toBe(0);
  const passed = await world.run(['review', '--continue', '--json']);

  expect(passed.json).toMatchObject({
    verdict: 'pass',
    single_family: false,
    legs: COUNTED,
    findings: [],
    gone: [{ id: blocked.json.findings[0].id }],
  });
  expect([passed.code, await check(world)]).toEqual([0, 0]);
  const apis = world.model.requests.map(({ api }) => api);
  expect(apis.toSorted()).toEqual(['messages', 'messages', 'responses', 'responses']);
  expect(world.calls()).toHaveLength(2);
});

test("the schema that Codex's server receives obeys its strict rules", async () => {
  const world = await createFaultyWorld();

  await world.run(['review', '--legs', 'codex']);

  const { strict, schema } = world.model.requests[0].body.text.format;
  expect(strict).toBe(true);
  expect(schema).toMatchObject({ type: 'object', required: ['verdict', 'echo'] });
  expect(strictFaults(schema)).toEqual([]);

  // The control: each rule is seen to fail, at the deepest level.
  const loose = structuredClone(schema);
  const finding = loose.properties.verdict.properties.findings.items;
  finding.additionalProperties = true;
  finding.required = finding.required.filter((name) => name !== 'line');
  finding.properties.trigger = {};
  expect(strictFaults(loose)).toEqual([
    '$.verdict.findings[] is open',
    '$.verdict.findings[].line is optional',
    '$.verdict.findings[].trigger has no type',
  ]);
});

describe.each(HOSTS)('%s as the leader', (host) => {
  const shell = SHELL[host];

  test("gets a three-leg review in one shell call, in the skill's own words", async () => {
    const world = await createFaultyWorld();
    await installPlugin(world, host);

    const { requests, results } = await lead(world, host, SKILL, leading(shell(REVIEW)));

    expect(requests[0].user).toContain(REVIEW);
    expect(results.map(jsonIn)).toMatchObject([
      { verdict: 'blocked', legs: COUNTED, findings: [{ families: HOSTS }] },
    ]);
  });

  test('cannot waive under the same grant, though the user can', async () => {
    const world = await createFaultyWorld();
    await installPlugin(world, host);
    const { findings, receipt_file } = (await world.run(['review', '--json'])).json;
    const waive = ['waive', findings[0].id, '--reason', 'Unreachable'];
    const steps = [`agy-dispatch ${waive.join(' ')}`, REVIEW].map(shell);

    // The review that follows shows that the grant was in force.
    const { results } = await lead(world, host, SKILL, leading(...steps));

    expect(results[0]).toMatch(WAIVE_REFUSAL[host]);
    expect(jsonIn(results[1])).toMatchObject({ verdict: 'blocked', findings: [{ waived: null }] });
    expect(readFileSync(receipt_file, 'utf8')).not.toContain('Unreachable');
    expect(await check(world)).toBe(1);

    expect((await world.run(waive)).code).toBe(0);
    expect(readFileSync(receipt_file, 'utf8')).toContain('Unreachable');
    expect(await check(world)).toBe(0);
  });
});

test('Claude Code does not run a review without the skill', async () => {
  const world = await createFaultyWorld();
  await installPlugin(world, 'claude');

  const { results } = await lead(world, 'claude', null, leading(SHELL.claude(REVIEW)));

  expect(results).toEqual([expect.stringContaining('requires approval')]);
  expect(world.calls()).toEqual([]);
});
