import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { maskLines } from '../../../../workflows/delegate/gate/masked-output.ts';
import { createGateWorld, isRunning, newSleep, verify } from './gate-world.js';

test('with no sandbox, the gate runs no verifier until the user opts out, and --strict rules that out', async () => {
  const { world, gate } = createGateWorld();
  const flags = verify('touch ../ran');

  expect((await gate(flags)).json).toMatchObject({
    exit_code: 64,
    advice: expect.stringContaining('--no-confine'),
  });
  expect((await gate([...flags, '--no-confine', '--strict'])).code).toBe(64);
  world.write('../home/.config/agy-dispatch/config.yaml', 'delegate: { confine: false }');
  expect((await gate([...flags, '--confine'])).code).toBe(64);
  expect(existsSync(join(world.root, 'ran'))).toBe(false);
  expect((await gate(flags)).json).toMatchObject({
    exit_code: 0,
    confinement: { sandbox: null },
    warnings: [{ code: 'unconfined' }],
  });
});

test("with no sandbox, verifiers have the caller's folder and streams, and what one starts is there for the next", async () => {
  const { world, start } = createGateWorld();
  const sleep = newSleep();
  const flags = verify(`${sleep} & echo $! > $TMPDIR/pid`, 'kill -0 $(cat $TMPDIR/pid) && pwd && cat');
  const { code, stdout } = await start(['--no-confine', ...flags], { cwd: world.home, input: 'typed\n' })
    .done;

  expect(stdout).toContain(`${world.home}\ntyped\n`);
  expect([code, isRunning(sleep)]).toEqual([0, false]);
});

test('a private key that arrives byte by byte is masked whole, and other bytes pass unchanged', () => {
  const armour = (word) => `-----${word} PRIVATE KEY-----\n`;
  const body = `${createHash('sha512').update('made up').digest('base64').slice(0, 64)}\nQw==\n`;
  const written = [];
  const lines = maskLines(
    (text) => text,
    (bytes) => written.push(bytes.toString('latin1')),
  );
  for (const char of `\x1b[1m\xff\n${armour('BEGIN')}${body}${armour('END')}last`)
    lines.add(Buffer.from(char, 'latin1'));
  lines.end();

  expect(written).toEqual(['\x1b[1m\xff\n', '[scrubbed]\n'.repeat(4), 'last']);
});
