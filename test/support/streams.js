// Lines of agy's stream. A step is a function of its index, which `stream` gives it.
const conversation_id = '00000000-0000-4000-8000-000000000001';

const line = (event, payload) => `${JSON.stringify({ event, [event]: { conversation_id, ...payload } })}\n`;

export const init = (fields) =>
  `${JSON.stringify({ event: 'init', conversation_id, init: { cwd: '/project', tools: [], ...fields } })}\n`;

export const say = (text_delta) => (step_index) =>
  line('step_update', { step_index, state: 'DONE', step_type: 'agent_response', text_delta });

/** A tool's two updates. With `error` it ends in ERROR. */
export const tool =
  (name, parameters = {}, { output, error } = {}) =>
  (step_index) => {
    const update = (state, info) =>
      line('step_update', {
        step_index,
        state,
        step_type: 'tool',
        tool_name: name,
        tool_info: { name, parameters, ...info },
      });
    const end = error
      ? update('ERROR', { error: { type: 'TOOL_ERROR', message: error } })
      : update('DONE', { output });
    return update('ACTIVE') + end;
  };

export const read = (Path, outcome) => tool('read_file', { Path }, outcome);

export const result = (fields) => line('result', { status: 'SUCCESS', response: '', ...fields });

export const failure = (error, fields) => result({ status: 'ERROR', error, ...fields });

/** `init`, then each step or ready line. */
export const stream = (...parts) =>
  init() + parts.map((part, index) => (typeof part === 'function' ? part(index) : part)).join('');

/** The AGY_ERROR line of stderr. */
export const typedError = (short_error, fields) =>
  `AGY_ERROR: ${JSON.stringify({ short_error, ...fields })}\n`;
