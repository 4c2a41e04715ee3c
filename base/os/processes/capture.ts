import { type Ending, type Launch, supervise } from './supervise.ts';

export interface Captured extends Ending {
  stdout: string;
  stderr: string;
}

const MAX_BYTES = 1 << 20;

/** Runs a short, supervised program, and keeps the first megabyte of each stream. */
export async function capture(launch: Launch): Promise<Captured> {
  const stdout = collector();
  const stderr = collector();
  const ending = await supervise(launch, stdout.add, stderr.add).ended;
  return { ...ending, stdout: stdout.text(), stderr: stderr.text() };
}

function collector() {
  const chunks: Buffer[] = [];
  let length = 0;
  return {
    add(chunk: Buffer) {
      if (length < MAX_BYTES) chunks.push(chunk);
      length += chunk.length;
    },
    text: () => Buffer.concat(chunks).toString(),
  };
}
