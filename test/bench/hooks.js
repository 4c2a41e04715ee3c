import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { medians, report } from './measure.js';

/** Both hooks, with a config file and 300 unread jobs of another repository. */
export function idleHooks(bench) {
  const home = join(bench.root, 'hooks');
  function write(name, text) {
    mkdirSync(dirname(join(home, name)), { recursive: true });
    writeFileSync(join(home, name), text);
  }
  write('agy-dispatch/config.yaml', 'strict: true\n');
  for (let index = 0; index < 300; index++) {
    const id = `job-${String(index).padStart(12, '0')}`;
    write(`records/jobs/${id}/job.json`, '{"state":"done","repository":"/elsewhere"}');
    write(`records/jobs/untold/%2Felsewhere/${id}`, '');
    write(`records/jobs/unread/%2Felsewhere/${id}.1`, '');
  }
  const options = {
    env: { AGY_DISPATCH_HOME: home, XDG_CONFIG_HOME: home },
    input: '{"session_id":"one","stop_hook_active":false}',
  };
  for (const hook of ['session-start', 'stop']) {
    const [node, ours] = medians(
      21,
      () => bench.run([process.execPath, '-e', '0']).ms,
      () => bench.run([...bench.cli, 'hook', hook], options).ms,
    );
    report(
      `hook ${hook} with nothing to do`,
      `${ours.toFixed(0)} ms, ${(ours / node).toFixed(2)} x node -e 0`,
      ours <= 2 * node,
    );
  }
}
