// What a model asks us to do for it, and what it says when we ask back.
import { posix } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readClaims, readEnvelope } from '../../workflows/delegate/check/claims.ts';
import { Confirmation } from '../../wrapper/call/confirmation.ts';
import { Declined, parseGitRequest } from '../../wrapper/search/git/request.ts';
import { findRequests } from '../../wrapper/search/request.ts';
import { doubtOfWords } from '../../wrapper/stream/doubt.ts';
import { envelope } from '../support/envelope.js';
import { enterWorld, fuzz, OPTIONS } from './fuzz.js';
import { mutatedText, spliced } from './mutate.js';

test('a report with renames claims only paths inside the repository, and drops no entry', OPTIONS, () => {
  const { project } = enterWorld();
  const odd = mutatedText(spliced(['a', 'b', '..', '.', project, 'é'], ['/', '/', '', '\\']));
  const path = fc.oneof(fc.constantFrom('a', 'b', 'c/d', './a', `${project}/b`), odd);
  const entry = fc.record({
    path,
    from: fc.option(path),
    change: fc.constantFrom('renamed', 'renamed', 'created', 'modified', 'deleted'),
    executable: fc.option(fc.boolean()),
  });

  return fuzz('renames', [fc.array(entry, { maxLength: 4 })], (files_changed) => {
    const report = readEnvelope(Buffer.from(JSON.stringify(envelope({}, { files_changed }))));
    if ('invalid' in report) return false;
    const { entries, claims, violations } = readClaims(report, project);
    expect(entries.length + violations.length).toBe(files_changed.length);
    for (const claimed of claims.keys()) {
      expect(posix.resolve(project, claimed)).toBe(`${project}/${claimed}`);
      expect(claimed).not.toContain('\0');
    }
    for (const { path, from, change } of entries) {
      expect(from !== undefined).toBe(change === 'renamed');
      if (from) expect([from === path, claims.get(from) === 'created']).toEqual([false, false]);
    }
    return entries.some(({ from }) => from);
  });
});

test('a request for Git is declined, or gives Git no option of its own', OPTIONS, () => {
  const words = [
    ...['-p', '-3', '-n', '-L', '10,+3', '-U5', '--stat', '--', '--since=2020', '--grep', '@@skip 20'],
    ...['HEAD~1', 'src', '"a b"', '"-x"', '--output=x', 'constructor', '__proto__'],
  ];
  const commands = fc.constantFrom('status', 'diff', 'log', 'log', 'blame', 'push');

  return fuzz('git request', [commands, mutatedText(spliced(words, [' ']))], (command, rest) => {
    const [line] = findRequests([`@@git ${command} ${rest}`]);
    let request;
    try {
      request = parseGitRequest(line);
    } catch (error) {
      expect(error).toBeInstanceOf(Declined);
      return false;
    }
    expect(request.command).toBe(command);
    expect(request.words.filter((word) => word.startsWith('-'))).toEqual([]);
    expect(request.skip).toBeGreaterThanOrEqual(0);
    for (const name of ['count', 'context', 'lines'])
      expect(request.settings.get(name) ?? '1').toMatch(/^\d[\d,+]*$/);
    return true;
  });
});

test('a request for the checks is found in any markup, and only where it is offered', OPTIONS, () => {
  const prose = mutatedText(spliced(['I edited a.js.', 'Use @@verify later.', '@@ -1 +1 @@', '- ', '`']));
  const lines = fc.constantFrom(
    '@@verify',
    '`@@verify`',
    '- @@verify',
    '**@@verify**',
    '  @@VERIFY npm test',
  );

  return fuzz('verify request', [prose, lines, fc.constantFrom('', '\n', '\r\n')], (before, line, end) => {
    const summary = `Done.\n${before}\n${line}${end}`;
    const requests = findRequests([summary], ['verify']);
    expect(requests).not.toEqual([]);
    for (const request of requests) expect(request).toMatch(/^@@verify\b.*$/i);
    expect(findRequests([envelope({}, { summary })], ['verify'])).toEqual(requests);
    expect(findRequests([JSON.stringify({ summary })], ['verify'])).toEqual(requests);
    expect(findRequests([summary])).toEqual([]);
    return true;
  });
});

test('only the code confirms a doubted reply, and no answer keeps a marker', OPTIONS, () => {
  const attemptOf = (text) => ({
    toolCalls: 0,
    answer: { text, reply: text },
    evidence: { answer: { ...doubtOfWords(text) } },
  });
  const doubted = attemptOf('I will now look at the file.');
  const pieces = [
    ...['@@final CODE', '`@@final CODE`', '**@@final CODE**', '@@final', '@@final 00000000', 'CODE'],
    ...['@@cannot No tool.', 'Yes.', 'No, sorry.', 'It waits 15 seconds.', doubted.answer.text, '```'],
  ];
  const replies = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 3 });
  const joined = fc.tuple(replies, fc.constantFrom('\n', '\r\n', ' ')).map(([parts, by]) => parts.join(by));

  return fuzz('confirmation', [mutatedText(joined)], (template) => {
    const confirmation = new Confirmation(doubted);
    const [, code] = /^@@final (\w+)$/m.exec(confirmation.question);
    const said = template.replaceAll('CODE', code);
    const { answer, evidence } = confirmation.settle([doubted, attemptOf(said)], { token: 'ok' });
    if (evidence.answer.doubt || evidence.answer.notice) return false;
    expect(said).not.toMatch(/@@cannot\b/);
    expect(answer.text).not.toMatch(new RegExp(`@@final\\b|${code}`));
    expect(answer.text.trim()).not.toBe('');
    if (answer.text.trim() === doubted.answer.text) expect(said).toContain(code);
    return answer === doubted.answer;
  });
});
