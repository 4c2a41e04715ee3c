import { judgeRun } from '../../wrapper/call/judge.ts';
import { Fold } from '../../wrapper/stream/fold.ts';
import { AgyReader } from '../../wrapper/vendors/agy/reader.ts';
import { ClaudeReader } from '../../wrapper/vendors/claude/reader.ts';
import { codexReader } from '../../wrapper/vendors/codex/reader.ts';
import { GeminiReader } from '../../wrapper/vendors/gemini/reader.ts';
import { vendorNamed } from '../../wrapper/vendors/index.ts';
import { failure, stream } from './streams.js';

const READERS = {
  agy: () => new AgyReader(),
  claude: () => new ClaudeReader(),
  codex: () => codexReader,
  gemini: () => new GeminiReader(),
};

/** Folds a run with no process. Other options are the fold's; `stdout` may be a list of chunks. */
export function foldStream({ stdout = '', stderr = '', exit = 0, deadline = false, vendor, ...options }) {
  const reader = READERS[vendor ?? 'agy']();
  const fold = new Fold({ vendor: vendorNamed(vendor), reader, profile: 'permissive', ...options });
  for (const chunk of [stdout].flat()) fold.stdout.push(Buffer.from(chunk));
  fold.stderr.push(Buffer.from(stderr));
  return fold.finish({ exit_code: exit, deadline_hit: deadline });
}

export const judgeStream = (run) => judgeRun(foldStream(run).evidence);

/** The verdict on a run that has only this error in its result. */
export const judgeError = (error) => judgeStream({ stdout: stream(failure(error)), exit: 3 });
