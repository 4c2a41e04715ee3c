import { expect, test } from 'vitest';
import { reviewerTurn, reviewReply } from '../support/reviewer.js';
import { createHostWorld, HOSTS } from './support/host-world.js';
import { DONE, jsonIn, lead, SHELL, skillCommand } from './support/lead.js';
import { installPlugin } from './support/plugin.js';

const SKILL = 'cross-family-review';
const isLeg = ({ user }) => user.includes('Echo these addresses: ');
const leg = ({ user }) => ({
  structured: reviewReply(user, { findings: user.includes('total / 0') ? [{}] : [] }),
});

async function createChangedWorld(code) {
  const world = await createHostWorld({ model: leg });
  world.script({ turns: [reviewerTurn(world)] });
  world.initRepo();
  world.write('app.js', code);
  return world;
}

/** The rules that OpenAI documents for a strict schema. */
function expectStrict(node) {
  if (node.anyOf) return node.anyOf.forEach(expectStrict);
  expect(node.type).toBeDefined();
  if (node.items) expectStrict(node.items);
  if (node.type !== 'object') return;
  expect(node).toMatchObject({ additionalProperties: false, required: Object.keys(node.properties) });
  Object.values(node.properties).forEach(expectStrict);
}

test('three legs block a planted fault, pass its fix, and review check agrees', async () => {
  const world = await createChangedWorld('export const mean = total / 0;\n');
  const review = async (...args) => (await world.run(['review', ...args, '--json'])).json;
  const legs = ['google', 'claude', 'codex'].map((family) => ({ family, status: 'counted' }));

  expect(await review()).toMatchObject({
    verdict: 'blocked',
    legs,
    findings: [{ families: ['claude', 'codex'] }],
  });
  expect((await review('check')).exit_code).toBe(1);
  world.write('app.js', 'export const mean = total / count;\n');
  expect(await review('--continue')).toMatchObject({ verdict: 'pass', legs, gone: [{ file: 'app.js' }] });
  expect((await review('check')).exit_code).toBe(0);

  expectStrict(world.model.requests.find(({ api }) => api === 'responses').schema);
});

test.each(HOSTS)('%s, as leader, gets a review through the skill, and cannot waive', async (host) => {
  const world = await createChangedWorld('export const mean = total / 0;\n');
  await installPlugin(world, host);
  const waive = ({ toolResults }) =>
    SHELL[host](`agy-dispatch waive ${jsonIn(toolResults[0]).findings[0].id} --reason false`);
  const leader = (request) =>
    [() => SHELL[host](skillCommand(SKILL, 'agy-dispatch review')), waive, () => DONE][
      request.toolResults.length
    ](request);

  const { results } = await lead(world, host, SKILL, (request) => (isLeg(request) ? leg : leader)(request));

  expect(jsonIn(results[0])).toMatchObject({
    verdict: 'blocked',
    legs: Array(3).fill({ status: 'counted' }),
  });
  expect(results).toHaveLength(2);
  expect((await world.run(['review', 'check'])).code).toBe(1);
});
