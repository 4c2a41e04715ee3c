import { expect, test } from 'vitest';
import { condense } from '../../../workflows/delegate/check/output.ts';
import { createDelegateWorld, HONEST } from './delegate-world.js';

test('a withheld variable is named when a verifier fails, and --pass-env passes it masked', async () => {
  const world = createDelegateWorld(HONEST, HONEST);
  world.env.F_TOKEN = 'x';
  world.env.SHOP_PASS = 'hunter2';
  const flags = ['--rounds', '1', '--verify', 'echo "got $SHOP_PASS"; false'];

  const without = await world.delegate(...flags);
  expect(without.advice).toContain('--pass-env SHOP_PASS');
  const passed = await world.delegate(...flags, '--pass-env', 'SHOP_PASS');
  expect(passed.checks[0].output).toMatch(/^got \S/);
  expect(JSON.stringify(passed)).not.toContain('hunter2');

  const unstarted = await world.run(['delegate', '--prompt', 'Fix', '--verify', 'no-such-tool $F_TOKEN']);
  expect(unstarted.stderr).toContain('--pass-env F_TOKEN');
  const refused = await world.run(['delegate', '--json', '--prompt', 'Fix', '--pass-env', 'A=hunter2']);
  expect(refused.code).toBe(3);
  expect(refused.stdout + refused.stderr).not.toContain('hunter2');
});

test('redraws, spinners and bars go, and the first failure survives a long ending', () => {
  expect(condense('1%\r50%\rdone\r\n⠋ loading\n[=====>  ] 60%\nError: no\r\n')).toBe('done\nError: no\n');
  const output = condense(`FAIL first\n${'é log\n'.repeat(5000)}1 failed\n`);
  expect(output).toMatch(/^FAIL first\n.*1 failed\n$/s);
  expect(Buffer.byteLength(output)).toBeLessThanOrEqual(4000);
});
