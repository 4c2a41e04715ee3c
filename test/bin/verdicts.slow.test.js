import { expect } from 'vitest';
import { openTerminal, terminalTest } from '../support/terminal.js';
import { createDelegateWorld, turn, write } from '../workflows/delegate/delegate-world.js';
import { asserts, FAILING, worldWith } from '../workflows/delegate/doubts-world.js';
import { createReviewWorld, QUOTA } from '../workflows/review/review-world.js';

/** Gives a function that runs a command in one terminal of 80 columns, and returns what it printed. */
function sitAt(world, folder = '.') {
  const terminal = openTerminal(world, 80);
  let count = 0;
  return async (command) => {
    const end = `end ${++count}`;
    terminal.type(`clear; (cd ${folder}; '${world.cli}' ${command}); echo "${end}"`);
    terminal.press('Enter');
    await terminal.shows(new RegExp(`^${end}$`, 'm'));
    const screen = terminal.tmux('capture-pane', '-p', '-J').replace(/ +$/gm, '').split(`\n${end}\n`)[0];
    return screen;
  };
}

const offered = (screen, start) =>
  new RegExp(`^ {2}agy-dispatch (${start}.*?)(?: +#.*)?$`, 'm').exec(screen.replaceAll('\\\n', ''))[1];

terminalTest('a blocked review shows its code, and its next commands work as printed', async () => {
  const summary = `It divides by zero:\n\`\`\`js\nif (list) {\n  ${'long(); '.repeat(14)}\n}\n\`\`\`\n\x1b[2J${'x'.repeat(99)}`;
  const findings = [
    { line: 7, summary },
    { line: 20, severity: 'Minor', summary: 'The name says nothing.' },
  ];
  const world = createReviewWorld({ google: { findings } });
  const run = sitAt(world);

  expect(await run('review check')).toMatch(/^! Nothing has been reviewed here\n\n {2}agy-dispatch review/m);
  const estimate = await run('review --dry-run --legs agy,agy:claude-stand-in');
  expect(estimate).toMatch(/^✓ A review would take 2 calls/);
  const screen = await run(offered(estimate, 'review'));

  expect(screen).toMatch(/^✗ Blocked: 1 to fix, 1 minor/);
  expect(screen).toContain('from agy · confirmed by agy:claude-stand-in');
  expect(screen).toContain(
    '   7 │ export const value6 = compute(6);\n   It divides by zero:\n   │ if (list) {\n   │   long',
  );
  expect(screen).toContain('When: An empty list.\n   Second opinion: The trigger reaches this line.');
  expect(screen).toContain('\\u001b[2J');
  expect(screen).toMatch(/\n\d+ s · .* tokens$/);
  expect(screen.split('\n').filter((line) => line.length > 80)).toEqual([]);
  expect(offered(screen, 'review')).toBe('review --legs agy,agy:claude-stand-in --continue');
  expect(await run('review show')).toContain('7 │ export');
  expect(await run(offered(screen, 'waive'))).toMatch(/^✓ Waived f-\w+\n✓ Passed: 1 minor, 1 waived/);
  expect(await run('review check')).toMatch(/^✓ Passed by 2 families/m);
});

terminalTest('a reviewer that failed is named in plain words', async () => {
  const world = createReviewWorld({ google: QUOTA });
  world.write('.env', 'COLOUR=blue\n');
  const screen = await sitAt(world)('review');
  expect(screen).toMatch(/^! No verdict: 0 of 1 reviewer took part/);
  expect(screen).toContain('✗ agy did not take part');
  expect(screen).not.toMatch(/\bleg|counted/);
});

terminalTest(
  'a doubted task marks what to read, and lands by the printed command in a subfolder',
  async () => {
    const edits = { 'src/a.js': 'module.exports = 2;\n', 'test/a.test.js': `${asserts(2)}// Two now.\n` };
    const world = worldWith(edits, FAILING);
    const run = sitAt(world, 'src');

    const screen = await run('delegate --rounds 1 --verify "node --test" "Make it two"');

    expect(screen).toMatch(/^! The checks pass, but the worker changed them +task-\w+$/m);
    expect(screen).toMatch(/^ {2}src\/a\.js +\+1 -1\n {2}test\/a\.test\.js +\+2 -1 +read this$/m);
    expect(screen).toMatch(/\nagy · \d+ s · .* tokens$/);
    expect(await run('delegate list')).toMatch(/^! task-\w+ {2}the checks pass, but .*\n {2}Make it two/);
    const refused = await run('delegate land');
    expect(refused).toContain('! Not landed');
    expect(offered(refused, 'delegate land')).toBe(offered(screen, 'delegate land'));
    expect(await run(offered(screen, 'delegate land'))).toMatch(/^✓ Landed on main at \w{10}/m);
  },
  60_000,
);

terminalTest(
  'a question and a failing check each get their own next command',
  async () => {
    const asks = { status: 'blocked', requires_human: true, open_questions: ['Which file?'] };
    const world = createDelegateWorld(
      turn([], {}, asks),
      turn([write('src/a.txt')], { 'src/a.txt': 'modified' }),
    );
    const run = sitAt(world);

    const asked = await run('delegate --rounds 1 --verify "echo Error: no; false" "Fix it"');
    expect(asked).toMatch(/^! The worker has a question[\s\S]*│ Question: Which file\?/m);
    const failed = await run(offered(asked, 'delegate continue'));
    expect(failed).toMatch(/^✗ The change does not pass the checks[\s\S]*│ Error: no/m);
    expect(failed).not.toContain('delegate land');
    world.write('../report.json', JSON.stringify(turn([], {}).structured));
    const base = world.git('rev-parse', 'HEAD').trim();
    expect(await run(`gate --envelope ../report.json --base ${base} --verify true`)).toMatch(
      /^✗ [\s\S]*^ {2}notes\.txt /m,
    );
  },
  60_000,
);
