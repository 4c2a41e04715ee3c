import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { FILES } from './model.js';

const CONFIG = {
  // The stand-in reads its script and the model from outside the workspace.
  vendors: { agy: { confine: false } },
  review: { legs: ['agy'] },
  hooks: { review_on_stop: true },
};

/** Installs the stand-in, which can review and edit, and returns the variables that choose it. */
export function installStandIn(root) {
  const [bin, config, tmp, script] = ['bin', 'config', 'tmp', 'script.json'].map((name) => join(root, name));
  for (const folder of [bin, tmp, join(config, 'agy-dispatch')]) mkdirSync(folder, { recursive: true });
  symlinkSync(process.execPath, join(bin, 'node'));
  const program = `#!/bin/sh\nexec node '${root}/plugin/lib/stand-in-agy.cjs' "$@"\n`;
  writeFileSync(join(bin, 'agy'), program, { mode: 0o755 });
  writeFileSync(
    script,
    JSON.stringify({ turns: [{ module: fileURLToPath(new URL('model.js', import.meta.url)) }] }),
  );
  writeFileSync(join(config, 'agy-dispatch/config.yaml'), JSON.stringify(CONFIG));
  writeFileSync(join(root, '.gitconfig'), '[user]\nname = Stress\nemail = stress@example.invalid\n');
  return {
    PATH: `${bin}:/usr/bin:/bin`,
    TMPDIR: tmp,
    XDG_CONFIG_HOME: config,
    AGY_DISPATCH_AGY_BIN: join(bin, 'agy'),
    AGY_NO_BACKOFF: '1',
    STAND_IN_SCRIPT: script,
  };
}

/**
 * A repository for one scenario. `risk` runs a command that may be killed, and `run` one that may not.
 * Only a host's hook takes `input`, and it has no --json.
 */
export function createProject(cwd, env, run) {
  const start =
    (killChance) =>
    (args, { input, ...own } = {}) =>
      run(input ? args : [...args, '--json'], input, killChance, { cwd, env: { ...env, ...own } });
  const project = {
    cwd,
    risk: start(0.4),
    run: start(0),
    git: (...args) => spawnSync('git', args, { cwd, env, encoding: 'utf8' }),
    head: () => project.git('rev-parse', 'main').stdout.trim(),
    read: (name) => readFileSync(join(cwd, name), 'utf8'),
    write: (name, text) => writeFileSync(join(cwd, name), text),
  };
  mkdirSync(cwd, { recursive: true });
  for (const name of [...FILES, 'notes.txt']) project.write(name, 'start\n');
  project.git('init', '--initial-branch=main');
  project.git('add', '--all');
  project.git('commit', '--message=Start');
  return project;
}
