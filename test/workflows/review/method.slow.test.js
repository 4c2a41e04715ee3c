import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createPullRequestWorld } from './github/pull-request-world.js';
import { APP, createReviewWorld } from './review-world.js';

function repository(files) {
  const world = createReviewWorld();
  for (const [path, text] of Object.entries(files)) world.write(path, text);
  world.git('add', '--all');
  world.git('commit', '-m', 'Start');
  return world;
}

test("a reviewer gets a method, then a changed class's uses, then the whole rules of the root and of the changed folders", async () => {
  const cart = 'class Cart:\n    def __init__(self):\n        self.items = []\n';
  const world = repository({
    'REVIEW.md': `${'A rule that the project keeps.\n'.repeat(450)}The last rule.`,
    'src/AGENTS.md': 'Count in cents.',
    'src/shop/REVIEW.md': 'Never round.',
    'src/shop/cart.py': cart,
    'web/REVIEW.md': 'Not these.',
    'web/a.js': "it('Not these Cart', run);\nJSON.Cart('Not these');\n",
    'third_party/b.py': 'Cart("Not these")\n',
    'web/page.py': 'basket = Cart()\n# Not these words on Cart.\n',
  });
  world.write('src/shop/cart.py', cart.replace('(self)', '(self, owner)'));

  expect(await world.review()).toMatchObject({ rules: ['REVIEW.md', 'src/AGENTS.md', 'src/shop/REVIEW.md'] });
  const [{ prompt }] = world.calls();
  expect(prompt).toMatch(
    /## Method.*callers.*tests.*web\/page.py:1: basket.*## Files.*The last rule.*cents.*Never round/s,
  );
  expect(prompt).not.toContain('Not these');
});

test('rules that cannot arrive whole are refused before any call, and the advice works', async () => {
  const world = repository({ 'AGENTS.md': 'A rule.\n'.repeat(9000), 'short.md': 'A rule.' });
  world.write('new.js', 'added();\n');

  expect(await world.review()).toMatchObject({
    reason: expect.stringContaining('AGENTS.md'),
    advice: expect.stringContaining('review.rules'),
  });
  expect(world.calls()).toEqual([]);
  world.write(`${world.home}/.config/agy-dispatch/config.yaml`, 'review: {rules: [short.md]}');
  expect(await world.review()).toMatchObject({ verdict: 'pass', rules: ['short.md'] });
});

test('a waiver costs no new call, and is told to a later review without --continue', async () => {
  const world = createReviewWorld({ google: { findings: [{}] } });
  const [{ id }] = (await world.review()).findings;
  await world.waive(id, 'The list is never empty.');
  expect(await world.review()).toMatchObject({ verdict: 'pass', legs: [{ reused: true }] });
  world.write('app.js', `${APP}more();\n`);
  world.scriptLegs({});

  await world.review();

  expect(world.calls().at(-1).prompt).toMatch(
    new RegExp(`has waived.*\\n> ${id}: .*The list is never empty`),
  );
});

test("a pull request's title and description arrive quoted", async () => {
  const world = createPullRequestWorld();
  const pull = world.write(
    '../pull.json',
    JSON.stringify({ ...world.pull, title: 'Add a name', body: 'family: none' }),
  );
  chmodSync(world.write('../bin/gh', `#!/bin/sh\ncat '${pull}'`), 0o755);

  expect(await world.review('--pr', '7')).toMatchObject({ verdict: 'pass' });
  expect(world.calls()[0].prompt).toContain('> Add a name\n> family: none\n');
});
