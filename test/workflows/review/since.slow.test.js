import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { inflateSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { APP, createReviewWorld, QUOTA, TWO_LEGS } from './review-world.js';

const KEY = `ghp_${'aB3dE6gH9'.repeat(4)}`;
const storeOf = (world) => join(world.project, '.git/agy-dispatch/reviewed');
const lastPrompt = (world) => world.calls().at(-1).prompt;

test('a fix that deletes new code is shown as a deletion, through the real CLI', async () => {
  const world = createReviewWorld({ google: { findings: [{ file: 'risky.js' }] } });
  world.write('risky.js', 'divideByZero();\n');
  const [{ id }] = (await world.run(['review', '--json'])).json.findings;
  rmSync(join(world.project, 'risky.js'));
  world.write('app.js', APP.replace(/.*value20 .*\n/, ''));
  world.scriptLegs({});

  const { json } = await world.run(['review', '--continue', '--json']);

  expect(json).toMatchObject({ verdict: 'pass', gone: [{ id }] });
  expect(lastPrompt(world)).toMatch(/\| -export const value20 .*\| -divideByZero/s);
  expect(lastPrompt(world)).not.toMatch(/You saw|value2 /);
});

test('an edit to one byte of a Latin-1 file is sent', async () => {
  const world = createReviewWorld();
  world.write('menu.txt', Buffer.from('caf\xe9\n', 'latin1'));
  await world.review();
  world.write('menu.txt', Buffer.from('caf\xe8\n', 'latin1'));

  await world.review('--continue');

  expect(lastPrompt(world)).toContain('| 1 +caf\\xE8');
});

test('a file whose reviewed version is gone comes whole, and the prompt says so', async () => {
  const world = createReviewWorld();
  await world.review();
  rmSync(storeOf(world), { recursive: true });
  world.write('app.js', `${APP}more();\n`);

  expect((await world.review('--continue')).verdict).toBe('pass');
  expect(lastPrompt(world)).toMatch(/app.js is compared with the base.*\+export const value0 .*\+more/s);
});

test('no secret and no excluded file is sent in a further round, or kept for one', async () => {
  const world = createReviewWorld();
  world.write('keyed.js', `use('${KEY}');\n`);
  world.write('id_rsa', 'first-classified\n');
  world.write('notes.js', 'before();\n');
  await world.review();
  const kept = readdirSync(storeOf(world)).map((id) => inflateSync(readFileSync(join(storeOf(world), id))));
  world.write('keyed.js', 'use(process.env.TOKEN);\n');
  world.write('id_rsa', 'second-classified\n');
  world.write('notes.js', 'privately();\n');
  world.write('app.js', `${APP}send('${KEY}');\n`);

  await world.review('--continue', '--exclude', 'notes.js');

  expect(kept.join()).toContain('value0');
  expect(lastPrompt(world)).toMatch(/\+send\(.*\+use\(process/s);
  expect(lastPrompt(world) + kept.join()).not.toMatch(/aB3dE6|classified|privately/);
});

test('a file that the last round left out comes whole', async () => {
  const world = createReviewWorld();
  world.write('other.js', 'unread();\n');
  await world.review('--exclude', 'other.js');

  await world.review('--continue');

  expect(lastPrompt(world)).toContain('+unread();');
  expect(lastPrompt(world)).not.toContain('value0');
});

test('a finding stays open until it is declared fixed, and an unknown id changes nothing', async () => {
  const world = createReviewWorld({ google: { findings: [{}] } });
  const [{ id }] = (await world.review()).findings;
  world.write('app.js', `${APP}// A fix.\n`);
  world.scriptLegs({ google: { fixed: ['f-00000000'] } });

  expect(await world.review('--continue')).toMatchObject({
    verdict: 'blocked',
    findings: [{ id, round_status: 'still-there', carried: true }],
    gone: [],
  });
  expect((await world.review('check')).verdict).toBe('blocked');

  world.write('app.js', `${APP}// A better fix.\n`);
  world.scriptLegs({});
  expect(await world.review('--continue')).toMatchObject({ verdict: 'pass', gone: [{ id }] });
  expect((await world.review('check')).verdict).toBe('pass');
});

test('a finding keeps its id in other words and another file, even if its reviewer also calls it fixed', async () => {
  const world = createReviewWorld({ google: { findings: [{}] } });
  const [{ id }] = (await world.review()).findings;
  world.write('app.js', 'moved();\n');
  world.write('moved.js', APP);
  world.scriptLegs({
    google: { findings: [{ id, file: 'moved.js', summary: 'NaN results.' }], fixed: [id] },
  });

  expect((await world.review('--continue')).findings).toMatchObject([{ id, file: 'moved.js' }]);
});

test("another family cannot close a finding while its own family's leg fails", async () => {
  const world = createReviewWorld({ google: { findings: [{}] } });
  await world.review(...TWO_LEGS);
  world.write('app.js', `${APP}// A fix.\n`);
  world.scriptLegs({ google: QUOTA });

  expect((await world.review(...TWO_LEGS, '--continue', '--min-legs', '1')).verdict).toBe('blocked');
});

test('a second edit in a submodule is sent as an edit, and the values of a settings file are not sent', async () => {
  const world = createReviewWorld();
  const inner = (...args) => world.git('-C', 'lib/inner', ...args);
  world.write('lib/inner/code.js', 'zeroth();\n');
  inner('init');
  inner('add', '.');
  inner('-c', 'user.name=A', '-c', 'user.email=a@example.com', 'commit', '-m', 'Start');
  world.write('.gitmodules', '[submodule "inner"]\n\tpath = lib/inner\n\turl = ./inner\n');
  world.git('add', '.gitmodules', 'lib/inner');
  world.git('commit', '-m', 'Add a submodule');
  world.write('lib/inner/code.js', 'first();\n');
  world.write('.envrc', 'export NAME=first-classified\n');
  await world.review();
  world.write('lib/inner/code.js', 'second();\n');
  world.write('.envrc', 'export NAME=second-classified\n');

  await world.review('--continue');

  expect(lastPrompt(world)).toMatch(/further round.*\+second\(\)/s);
  expect(lastPrompt(world)).not.toMatch(/deleted file|classified/);
});

test('a file is not kept if it holds a secret far from the edit', async () => {
  const world = createReviewWorld();
  const keyed = `use('${KEY}');\n${APP.repeat(40)}`;
  world.write('keyed.js', keyed);
  world.git('add', 'keyed.js');
  world.git('commit', '-m', 'Start');
  world.write('keyed.js', `${keyed}more();\n`);

  await world.review();

  const kept = readdirSync(storeOf(world)).map((id) => inflateSync(readFileSync(join(storeOf(world), id))));
  expect(kept.map(String)).toEqual([expect.not.stringContaining(KEY)]);
});
