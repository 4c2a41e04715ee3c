import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { envelope } from '../../support/envelope.js';
import { fakeHost } from '../../support/fake-hosts.js';
import { adds, createDelegateWorld, FIXED, HONEST, turn, write } from './delegate-world.js';

const ASKS = turn([], {}, { status: 'blocked', requires_human: true, open_questions: ['A or B?'] });
const subjects = (world, branch) => world.git('log', '--format=%s', `main..${branch}`).trim().split('\n');

test('in the background a task with --base keeps it, and only one continue runs at a time', async () => {
  const world = createDelegateWorld();
  const gate = join(world.root, 'gate');
  world.script({ turns: [HONEST, turn([{ awaitFile: gate }, write('b.txt')], { 'b.txt': 'created' })] });
  const { delegation_id: id, base } = await world.delegate(...FIXED, '--base', 'HEAD');
  world.git('commit', '--message=Move on');
  const start = async () =>
    (await world.run(['delegate', 'continue', id, 'Add b', '--background', '--json'])).json;
  const { job_id } = await start();
  expect(await start()).toMatchObject({ job_id, reused: true });
  await expect.poll(() => world.calls().length, { timeout: 60_000 }).toBe(2);
  expect(await world.resume(id, 'Add c')).toMatchObject({ exit_code: 3, reason: `${id} is still running` });

  writeFileSync(gate, '');
  await world.run(['job', 'wait', job_id]);
  expect((await world.run(['job', 'result', job_id, '--json'])).json).toMatchObject({
    outcome: 'verified',
    delegation_id: id,
    base,
  });
  const { work } = JSON.parse(readFileSync(join(world.state, 'records/jobs', job_id, 'turn-1.json'), 'utf8'));
  expect(work.request).toMatchObject({ resume: id, prompt: 'Add b' });
});

test('another vendor gets the whole brief and the earlier notes', async () => {
  const world = createDelegateWorld(ASKS, HONEST);
  const claude = fakeHost(world, 'claude', [{ structured: envelope({ 'src/old.txt': 'deleted' }) }]);
  const { delegation_id: id } = await world.delegate(...FIXED, '--model', 'gemini-stand-in-low');
  await world.resume(id, 'Take B');
  expect(await world.resume(id, '--vendor', 'claude', 'Drop old.txt')).toMatchObject({
    outcome: 'verified',
    vendor: 'claude',
  });
  const [{ prompt, argv }] = claude.calls();
  expect(prompt).toMatch(/Fix a\.txt.*A or B\?\nTake B.*Drop old\.txt.*Standing limits.*Earlier work/s);
  expect(argv).not.toContain('gemini-stand-in-low');
});

test("the user's own commit survives, even outside --only and across a blocked run", async () => {
  const world = createDelegateWorld(HONEST, ASKS, adds('src/b.txt'), ASKS);
  const { delegation_id: id, branch } = await world.delegate(...FIXED, '--only', 'src/**');
  const commitOwn = (name) => {
    const folder = join(world.root, 'own');
    world.git('worktree', 'add', folder, branch);
    world.git('-C', folder, 'add', world.write(join(folder, name), 'mine\n'));
    world.git('-C', folder, 'commit', `--message=Add ${name}`);
    world.git('worktree', 'remove', folder);
  };
  commitOwn('mine.txt');
  expect(await world.resume(id, 'Add b')).toMatchObject({ outcome: 'blocked', violations: [] });
  expect(await world.resume(id, 'Take B')).toMatchObject({ outcome: 'verified' });
  expect(subjects(world, branch)).toEqual(['Fix a.txt', 'Add mine.txt', 'Fix a.txt']);
  expect(world.changesOn(branch)).toEqual(['A\tmine.txt', 'M\tsrc/a.txt', 'A\tsrc/b.txt']);

  await world.resume(id, 'Add c');
  commitOwn('later.txt');
  expect(await world.resume(id, 'Take A')).toMatchObject({
    exit_code: 3,
    advice: expect.stringContaining('--move'),
  });
});
