import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { writePlugin } from '../../../scripts/plugin.js';
import { inDebian, toWindows, UNDER_WINE } from './machine.js';
import { writeShims } from './shims.js';

/** Builds the product once, and installs the stand-in as `npm install --global` would. */
export default async function build(project) {
  const folder = realpathSync.native(mkdtempSync(join(tmpdir(), 'agy-dispatch-build-')));
  const [plugin, npm] = [join(folder, 'plug in é'), join(folder, 'npm')];
  await writePlugin(plugin);

  const script = join(npm, 'node_modules/agy/agy.cjs');
  const standIn = JSON.stringify(toWindows(join(plugin, 'lib/stand-in-agy.cjs')));
  mkdirSync(join(script, '..'), { recursive: true });
  writeFileSync(script, `#!/usr/bin/env node\nrequire(${standIn});\n`);
  await writeShims(script, join(npm, 'agy'));

  if (UNDER_WINE) startWine();
  project.provide('plugin', plugin);
  project.provide('npmPrefix', npm);
  return () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}

/** Wine's services would keep the pipes of the test that started them. They end a minute after the last program. */
function startWine() {
  // This fails if a server is running already, which serves as well.
  spawnSync('bwrap', inDebian('wineserver64', ['-p60']), { stdio: 'ignore' });
  execFileSync('bwrap', inDebian('wine64', ['cmd', '/c', 'exit']), { stdio: 'ignore' });
}
