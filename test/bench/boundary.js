import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { testsBubblewrap, testsLandlock } from '../support/optional-programs.js';
import { report } from './measure.js';

const ROUNDS = 9;
const TARGETS_MS = { 200: 50, 30000: 300 };
const STREAM = `{"event":"init","conversation_id":"c1","init":{}}
{"event":"result","result":{"conversation_id":"c1","status":"SUCCESS","response":"OK"}}
`;

/**
 * Compares a call with one that has nothing to confine: an empty workspace, and no sandbox. Both resume a
 * conversation, so that neither makes a map and the whole listing of the workspace counts against the boundary.
 */
export function boundary(bench) {
  writeFileSync(join(bench.root, 'instant.ndjson'), STREAM);
  bench.vendor(join(bench.root, 'instant.ndjson'));
  const empty = join(bench.root, 'empty');
  mkdirSync(empty);
  for (const [files, target] of Object.entries(TARGETS_MS)) {
    const { cwd } = bench.repository(`boundary-${files}`, Number(files));
    for (const name of ['.env', 'deploy.pem', 'folder-0/.env']) writeFileSync(join(cwd, name), 'made up\n');
    const kinds = [
      ['nothing', { cwd: empty, env: settingWith(bench) }],
      ['no sandbox', { cwd, env: settingWith(bench) }],
      ...(testsBubblewrap() ? [['bubblewrap', { cwd, env: settingWith(bench, 'bwrap', 'perl') }]] : []),
      ...(testsLandlock() ? [['Landlock', { cwd, env: settingWith(bench, 'perl') }]] : []),
    ];
    const round = (...flags) => kinds.map(([, options]) => timeCall(bench, flags, options));
    round();
    const rounds = Array.from({ length: ROUNDS }, () => round('--conversation=c1'));
    const added = (index, key) =>
      rounds.map((times) => times[index][key] - times[0][key]).sort((a, b) => a - b)[ROUNDS >> 1];
    for (const [index, [name]] of [...kinds.entries()].slice(1))
      report(
        `The boundary at ${files} files, ${name}`,
        `adds ${added(index, 'ms').toFixed(0)} ms, and ${added(index, 'cpuMs').toFixed(0)} ms of CPU`,
        added(index, 'ms') < target,
      );
  }
}

/** A PATH with only these programs of a sandbox, and a state folder that remembers their probe. */
function settingWith(bench, ...programs) {
  const folder = join(bench.root, ['path', ...programs].join('-'));
  if (mkdirSync(folder, { recursive: true }))
    for (const name of ['git', 'cat', 'echo', ...programs])
      symlinkSync(`/usr/bin/${name}`, join(folder, name));
  return { PATH: folder, AGY_DISPATCH_HOME: `${folder}-state` };
}

function timeCall(bench, flags, options) {
  const { ms, cpu } = bench.runTimed([...bench.cli, '--prompt', 'Hello', ...flags], options);
  return { ms, cpuMs: cpu * 1000 };
}
