import { expect, test } from 'vitest';
import { fakeHost } from '../../support/fake-hosts.js';
import { reviewerTurn } from '../../support/reviewer.js';
import { createReviewWorld } from './review-world.js';

test("every installed vendor is a leg, and the schema that Codex gets obeys its server's strict rules", async () => {
  const world = createReviewWorld();
  const [, codex] = ['claude', 'codex'].map((host) => fakeHost(world, host, [reviewerTurn(world)]));
  function expectStrict(node) {
    if (node.anyOf) return node.anyOf.forEach(expectStrict);
    expect(node.type).toBeDefined();
    if (node.type === 'array') expectStrict(node.items);
    if (node.type !== 'object') return;
    expect(node.additionalProperties).toBe(false);
    expect(node.required.toSorted()).toEqual(Object.keys(node.properties).sort());
    Object.values(node.properties).forEach(expectStrict);
  }

  expect((await world.review()).reason).toContain('passed by 3 families');
  const [{ schema }] = codex.calls();
  expect(schema.type).toBe('object');
  expectStrict(schema);
});
