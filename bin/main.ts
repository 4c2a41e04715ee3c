import { runCommandLine } from './cli/run.ts';

// A failed write is no reason to crash: `write` tells those who must know.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

runCommandLine(process.argv.slice(2)).then((exitCode) => {
  process.exitCode = exitCode;
});
