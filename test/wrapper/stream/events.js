import { Fold } from '../../../wrapper/stream/fold.ts';
import { agy } from '../../../wrapper/vendors/agy/index.ts';
import { AgyReader } from '../../../wrapper/vendors/agy/reader.ts';

export const update = (fields) => ({ event: 'step_update', step_update: { state: 'DONE', ...fields } });
export const say = (text_delta) => update({ step_index: 99, step_type: 'agent_response', text_delta });
export const result = (fields) => ({
  event: 'result',
  result: { status: 'SUCCESS', response: 'Yes', ...fields },
});
export const ANSWER = [say('Yes'), result()];

export function tool(name, parameters = {}, { error, step_index = 1 } = {}) {
  const tool_info = { name, parameters, error: error && { type: 'TOOL_ERROR', message: error } };
  return update({
    step_index,
    step_type: 'tool',
    state: error ? 'ERROR' : 'DONE',
    tool_name: name,
    tool_info,
  });
}

/** A string stands for a raw line. */
export const encode = (events) =>
  Buffer.from(
    events.map((event) => `${typeof event === 'string' ? event : JSON.stringify(event)}\n`).join(''),
  );

export function foldChunks(chunks, { stderr = [], exit = 0, ...options } = {}) {
  const folding = new Fold({
    vendor: agy,
    reader: new AgyReader(),
    profile: 'review',
    cwd: '/project',
    ...options,
  });
  for (const chunk of chunks) folding.stdout.push(chunk);
  for (const chunk of stderr) folding.stderr.push(chunk);
  return folding.finish({ exit_code: exit, deadline_hit: false });
}

export const fold = (events, options) => foldChunks([encode(events)], options);

export function split(bytes, cuts) {
  const ends = [...cuts.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b), bytes.length];
  return ends.map((end, index) => bytes.subarray(ends[index - 1] ?? 0, end));
}
