import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { envelope } from '../support/envelope.js';
import { medians, report } from './measure.js';

export function largeGate(bench) {
  const gateOn = (name, files) => {
    const { cwd, head } = bench.repository(name, files);
    const path = join(bench.root, 'envelope.json');
    writeFileSync(path, JSON.stringify(envelope({ 'folder-0/file-0.txt': 'modified' })));
    writeFileSync(join(cwd, 'folder-0/file-0.txt'), 'edited\n');
    return {
      cwd,
      measure: () =>
        bench.run([...bench.cli, 'gate', '--envelope', path, '--base', head, '--verify', 'true'], { cwd }).ms,
    };
  };
  const [tiny, large] = [gateOn('tiny', 1), gateOn('large', 50_000)];
  const [status, startUp, gate] = medians(
    11,
    () => bench.run(['git', 'status', '--porcelain'], { cwd: large.cwd }).ms,
    tiny.measure,
    large.measure,
  );
  const figure = `${gate.toFixed(0)} ms: start-up (${startUp.toFixed(0)} ms) + ${((gate - startUp) / status).toFixed(2)} x git status (${status.toFixed(0)} ms)`;
  report('gate on 50,000 files', figure, gate < startUp + 3 * status);
}
