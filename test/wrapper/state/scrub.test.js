import { expect, test } from 'vitest';
import { isSecret, scrub } from '../../../wrapper/state/scrub.ts';

const RANDOM = 'x1Yz'.repeat(9);

test.each([
  ...['sk-', 'sk-or-v1-', 'npm_', 'ghp_', 'github_pat_', 'AIza', 'AQ.', 'xoxb-'].map(
    (prefix) => prefix + RANDOM,
  ),
  'sk-ant-api03-aB1-cD2_eF3-gH4_iJ5',
  `AKIA${'Q7'.repeat(8)}`,
])('the key %s is scrubbed', (key) => {
  expect(scrub(`using ${key} now`)).toBe('using [scrubbed] now');
});

test.each([
  '/src/npm_install_helper.js',
  '/home/ann/sk-learn-pipeline/bin:/usr/bin',
  'reports/ASIA_PACIFIC_SALES_2026.csv',
  'ghs_hazard_symbols_table.md',
])('the name %s, which only begins like a key, is left alone', (name) => {
  expect([scrub(name), isSecret('PATH', name)]).toEqual([name, false]);
});
