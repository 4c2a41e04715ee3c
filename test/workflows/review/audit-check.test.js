import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createWorld } from '../../support/world.js';

async function audited(version) {
  const world = createWorld({
    version,
    turns: [{ steps: [{ read: 'read.txt' }, { search: 'text' }, { say: 'Done.' }] }],
  });
  for (const name of ['read.txt', 'unread.txt']) world.write(name, 'text');
  const audit = (await world.run(['--json', '--prompt', 'Look'])).json.read_audit_file;
  return { world, audit, check: (...args) => world.run(['audit', 'check', ...args]) };
}

test.each(['1.1.18', '1.5.18'])('tells a file that agy %s read from one that it did not', async (version) => {
  const { audit, check } = await audited(version);

  expect((await check(audit, 'read.txt')).code).toBe(0);
  expect(await check(audit, 'read.txt', 'unread.txt')).toMatchObject({
    code: 3,
    stdout:
      '[gate] PASS read.txt\n[gate] VOID unread.txt\nREAD_AUDIT_GATE_VOID checked=2 pass=1 void=1 inconclusive=0\n',
  });
  expect((await check(audit, '.')).code).toBe(3);
});

test('an audit that is absent, unreadable, linked or incomplete proves nothing', async () => {
  const { world, audit, check } = await audited('1.5.18');
  const { digest } = JSON.parse(readFileSync(audit, 'utf8'));
  const capped = world.write(
    'capped.json',
    `\uFEFF${JSON.stringify({ digest: { ...digest, files_read_omitted: 1 } })}\r\n`,
  );
  symlinkSync(audit, join(world.project, 'link.json'));

  const cases = [
    [2, 'none.json', 'read.txt'],
    [4, world.write('broken.json', '{'), 'read.txt'],
    [4, 'link.json', 'read.txt'],
    [4, capped, 'unread.txt'],
    [0, capped, 'read.txt'],
    [64, audit, 'no-such.txt'],
    [64, audit],
  ];
  for (const [code, ...args] of cases) expect((await check(...args)).code, args.join(' ')).toBe(code);
});
