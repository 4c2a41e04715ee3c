// What Git, gh and the hosts hand us.
import { writeFileSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { Readable } from 'node:stream';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseDiff, readRows } from '../../base/git/patch.ts';
import { requireRepository } from '../../base/git/repository.ts';
import { readHostEvent } from '../../workflows/hooks/host-hooks.ts';
import { checkReview } from '../../workflows/review/check/check.ts';
import { readPullRequest } from '../../workflows/review/github/pull-request.ts';
import { maskSection } from '../../workflows/review/keys/mask.ts';
import { enterWorld, fuzz, OPTIONS, unlessRefused, withStream } from './fuzz.js';
import { line, mutatedBytes, mutatedText, spliced } from './mutate.js';

test('a diff is refused, or split and masked without losing a line or showing a key', OPTIONS, () => {
  const key = `ghp_${'a1B2c3'.repeat(6)}`;
  const rows = [
    'diff --git a/a.js b/a.js',
    '--- a/a.js\n+++ b/a.js\n@@ -1,2 +1,2 @@ function f() {',
    '+++ "b/\\303\\251.js"',
    '--- /dev/null',
    'rename from old.js',
    '@@ -40 +41,2 @@',
    '@@@ -1 -1 +1 @@@',
    '3c3',
    '+added',
    '-removed',
    ' kept',
    '> new',
    '+-----BEGIN PRIVATE KEY-----',
    `+${'Qm9n'.repeat(16)}`,
    '\\ No newline at end of file',
  ];
  const texts = mutatedText(spliced(rows, ['\n']));
  const signs = fc.constantFrom('+', '-', ' ', '@@ -1 +1 @@ ');

  return fuzz('diff', [texts, signs, texts], async (before, sign, after) => {
    const patch = `${before}\n${sign}use("${key}")\n${after}`;
    const sections = await unlessRefused(/is not a diff/, () => parseDiff(patch, 'change.diff'));
    if (!sections) return false;
    expect(
      sections
        .map(({ text }) => text)
        .join('')
        .trim(),
    ).toBe(patch.trim());
    for (const section of sections) {
      const rows = readRows(section.text);
      expect(rows.length).toBe(section.text.split('\n').length);
      expect(rows.filter(({ text, offset }) => !section.text.startsWith(text, offset))).toEqual([]);
      const masked = maskSection(section).section;
      expect(masked.text.split('\n').length).toBe(rows.length);
      expect(masked.path + masked.text).not.toContain(key.slice(4, 16));
    }
    return true;
  });
});

test.each(['token', '='])('a heading of a million "%s" does not hang the masker', (word) => {
  const text = `@@ -5 +5 @@ ${word.repeat(1e6)} x\n+added\n`;

  expect(maskSection({ path: 'a.js', text }).section.text === text).toBe(true);
});

test('pre-push lines that name an unreviewed commit never pass', OPTIONS, async () => {
  const world = enterWorld();
  world.initRepo({ 'a.txt': 'a\n' });
  const head = () => world.git('rev-parse', 'HEAD').trim();
  const old = head();
  world.write('a.txt', 'b\n');
  world.git('commit', '--all', '--message=Unreviewed');
  const [fresh, none] = [head(), '0'.repeat(40)];
  const repository = await requireRepository(world.project);
  const updates = [
    `HEAD ${fresh} refs/heads/main ${old}`,
    `main ${old} refs/heads/main ${old}`,
    `(delete) ${none} refs/heads/gone ${old}`,
  ];
  const inputs = mutatedText(
    fc.array(fc.constantFrom(...updates), { maxLength: 2 }).map((lines) => `${lines.join('\n')}\n`),
  );

  const check = async (input) => {
    const result = await unlessRefused(/^line \d+ on stdin is not|is not in this repository$/, () =>
      checkReview(repository, { strict: false, push: { input, remote: 'origin' } }),
    );
    if (result && input.includes(` ${fresh} refs/heads/main `)) expect(result.verdict).not.toBe('pass');
    return result !== undefined;
  };
  return fuzz('pre-push', [inputs], check, 60);
});

test("gh's reply is refused, or names two commits and a web address", OPTIONS, async () => {
  const world = enterWorld();
  world.initRepo();
  writeFileSync(join(world.bin, 'gh'), '#!/bin/sh\nexec cat reply.json\n', { mode: 0o755 });
  const repository = await requireRepository(world.project);
  const repo = { full_name: 'acme/app', clone_url: 'https://example.invalid/acme/app.git' };
  const replies = line([{ head: { sha: 'a'.repeat(40) }, base: { sha: 'b'.repeat(40), ref: 'main', repo } }]);

  const check = async (bytes) => {
    world.write('reply.json', bytes);
    const pull = await unlessRefused(/^gh did not describe/, () => readPullRequest(repository, 1));
    if (!pull) return false;
    expect(`${pull.head.sha} ${pull.base.sha}`).toMatch(/^[\da-f]{40,64} [\da-f]{40,64}$/);
    expect(new URL(pull.base.repo.clone_url).protocol).toMatch(/^https?:$/);
    return true;
  };
  return fuzz('gh', [mutatedBytes(replies)], check, 60);
});

test("a host's event is refused, or names a session and a folder", OPTIONS, () => {
  const { project: cwd } = enterWorld();
  const events = line([true, false].map((stop_hook_active) => ({ session_id: 's', cwd, stop_hook_active })));

  return fuzz('host event', [mutatedBytes(events)], async (bytes) => {
    const event = await withStream('stdin', Readable.from([bytes]), () =>
      unlessRefused(/is not UTF-8|no JSON object with a session_id/, readHostEvent),
    );
    if (!event) return false;
    expect([event.session !== '', isAbsolute(event.repository)]).toEqual([true, true]);
    // Only the host's own word starts the count of blocks again.
    if (event.isFirstStop) expect(String(bytes)).toMatch(/"stop_hook_active"\s*:\s*false/);
    return true;
  });
});
