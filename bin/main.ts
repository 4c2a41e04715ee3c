import { runCommandLine } from './cli/run.ts';

// A reader that has gone away is no reason to crash: `print` tells those who must know.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

runCommandLine(process.argv.slice(2)).then((exitCode) => {
  process.exitCode = exitCode;
});
