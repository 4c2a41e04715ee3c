import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { medians, report } from './measure.js';

const SECONDS = 2;

/** An honest leg in awk, so that its own cost is little more than its sleep. */
const LEG = String.raw`#!/bin/sh
[ "$1" = --version ] && exec echo 1.5.18
sleep ${SECONDS}
exec awk '{
  count = split($0, lines, /\\n/)
  for (i = 1; i <= count; i++) {
    if (cut = index(lines[i], "| ")) text[substr(lines[i], 1, cut - 1)] = substr(lines[i], cut + 2)
    else if (cut = index(lines[i], ": ")) field[substr(lines[i], 1, cut - 1)] = substr(lines[i], cut + 2)
  }
  count = split(field["Echo these addresses"], asked, ", ")
  for (i = 1; i <= count; i++) echo = echo (i > 1 ? "," : "") "{\"address\":\"" asked[i] "\",\"text\":\"" text[asked[i]] "\"}"
  printf "{\"event\":\"result\",\"result\":{\"status\":\"SUCCESS\",\"structured_output\":{\"echo\":[%s],\"verdict\":{", echo
  printf "\"review_id\":\"%s\",\"family\":\"%s\",\"content_digest\":\"%s\",", field["review_id"], field["family"], field["content_digest"]
  print "\"verdict\":\"SAFE TO MERGE\",\"criteria_checked\":[\"all\"],\"findings\":[]}}}}"
}'
`;

export function reviewedFiles() {
  const line = (file, row) => `export const value_${file}_${row} = compute(${row}); //`.padEnd(49, '/');
  return Array.from({ length: 20 }, (_, file) =>
    Array.from({ length: 1000 }, (_, row) => `${line(file, row)}\n`).join(''),
  );
}

export function largeReview(bench) {
  const { cwd } = bench.repository('reviewed', 10);
  writeFileSync(join(bench.root, 'agy'), LEG, { mode: 0o755 });
  for (const [file, text] of reviewedFiles().entries()) writeFileSync(join(cwd, `new-${file}.ts`), text);
  let [round, calls] = [0, 0];
  const [extra] = medians(5, () => {
    const { ms, stdout } = bench.run(
      [
        ...bench.cli,
        'review',
        '--json',
        '--legs',
        'agy,agy:claude-x,agy:gpt-x',
        '--focus',
        `Round ${round++}`,
      ],
      { cwd },
    );
    const { legs } = JSON.parse(stdout);
    calls = legs.reduce((sum, leg) => sum + leg.calls, 0);
    return ms - 1000 * Math.max(...legs.map((leg) => leg.elapsed_s));
  });
  report(
    'A 1 MB review by three legs',
    `${extra.toFixed(0)} ms beyond the slowest leg, ${calls} calls`,
    extra < 1000,
  );
}

/** A review of one line, and then of one staged line beside an unstaged edit, in a repository of 30,000 files. */
export function smallReview(bench) {
  const source = (index, value = index) => `export function get${index}() {\n  return ${value};\n}\n`;
  const { cwd } = bench.repository('large', 30_000, (index) => [`file-${index}.js`, source(index)]);
  const git = (...args) => bench.run(['git', ...args], { cwd });
  git('repack', '-adq');
  writeFileSync(join(bench.root, 'agy'), LEG.replace(`sleep ${SECONDS}\n`, ''), { mode: 0o755 });
  let round = 0;
  function reviewEdit(flags, env) {
    writeFileSync(join(cwd, 'folder-0/file-0.js'), source(0, ++round));
    if (flags.includes('--staged')) git('add', 'folder-0/file-0.js');
    return bench.runTimed([...bench.cli, 'review', '--legs', 'agy', ...flags], { cwd, env });
  }
  const [cpu] = medians(3, () => reviewEdit([]).cpu);
  const trace = join(bench.root, 'git-trace');
  reviewEdit([], { GIT_TRACE: trace });
  const count = readFileSync(trace, 'utf8').match(/trace: built-in: git /g).length;
  report(
    'A one-line review at 30,000 files',
    `${count} Git processes, ${cpu.toFixed(2)} s of CPU`,
    count <= 20 && cpu <= 0.7,
  );

  writeFileSync(join(cwd, 'folder-1/file-100.js'), source(100, 0));
  const [ms] = medians(3, () => reviewEdit(['--staged']).ms);
  report('The same, staged, on a dirty tree', `${ms.toFixed(0)} ms`, ms <= 1500);
}

/** A generated file of 2 MB in which every thirtieth line changes, so that the search for uses has many names. */
export function scatteredReview(bench) {
  const source = (call) =>
    Array.from({ length: 60_000 }, (_, row) => `export const v${row} = ${row % 30 ? 'f' : call}(${row});\n`);
  const { cwd } = bench.repository('scattered', 1, () => ['data.js', source('f').join('')]);
  writeFileSync(join(bench.root, 'agy'), LEG.replace(`sleep ${SECONDS}\n`, ''), { mode: 0o755 });
  writeFileSync(join(cwd, 'folder-0/data.js'), source('g').join(''));
  const { cpu } = bench.runTimed([...bench.cli, 'review', '--legs', 'agy'], { cwd });
  report('A review of 2,000 hunks in one file', `${cpu.toFixed(2)} s of CPU`, cpu <= 3);
}
