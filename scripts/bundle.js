// Rebuilds plugin/. With --check, changes nothing and fails when plugin/ is not what the source gives.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ROOT } from './compile.js';
import { writePlugin } from './plugin.js';

const committed = join(ROOT, 'plugin');

if (process.argv.includes('--check')) {
  const fresh = mkdtempSync(join(tmpdir(), 'agy-dispatch-plugin-'));
  await writePlugin(fresh);
  const { status } = spawnSync('git', ['--no-pager', 'diff', '--no-index', '--stat', committed, fresh], {
    stdio: 'inherit',
  });
  rmSync(fresh, { recursive: true });
  console.log(status === 0 ? 'plugin/ is fresh.' : 'plugin/ is stale: run `npm run bundle` and commit it.');
  process.exitCode = status === 0 ? 0 : 1;
} else {
  await writePlugin(committed);
}
