// Rebuilds plugin/. With --check, it only clears the code cache, and fails when plugin/ is not what the source gives
// or when another build already has its version.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ROOT } from './compile.js';
import { writePlugin } from './plugin.js';
import { findVersionFault } from './version.js';

const committed = join(ROOT, 'plugin');

if (process.argv.includes('--check')) {
  const faults = [await findStaleness(), findVersionFault(ROOT)].filter(Boolean);
  console.log(faults.join('\n') || 'plugin/ is fresh, and no other build has its version.');
  process.exitCode = faults.length === 0 ? 0 : 1;
} else {
  await writePlugin(committed);
}

async function findStaleness() {
  const fresh = mkdtempSync(join(tmpdir(), 'agy-dispatch-plugin-'));
  await writePlugin(fresh);
  rmSync(join(committed, 'lib/.cache'), { recursive: true, force: true });
  // Git runs outside the repository, whose attributes would convert the CRLF of the launchers for Windows.
  const diff = ['-c', 'core.autocrlf=false', '--no-pager', 'diff', '--no-index', '--stat', committed, fresh];
  const { status } = spawnSync('git', diff, { cwd: fresh, stdio: 'inherit' });
  rmSync(fresh, { recursive: true });
  return status === 0 ? undefined : 'plugin/ is stale: run `npm run bundle` and commit it.';
}
