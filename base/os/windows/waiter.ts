// A program of its own, which does on Windows what the shell script in ../waiter.ts does elsewhere.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { tryOr } from '../../errors.ts';
import { program } from '../processes/programs.ts';
import { collectSignals } from './presence.ts';

const POLL_MS = 500;

async function wait(executable: string, jobs: string): Promise<void> {
  const [, ids = '', input] = /^(.*)\n([\s\S]*)/.exec(await text(process.stdin)) ?? [];
  if (!input) return;
  let isWoken = false;
  function act(): void {
    if (!ids.split(' ').some((id) => existsSync(`${jobs}/active/${id}`))) process.exit();
    if (!isWoken) return;
    isWoken = false;
    const file = existsSync(executable)
      ? executable
      : tryOr(() => readFileSync(`${jobs}/program`, 'utf8'), '');
    if (!existsSync(file)) return;
    if (spawnSync(...program(process.execPath, [file, 'job', 'release'], { input })).status !== 0)
      process.exit();
  }
  process.on('SIGTERM', () => process.exit());
  process.on('SIGUSR1', () => {
    isWoken = true;
  });
  collectSignals();
  setInterval(act, POLL_MS);
}

wait(process.argv[2] ?? '', process.argv[3] ?? '');
