import { PassThrough, Readable } from 'node:stream';
import { tryOr } from '../../base/errors.ts';
import { collectWarnings } from '../../base/warnings.ts';
import { runCommandLine } from '../../bin/cli/run.ts';
import { enter } from './context.js';

/**
 * Like `world.run`, but in this process, for tables of refusals and of help. A command that gets as far as a vendor
 * or a job belongs with `world.run`.
 */
export async function runInProcess(world, args, { env, input = '' } = {}) {
  enter(world, env);
  process.chdir(world.project);
  const output = { stdout: '', stderr: '' };
  const collect = (name) =>
    new PassThrough().setEncoding('utf8').on('data', (text) => {
      output[name] += text;
    });
  const streams = {
    stdin: Readable.from([Buffer.from(input)]),
    stdout: collect('stdout'),
    stderr: collect('stderr'),
  };
  const code = await withStreams(streams, () => collectWarnings(() => runCommandLine(args)));
  return {
    code,
    ...output,
    json: args.includes('--json') ? tryOr(() => JSON.parse(output.stdout)) : undefined,
  };
}

/** Puts streams in the place of this process's own while `action` runs, and takes away the signal handlers that it adds. */
async function withStreams(streams, action) {
  const originals = Object.getOwnPropertyDescriptors(process);
  const handlers = ['SIGINT', 'SIGTERM', 'SIGHUP'].map((signal) => [signal, process.listeners(signal)]);
  for (const [name, value] of Object.entries(streams))
    Object.defineProperty(process, name, { value, configurable: true });
  try {
    return await action();
  } finally {
    for (const name of Object.keys(streams)) Object.defineProperty(process, name, originals[name]);
    for (const [signal, before] of handlers)
      for (const handler of process.listeners(signal))
        if (!before.includes(handler)) process.off(signal, handler);
  }
}
