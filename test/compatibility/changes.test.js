import { join } from 'node:path';
import { test } from 'vitest';
import { envelope } from '../support/envelope.js';
import { reviewerTurn } from '../support/reviewer.js';
import { createWorld } from '../support/world.js';
import { runKept } from './release.js';

const EDIT = { 'a.txt': 'modified' };

function createRepoWorld() {
  const world = createWorld();
  world.initRepo({ 'a.txt': 'broken\n' });
  return world;
}

test('review, review check and waive', async () => {
  const world = createRepoWorld();
  world.write('app.js', 'export const mean = (list) => sum(list) / list.length;\n');
  world.write(
    join(world.home, '.config/agy-dispatch/config.yaml'),
    'review: { legs: [agy, "agy:claude-stand-in"] }',
  );
  function review(name, turn) {
    world.script({ turns: [turn, turn] });
    return runKept(world, `review ${name}`, ['review']);
  }
  const check = (name) => runKept(world, `review check ${name}`, ['review', 'check']);

  await runKept(world, 'review --dry-run', ['review', '--dry-run']);
  await check('with no review');
  await review('inconclusive', { error: 'the lantern pool ran dry' });
  await check('inconclusive');
  await review('pass', reviewerTurn(world));
  await check('pass');
  world.write('app.js', 'export const mean = (items) => sum(items) / items.length;\n');
  const { findings } = await review('blocked', reviewerTurn(world, { findings: [{}] }));
  await check('blocked');
  await runKept(world, 'waive', ['waive', findings[0].id, '--reason', 'The list is never empty.']);
});

test('delegate, with its list and discard', async () => {
  const world = createRepoWorld();
  function delegate(name, report, ...flags) {
    world.script({ turns: [{ steps: [{ write: 'a.txt', content: 'fixed\n' }], structured: report }] });
    return runKept(world, `delegate ${name}`, ['delegate', '--no-confine', ...flags], { input: 'Fix a.txt' });
  }
  const { delegation_id } = await delegate('verified', envelope(EDIT), '--verify', 'grep -q fixed a.txt');
  await runKept(world, 'delegate list', ['delegate', 'list']);
  await runKept(world, 'delegate discard', ['delegate', 'discard', delegation_id]);
  await delegate('with no verifier', envelope(EDIT));
  await delegate('with a failed verifier', envelope(EDIT), '--verify', 'false', '--rounds', '1');
  await delegate('out of scope', envelope(EDIT), '--only', 'b.txt', '--rounds', '1');
  await delegate('blocked', envelope(EDIT, { status: 'blocked', requires_human: true }));
});

test('gate', async () => {
  const world = createRepoWorld();
  const base = world.git('rev-parse', 'HEAD').trim();
  function gate(name, report, flags = ['--verify', 'true']) {
    const file = world.write('../envelope.json', JSON.stringify(report));
    return runKept(world, `gate ${name}`, [
      'gate',
      '--no-confine',
      '--envelope',
      file,
      '--base',
      base,
      ...flags,
    ]);
  }
  await gate('no-edits', envelope(), ['--verify', 'true', '--expect-edits']);
  world.write('a.txt', 'fixed\n');
  await gate('passed', envelope(EDIT));
  await gate('scope', envelope());
  await gate('commands', envelope(EDIT, { commands_run: ['make'] }));
  await gate('envelope', {});
  await gate('verify', envelope(EDIT), ['--verify', 'false']);
  await gate('incomplete', envelope(EDIT, { requires_human: true }));
});
