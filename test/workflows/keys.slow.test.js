import { randomBytes, randomInt } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { maskSection } from '../../workflows/review/keys/mask.ts';
import { turn, write } from './delegate/delegate-world.js';
import { createReviewWorld, QUOTA } from './review/review-world.js';

const LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789';
const newKey = () => ['ghp', Array.from({ length: 36 }, () => LETTERS[randomInt(62)]).join('')].join('_');
const armour = (edge) => `-----${edge} ${['PRIVATE', 'KEY'].join(' ')}-----`;
const newBody = () => Array.from({ length: 20 }, () => `M${randomBytes(48).toString('base64').slice(1)}`);
const places = ({ warnings }) =>
  warnings.filter(({ code }) => code === 'secret-added').map(({ message }) => message.split(' ')[0]);

function filesUnder(folder) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8'));
}

test('no planted key reaches a prompt, an output, a state file, a receipt or a commit message', async () => {
  const planted = newBody();
  const pem = [armour('BEGIN'), ...planted, armour('END'), ''].join('\n');
  const edited = pem.replace(planted[10], newBody()[0]);
  const plant = () => planted[planted.push(newKey()) - 1];
  const world = createReviewWorld({
    google: { findings: [{ summary: `It holds ${plant()}.`, trigger: 'A long story. '.repeat(700) }] },
  });
  const outputs = [];
  const run = async (...args) => outputs[outputs.push(await world.run(args)) - 1];
  const inJob = async (...args) => {
    const id = (await run(...args, '--background')).stdout.trim();
    await run('job', 'wait', id);
    return (await run('job', 'result', id, '--json')).json;
  };
  const [kept, moved] = [1, 2].map(() => `use("${plant()}");\n`);
  world.write('old.js', `${moved}a();\nb();\n${kept}use("${plant()}");\n`);
  world.write('signer.txt', pem);
  world.git('add', '--all');
  world.git('commit', '-m', 'More');
  world.write('old.js', `a();\nb();\n${kept}${moved}use("${plant()}");\n`);
  world.write('signer.txt', edited);
  world.write('signs.py', `KEY = """${pem}"""\nvisible()\n`);
  world.write('.env', `\nGH=${plant()}\n`);
  world.write(`${plant()}.txt`, 'text\n');
  const notes = [
    '--facts',
    world.write('../facts', plant()),
    '--decided',
    world.write('../decided', plant()),
  ];

  const added = ['.env:2', 'old.js:5', 'signer.txt:12', expect.stringMatching(/^signs\.py:[12]$/)];
  expect(places((await run('review', '--dry-run', '--json')).json)).toEqual(added);
  const review = await inJob('review', ...notes);
  expect([review.verdict, places(review)]).toEqual(['blocked', added]);
  expect(world.calls()[0].prompt).toContain('+visible()');
  await run('waive', review.findings[0].id, '--reason', `${plant()} is revoked`);
  await run('review', '--continue', '--format', 'markdown');
  await run('review', '--diff', world.write('../given.diff', world.git('diff')));
  await run('review', '--plan', world.write('../plan.md', `Use ${plant()}.\n`));
  await run('review', '--base', plant());

  world.script({
    turns: [turn([write('new.txt')], { 'new.txt': 'created' }, { summary: `I saw ${plant()}` })],
  });
  const verify = `echo ${plant()}; head -c 3980 /dev/zero | tr '\\0' .; false`;
  const { outcome, branch } = await inJob(
    'delegate',
    '--no-confine',
    '--prompt',
    'Add a file',
    '--verify',
    verify,
  );
  expect(outcome).toBe('partially_verified');

  const everything = [
    ...world.calls().map(({ prompt }) => prompt),
    ...outputs.flatMap(({ stdout, stderr }) => [stdout, stderr]),
    ...filesUnder(world.state),
    ...filesUnder(join(world.project, '.git/agy-dispatch')),
    world.git('log', '--format=%B', branch),
  ];
  const leaks = planted.flatMap((key) => everything.filter((text) => text.includes(key.slice(-12))));
  expect(leaks.map((text) => text.slice(0, 300))).toEqual([]);
}, 60_000);

test('an added key blocks until it is waived', async () => {
  const world = createReviewWorld();
  world.write('key.js', `\nuse("${newKey()}");\n`);
  const verdictOf = async (...args) => (await world.review(...args)).verdict;

  const first = await world.review();
  expect(first).toMatchObject({
    verdict: 'blocked',
    findings: [{ file: 'key.js', line: 2 }],
  });
  expect((await world.review()).findings).toEqual(first.findings);
  expect(await verdictOf('check')).toBe('blocked');

  await world.run(['waive', first.findings[0].id, '--reason', 'It is a sample.']);
  expect([await verdictOf('check'), await verdictOf()]).toEqual(['pass', 'pass']);

  world.write('key.js', `\nuse("${newKey()}");\n`);
  world.scriptLegs({ google: QUOTA });
  const other = await world.review();
  expect([other.verdict, await verdictOf('check')]).toEqual(['blocked', 'blocked']);
  expect(other.findings[0].id).not.toBe(first.findings[0].id);
}, 60_000);

test('code between the heading and the end of a key stays in view, and a cut heading shows no half of a key', () => {
  const lines = [armour('BEGIN'), newBody()[0], 'steal(data);', armour('END')];
  const cut = `const client = connect(${'option, '.repeat(4)}"${newKey()}`.slice(0, 80);
  const text = `@@ -9,0 +9,4 @@ ${cut}\n${lines.map((line) => `+${line}\n`).join('')}`;

  const masked = maskSection({ path: 'a.js', text }).section.text;

  expect(masked).toContain('\n+steal(data);\n');
  expect(masked).not.toContain(lines[1]);
  expect(masked).not.toContain(cut.slice(-12));
  expect(masked.split('\n')).toHaveLength(text.split('\n').length);
});

test('a password is masked where it stands without its name', async () => {
  const world = createReviewWorld();
  const [old, added] = [newKey(), newKey()].map((key) => `${key.slice(4, 24)}7x9Q`);
  const file = (last) => `const apiSecret =\n  "${old}";\n\n\n${last}\n`;
  world.git('add', world.write('old.js', file('before();')));
  world.git('commit', '--message=Old');
  world.write('old.js', file('after();'));
  world.write('a.py', `DB_PASSWORD = "${added}"\n`);
  world.write('b.py', `connect("db", "app", "${added}")\n`);

  await world.review();

  expect(world.calls()[0].prompt).toContain('connect("db", "app", "[scrubbed]")');
  for (const password of [old, added]) expect(world.calls()[0].prompt).not.toContain(password);
});
