import { expect } from 'vitest';
import { terminalTest } from '../support/terminal.js';
import { QUOTA } from './calls.js';
import { vendorLines } from './screens.js';

terminalTest("a vendor's error is shown once, and its other words are kept", async () => {
  const lines = await vendorLines({ ...QUOTA, stderr: 'A new version is out.' }, 'ask "Why?"');
  expect(lines.sort()).toEqual(['vendor| A new version is out.', `vendor| ${QUOTA.error}`]);
});
