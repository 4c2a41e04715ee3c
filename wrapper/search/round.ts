import { maskSecrets } from '../../base/secrets/find.ts';
import { clip, plural } from '../../base/text.ts';
import type { Asking } from '../call/request.ts';
import { MAX_PER_ROUND, MAX_REQUEST_CHARS } from './request.ts';

export interface Result {
  text: string;
  hits: number;
  complete: boolean;
}

interface Answering {
  /** What the model is told before the results. */
  lead: string;
  verb: string;
  /** Gives only a text for a request that was not run. */
  run(line: string): Promise<Result | string>;
}

/** Runs the requests of one turn, and notes each in the read audit. */
export async function answerEach(
  { lines, turnsLeft, audit }: Asking,
  { lead, verb, run }: Answering,
): Promise<string> {
  const parts = [lead];
  for (const line of lines.slice(0, MAX_PER_ROUND)) {
    const request = clip(maskSecrets(line), MAX_REQUEST_CHARS);
    const result =
      line.length > MAX_REQUEST_CHARS
        ? `Not run: it is over ${MAX_REQUEST_CHARS} characters long.`
        : await run(line);
    const wasRun = typeof result !== 'string';
    if (wasRun) audit.addSearch({ request, hits: result.hits, complete: result.complete });
    parts.push(`You asked ${JSON.stringify(request)}:\n${wasRun ? result.text : result}`);
  }
  if (lines.length > MAX_PER_ROUND) parts.push(`Only the first ${MAX_PER_ROUND} requests were run.`);
  return [...parts, `Go on with the request. You may ${verb} in ${plural(turnsLeft, 'more turn')}.`].join(
    '\n\n',
  );
}
