// Runs the manual's examples. `npm run manual` writes what they print into the pages.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { blocks, fence, PAGES, ROOT, read } from './pages.js';
import { createProject } from './project.js';
import { cutLike, foldLongLines, openShell, parseTranscript, shows } from './transcript.js';

/** Returns the block as it stands, but with the real output of each command that now prints something else. */
async function replay(block, run) {
  let replayed = '';
  for (const { command, shown } of parseTranscript(block)) {
    const printed = await run(command);
    replayed += `$ ${command}\n${shows(shown, printed) ? shown : foldLongLines(cutLike(shown, printed))}`;
  }
  return replayed;
}

// The longest pages run dozens of commands, so they need more time than any other test on a busy machine.
describe.concurrent.each(PAGES)('%s', { timeout: 600_000 }, (page) => {
  const transcripts = blocks(page, 'console');
  test.runIf(transcripts.length > 0)('shows what its commands print', async ({ onTestFinished }) => {
    const run = openShell(await createProject(page, onTestFinished));
    const replayed = [];
    for (const block of transcripts) replayed.push(await replay(block, run));

    if (!process.env.UPDATE_MANUAL) return expect(replayed.join('\n')).toBe(transcripts.join('\n'));
    const updated = read(page).replace(fence('console'), () => `\`\`\`console\n${replayed.shift()}\`\`\``);
    writeFileSync(join(ROOT, page), updated);
  });

  // The host tests install in the hosts and use the real gh, and doctor's own tests script an agy that passes --live.
  const scripts = blocks(page, 'sh')
    .map((text) => text.replace(/^(claude |codex |.* --live|.* --rehearse|.* --pr ).*\n/gm, ''))
    .filter(Boolean);
  test.runIf(scripts.length > 0)('has commands that succeed, in their order', async ({ onTestFinished }) => {
    const world = await createProject(page, onTestFinished);
    for (const text of scripts) {
      const { code, stdout, stderr } = await world.run(['-e', '-c', text], { program: 'bash' });
      expect(code, `${text}\n${stdout}${stderr}`).toBe(0);
    }
  });
});

test.each([
  ['ok in 1.2 s', 'ok in 340 ms', true],
  ['first\n...\nlast', 'first\nsecond\nthird\nlast', true],
  ['pass, 2 findings', 'pass, 3 findings', false],
  ['first', 'first\nsecond', false],
  ['a.c', 'abc', false],
  ['bash: line 1:\njest: No such file', 'bash: jest: No such file', true],
])('a page that shows %j, for a command that prints %j, is right: %s', (shown, printed, isRight) => {
  expect(shows(shown, printed)).toBe(isRight);
});

test('a sample that is written anew keeps its cuts', () => {
  const printed = 'working\npass\nreason: all legs agree\nmore\nand more\n';

  expect(cutLike('...\npass\nreason: the legs agree\n...\n', printed)).toBe(
    '...\npass\nreason: all legs agree\n...\n',
  );
});
