import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { envelope } from '../support/envelope.js';
import { report } from './measure.js';

const TARGET_SECONDS = 4;
const FILE = 'folder-0/file-0.txt';

/** A worker in the shell, so that its own cost is next to nothing. */
function workerWriting(text) {
  const result = { status: 'SUCCESS', structured_output: envelope({ [FILE]: 'modified' }) };
  return `#!/bin/sh
[ "$1" = --version ] && exec echo 1.5.18
read -r _
echo ${text} > ${FILE}
echo '${JSON.stringify({ event: 'result', result })}'
`;
}

/** A fix of one line in a repository of 30,000 files, landed as it is, and then one that is landed after the branch has moved. */
export function largeTask(bench) {
  const { cwd } = bench.repository('delegated', 30_000);
  const git = (...args) => bench.run(['git', ...args], { cwd });
  git('config', 'user.name', 'Bench');
  git('config', 'user.email', 'bench@example.invalid');
  git('repack', '-adq');
  function measure(label, ...words) {
    const { cpu, stdout } = bench.runTimed([...bench.cli, 'delegate', ...words, '--json'], { cwd });
    report(label, `${cpu.toFixed(2)} s of CPU`, cpu <= TARGET_SECONDS);
    return JSON.parse(stdout);
  }
  function fix(label, text) {
    writeFileSync(join(bench.root, 'agy'), workerWriting(text), { mode: 0o755 });
    return measure(label, '--prompt', 'Fix it', '--verify', `grep -q ${text} ${FILE}`).delegation_id;
  }

  measure('Its landing', 'land', fix('A task at 30,000 files', 'first'));
  const id = fix('A second task', 'second');
  writeFileSync(join(cwd, 'folder-1/file-100.txt'), 'mine\n');
  git('commit', '-qam', 'Move on');
  measure('Its landing, on a branch that has moved', 'land', id);
}
