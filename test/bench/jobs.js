import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { medians, report } from './measure.js';

export function jobList(bench) {
  const [empty, seed, full] = ['empty', 'seed', 'full'].map((name) => ({
    env: { AGY_DISPATCH_HOME: join(bench.root, name) },
  }));
  const stream = join(bench.root, 'job.ndjson');
  writeFileSync(stream, '{"event":"result","result":{"status":"SUCCESS","response":"OK"}}\n');
  bench.vendor(stream);
  const id = bench.run([...bench.cli, 'job', 'start', '--prompt', 'Hello'], seed).stdout.trim();
  bench.run([...bench.cli, 'job', 'wait', id], seed);

  const record = readFileSync(join(bench.root, 'seed/records/jobs', id, 'job.json'), 'utf8');
  for (let index = 0; index < 1000; index++) {
    const copy = `job-${String(index).padStart(12, '0')}`;
    mkdirSync(join(bench.root, 'full/records/jobs', copy), { recursive: true });
    writeFileSync(join(bench.root, 'full/records/jobs', copy, 'job.json'), record.replace(id, copy));
  }
  const list = (home) => () => bench.run([...bench.cli, 'job', 'list'], home).ms;
  const [none, many] = medians(21, list(empty), list(full));
  report(
    'job list with 1,000 jobs',
    `${many.toFixed(0)} ms, ${(many / none).toFixed(2)} x with none (${none.toFixed(0)} ms)`,
    many < 2 * none,
  );
}
