import { closeSync, mkdirSync, openSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { FRESH_NODE, medians, report } from './measure.js';

const id = '00000000-0000-4000-8000-000000000001';
const line = (event, payload) => `${JSON.stringify({ event, conversation_id: id, [event]: payload })}\n`;
const INIT = line('init', {});
const RESULT = line('result', { conversation_id: id, status: 'SUCCESS', response: 'OK\n' });
const CONFIG = `# Settings as a user would write them.
vendors:
  agy:
    effort: high
    timeout: 900
review:
  legs: [agy, codex]
never_send:
  - ~/clients/private
`;

export function wholeCall(bench) {
  const stream = join(bench.root, 'instant.ndjson');
  writeFileSync(stream, INIT + RESULT);
  bench.vendor(stream);
  const { cwd } = bench.repository('small', 200);
  const configHome = join(bench.root, 'configured');
  mkdirSync(join(configHome, 'agy-dispatch'), { recursive: true });
  writeFileSync(join(configHome, 'agy-dispatch/config.yaml'), CONFIG);
  const configured = { XDG_CONFIG_HOME: configHome, AGY_DISPATCH_HOME: join(configHome, 'state') };
  const call =
    (env, ...flags) =>
    () =>
      bench.run([...bench.cli, '--prompt', 'Hello', ...flags], { cwd, env }).ms;
  const [node, ...calls] = medians(
    60,
    () => bench.run([process.execPath, '-e', '0']).ms,
    call(configured, '--sandbox', 'permissive'),
    call(configured),
    call({}),
  );
  const rows = [
    ['A permissive call to an instant vendor', 2.8],
    ['A read-only call, inside its boundary', 3],
    ['The same call with no config file', 3],
  ];
  for (const [index, [label, target]] of rows.entries()) {
    const ms = calls[index];
    const figure = `${ms.toFixed(0)} ms, ${(ms / node).toFixed(2)} x node -e 0 (${node.toFixed(0)} ms)`;
    report(label, figure, ms <= target * node);
  }
}

export function longStreams(bench) {
  const peak = join(bench.root, 'peak.cjs');
  writeFileSync(peak, 'process.on("exit", () => console.log(process.resourceUsage().maxRSS))');
  for (const megabytes of [10, 50, 100]) {
    bench.vendor(writeStream(join(bench.root, 'long.ndjson'), megabytes));
    const peaks = [];
    const [ms] = medians(3, () => {
      const { ms, stdout } = bench.run([...FRESH_NODE, '-r', peak, bench.cli[1], '--prompt', 'Hello']);
      peaks.push(Number(stdout.trim().split('\n').at(-1)) / 1024);
      return ms;
    });
    const most = Math.max(...peaks);
    report(
      `A ${megabytes} MB stream`,
      `${(ms / 1000).toFixed(2)} s, peak ${most.toFixed(0)} MB`,
      ms < 2000 && most < 150,
    );
  }
}

/** Reads of distinct files between pieces of text, in lines as short as agy's. */
function writeStream(path, megabytes) {
  const file = openSync(path, 'w');
  let bytes = writeSync(file, INIT);
  for (let index = 0; bytes < megabytes * 1e6; index += 2) {
    const read = {
      step_index: index,
      step_type: 'tool',
      tool_name: 'read_file',
      tool_info: { name: 'read_file', parameters: { Path: `/project/${index}.ts` } },
    };
    const text = {
      step_index: index + 1,
      step_type: 'agent_response',
      state: 'DONE',
      text_delta: 'Reading on. '.repeat(10),
    };
    const steps = [{ ...read, state: 'ACTIVE' }, { ...read, state: 'DONE' }, text];
    bytes += writeSync(file, steps.map((step) => line('step_update', step)).join(''));
  }
  writeSync(file, RESULT);
  closeSync(file);
  return path;
}
