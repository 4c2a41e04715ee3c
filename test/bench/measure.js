import { spawnSync } from 'node:child_process';
import { linkSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { writePlugin } from '../../scripts/plugin.js';

/** A process starts with its parent's peak memory, so a small shell stands between the benchmark and what it measures. */
export const FRESH_NODE = ['sh', '-c', '"$@" || exit', 'sh', process.execPath];

/** A scratch home with a fresh build, and ways to time programs in it. */
export async function createBench() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'agy-dispatch-bench-')));
  await writePlugin(join(root, 'plugin'));
  // The home folder itself may not be a workspace.
  const workspace = join(root, 'no-files');
  mkdirSync(workspace);
  const env = {
    PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
    HOME: root,
    AGY_ADC_AUTH: 'true',
    AGY_DISPATCH_AGY_BIN: join(root, 'agy'),
  };

  function run([file, ...args], options = {}) {
    const started = performance.now();
    const result = spawnSync(file, args, {
      cwd: workspace,
      encoding: 'utf8',
      maxBuffer: 1 << 28,
      ...options,
      env: { ...env, ...options.env },
    });
    if (result.status !== 0)
      throw new Error(`${file} ${args.join(' ')} exited ${result.status}: ${result.stderr}${result.stdout}`);
    return { ...result, ms: performance.now() - started };
  }

  /** Adds `cpu`, in seconds. Bash's `times` ends with the CPU time of all that the shell has waited for. */
  function runTimed(command, options) {
    const result = run(['/bin/bash', '-c', '"$@" && times >&2', 'bash', ...command], options);
    const spent = [...result.stderr.matchAll(/(\d+)m([\d.]+)s/g)].slice(-2);
    const cpu = spent.reduce((sum, [, minutes, seconds]) => sum + 60 * minutes + Number(seconds), 0);
    return { ...result, cpu };
  }

  return {
    root,
    run,
    runTimed,
    cli: [process.execPath, join(root, 'plugin/bin/agy-dispatch')],
    /** Makes the vendor a shell script that prints this file, so that its own cost is next to nothing. */
    vendor(stream) {
      // A sandbox shows agy its own folder.
      const shown = join(root, '.gemini/stream.ndjson');
      mkdirSync(dirname(shown), { recursive: true });
      rmSync(shown, { force: true });
      linkSync(stream, shown);
      const script = `#!/bin/sh\n[ "$1" = --version ] && exec echo 1.5.18\nread -r _\nexec cat '${shown}'\n`;
      writeFileSync(env.AGY_DISPATCH_AGY_BIN, script, { mode: 0o755 });
    },
    repository(name, files, fileOf = (index) => [`file-${index}.txt`, `${index}\n`]) {
      const cwd = join(root, name);
      for (let index = 0; index < files; index++) {
        const folder = join(cwd, `folder-${Math.floor(index / 100)}`);
        mkdirSync(folder, { recursive: true });
        const [file, text] = fileOf(index);
        writeFileSync(join(folder, file), text);
      }
      const git = (...args) =>
        run(
          [
            'git',
            '-c',
            'user.name=Bench',
            '-c',
            'user.email=bench@example.invalid',
            '-c',
            'gc.auto=0',
            ...args,
          ],
          { cwd },
        ).stdout.trim();
      git('init', '-q');
      git('add', '-A');
      git('commit', '-qm', 'Start');
      return { cwd, head: git('rev-parse', 'HEAD') };
    },
    remove: () => rmSync(root, { recursive: true, force: true }),
  };
}

/** The median of each measure. They take turns, so that a busy moment hits all alike; the first round only warms up. */
export function medians(rounds, ...measures) {
  const samples = Array.from({ length: rounds + 1 }, () => measures.map((measure) => measure())).slice(1);
  return measures.map((_, index) => samples.map((row) => row[index]).sort((a, b) => a - b)[rounds >> 1]);
}

export function report(label, figure, met) {
  console.log(`${label.padEnd(44)}${figure}${met ? '' : '  OVER THE TARGET'}`);
  if (!met) process.exitCode = 1;
}
