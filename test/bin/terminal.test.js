import { expect, test } from 'vitest';
import { answerScreen, failureScreen } from '../../bin/cli/call-screen.ts';
import { duration, headline, nextSteps, spent } from '../../bin/cli/screen.ts';
import { CAUSES } from '../../classifier/causes.ts';
import { makeVerdict } from '../../classifier/verdict.ts';
import { sumUsage, verdictReport } from '../../wrapper/call/report.ts';
import { ClaudeReader } from '../../wrapper/vendors/claude/reader.ts';
import { terminalTest } from '../support/terminal.js';
import { screenOf } from './screens.js';

const stream = { columns: 80 };

terminalTest('an answer ends in one line', async () => {
  const turn = { steps: [{ read: 'src/retry.js' }, { say: 'It is withRetry.' }] };
  expect(await screenOf(turn, 'ask "Where?"')).toEqual([
    'It is withRetry.',
    '',
    '✓ agy · N s · 1 file read · 1.2k tokens',
    'exit 0',
  ]);
});

test.each([
  [0.4, '0 s'],
  [59.6, '1 min'],
  [125, '2 min 5 s'],
  [3840, '1 h 4 min'],
])('%d seconds are %s', (seconds, shown) => expect(duration(seconds)).toBe(shown));

test.each([
  [[null], ''],
  [[{ total_tokens: 840 }], '840 tokens'],
  [[{ total_tokens: 1, cost_usd: 0.0001 }], '1 token · <$0.01'],
  [[{ total_tokens: 6000, cost_usd: 0.1 }, { total_tokens: 6000 }, { cost_usd: 0.2 }], '12k tokens · $0.30'],
])('the sum of %j is "%s"', (usages, shown) => expect(spent(sumUsage(usages))).toBe(shown));

test("Claude Code's cost is carried in the usage", () => {
  const result = {
    type: 'result',
    subtype: 'success',
    result: 'Yes',
    usage: { output_tokens: 5 },
    total_cost_usd: 0.04,
  };
  const facts = new ClaudeReader().event(result);
  expect(facts.find(({ type }) => type === 'result').usage).toMatchObject({
    total_tokens: 5,
    cost_usd: 0.04,
  });
});

test('a note or a comment that has no room gets a line of its own', () => {
  const long = 'x'.repeat(60);
  expect(headline('good', 'Done', 'note', stream)).toEqual([`${'✓ Done'.padEnd(76)}note`]);
  expect(headline('good', long, long, stream)).toEqual([`✓ ${long}`, `  ${long}`]);
  expect(nextSteps([[long, 'read it'], false], stream)).toEqual([
    '',
    '  # read it',
    `  agy-dispatch ${long}`,
  ]);
});

test('every failure fits the screen, and has none of the words that are meant for programs', () => {
  for (const cause of Object.keys(CAUSES).filter((name) => CAUSES[name].token !== 'ok')) {
    const verdict = makeVerdict({ cause, isSandboxed: true }, 'agy', null);
    const report = verdictReport(verdict, { vendor: 'agy', run_log: '/log', partial_answer_file: '/part' });
    const lines = failureScreen(report, undefined, stream);
    // A command that is wider than the screen is kept whole.
    expect(
      lines.filter((line) => line.length > 80 && !/^ +`.*`\.?$/.test(line)),
      cause,
    ).toEqual([]);
    expect(lines.join(' ').replace(/ +/g, ' '), cause).not.toMatch(/agent must|RUN_LOG|_file\b|oauth-env/i);
  }
});

test("a vendor's error loses its keys and escape codes, and is cut short", () => {
  const key = `AIza${'a1B2c'.repeat(7)}`;
  const result = `bad key ${key.slice(0, 9)}\x1b[0m${key.slice(9)}\n${'x'.repeat(200)}\n${'more\n'.repeat(50)}`;
  const lines = failureScreen({ reason: 'it failed', advice: '' }, { result, typed: '', stderr: '' }, stream);
  expect(lines.slice(1).map((line) => /^ {2}│ .{1,76}$/.test(line))).toEqual(Array(8).fill(true));
  expect(lines[1]).toContain('bad key');
  expect(lines[1]).not.toContain('a1B2c');
  expect(lines.join()).not.toContain('\x1b');
});

test('a stored report is enough to say that a read failed, as the result of a job must', () => {
  const report = verdictReport(makeVerdict({ cause: 'errored-reads', basis: 'wrapper' }, 'agy', null));
  expect(answerScreen(report)).toEqual([
    expect.stringMatching(/^! A read failed/),
    expect.stringMatching(/^✓/),
  ]);
});
