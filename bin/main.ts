import { USAGE_EXIT } from '../classifier/tokens.ts';
import { hasCode } from '../wrapper/errors.ts';
import { runCommandLine } from './cli/run.ts';

process.stderr.on('error', () => {});
// A reader that has gone away wants no more. One that will find a cut file must not be told that all is well.
process.stdout.on('error', (error: Error) => {
  if (hasCode(error, 'EPIPE', 'ECONNRESET', 'ENOTCONN')) return;
  process.stderr.write(`agy-dispatch: cannot write to stdout: ${error.message}\n`);
  process.exitCode ||= USAGE_EXIT;
});

runCommandLine(process.argv.slice(2)).then((exitCode) => {
  if (exitCode !== 0) process.exitCode = exitCode;
});
