import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createReviewWorld, TWO_LEGS } from './review-world.js';

test('a place that is no file of the repository is marked, and still blocks', async () => {
  const files = ['', '.', 'src', '../script.json', 'a\0b', 'a\nb', '--help', 'x'.repeat(140_000)];
  const world = createReviewWorld({ google: { findings: files.map((file) => ({ file })) } });
  world.write('src/more.js', 'more();\n');

  const { verdict, findings } = await world.review();

  expect(verdict).toBe('blocked');
  expect(findings.map(({ place_exists }) => place_exists)).toEqual(files.map(() => false));
});

test("a diff's prefix names the same place, and a file outside the change exists", async () => {
  const google = { findings: [{ file: 'b/app.js', line: 30 }, { file: 'README.md' }] };
  const world = createReviewWorld({ google, claude: { findings: [{ line: 29 }] } });

  expect((await world.review(...TWO_LEGS)).findings).toMatchObject([
    { file: 'app.js', place_exists: true, reports: [{ line: 30 }, { line: 29 }] },
    { file: 'README.md', place_exists: true },
  ]);
});

test("a reviewer's text stays text, in markdown and in the plain report", async () => {
  const summary = 'See https://example.invalid ``@all`` <img>\u001b[2J\n# Pass';
  const world = createReviewWorld({ google: { findings: [{ file: '@all\npass', summary, trigger: '' }] } });

  const markdown = (await world.run(['review', '--format', 'markdown'])).stdout.split('\n');
  const plain = (await world.run(['review'])).stdout;

  expect(markdown).toContain('- **agy:** ``` See https://example.invalid ``@all`` <img> # Pass ```');
  expect(markdown).toContain('### must-fix: `@all pass:1`');
  expect(plain).toMatch(/^blocked\n/);
  expect(plain).not.toContain('\u001b');
  expect(plain).not.toMatch(/^(# )?pass/im);
});

test.each([7, null])('two findings of one leg at line %s each need their own waiver', async (line) => {
  const [race, leak] = ['Two callers.', 'A long run.'].map((trigger) => ({ line, trigger }));
  const world = createReviewWorld({ google: { findings: [race, leak] }, claude: { findings: [race] } });
  const { findings } = await world.review(...TWO_LEGS);
  const waive = ({ id }) => world.run(['waive', id, '--reason', 'It cannot', '--json']);

  expect(findings.map(({ families }) => families)).toEqual([['google', 'claude'], ['google']]);
  const first = await waive(findings[0]);
  expect([first.code, first.json.exit_code, first.json.verdict]).toEqual([0, 0, 'blocked']);
  expect((await world.waive(findings[1].id)).verdict).toBe('pass');
});

test('a file is read from Git once, however many findings name it', async () => {
  const findings = Array.from({ length: 30 }, (_, at) => ({ line: at + 1, summary: `Defect ${at}.` }));
  const world = createReviewWorld({ google: { findings } });
  const log = join(world.root, 'git.log');
  const spy = `#!/bin/sh\necho "$*" >> '${log}'\nPATH=/usr/bin:/bin exec git "$@"\n`;
  writeFileSync(join(world.bin, 'git'), spy, { mode: 0o755 });

  expect((await world.review()).findings.filter(({ place_exists }) => place_exists)).toHaveLength(30);
  expect(readFileSync(log, 'utf8').match(/cat-file blob \w+:app.js/g)).toHaveLength(1);
});
