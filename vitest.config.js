import { defineConfig } from 'vitest/config';
import { assets } from './scripts/assets.js';

/** The manual, fuzzing, crowds, kills, packaging and the cases in ../shared. `npm run test:full` adds them. */
const SLOW = ['test/manual/**/*.test.js', 'test/fuzz/**/*.test.js', 'test/**/*.slow.test.js'];

const suite = (name, include, exclude = []) => ({
  plugins: [assets],
  test: {
    name,
    include,
    exclude: ['test/hosts/**', 'test/windows/**', ...exclude],
    globalSetup: 'test/support/build.js',
    // Only a guard against hangs: no test asserts on speed.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});

export default defineConfig({
  test: { maxWorkers: 3, projects: [suite('quick', ['test/**/*.test.js'], SLOW), suite('slow', SLOW)] },
});
