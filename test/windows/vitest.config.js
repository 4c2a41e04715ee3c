import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.js';

const [quick] = base.test.projects;

export default defineConfig({
  ...quick,
  root: fileURLToPath(new URL('../..', import.meta.url)),
  test: {
    ...quick.test,
    name: 'windows',
    maxWorkers: 2,
    include: ['test/windows/**/*.test.js'],
    exclude: [],
    globalSetup: 'test/windows/support/build.js',
    testTimeout: 300_000,
  },
});
