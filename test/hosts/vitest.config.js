import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.js';

const [quick] = base.test.projects;

export default defineConfig({
  ...quick,
  root: fileURLToPath(new URL('../..', import.meta.url)),
  test: {
    ...quick.test,
    name: 'hosts',
    maxWorkers: base.test.maxWorkers,
    include: ['test/hosts/**/*.test.js'],
    exclude: ['**/node_modules/**'],
  },
});
