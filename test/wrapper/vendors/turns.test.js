import { mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createInProcessWorld } from '../../support/in-process-world.js';
import { foldStream, judgeStream } from '../../support/judge.js';
import { failure, init, read, result, say, stream, typedError } from '../../support/streams.js';
import { createWorld } from '../../support/world.js';

const lines = (...events) => events.map((event) => `${JSON.stringify(event)}\n`).join('');
const step = (step_type, fields) => (step_index) =>
  lines({ event: 'step_update', step_update: { step_index, step_type, state: 'DONE', ...fields } });
const heard = step('user_input');
const reply = (text_delta, fields) =>
  step('agent_response', { text_delta, usage: { output_tokens: 9 }, ...fields });
/** The steps of a resumed turn go on counting from the earlier ones. */
const resumed = (...parts) => stream('', '', heard, ...parts);

describe("agy's resumed turn, when its result holds an error", () => {
  const OLD = 'failed to construct executor: plan model not specified';
  const ending = (error = OLD, fields) =>
    failure(error, { response: 'Blue.', finished_reason: 'error', ...fields });
  const good = resumed(reply('Blue.'), ending());

  test('is ok if the turn ended well and the error cannot be its own', async () => {
    expect((await judgeStream({ stdout: good })).token).toBe('ok');
  });

  test.each([
    ['is the first turn', stream(heard, reply('Blue.'), ending())],
    ['may have had that error itself', resumed(reply('Blue.'), ending('request failed: Bad Gateway'))],
    ['has an error step', resumed(step('error_message'), reply('Blue.'), ending())],
    ['did not finish its reply', resumed(reply('Blue.', { state: 'ACTIVE' }), ending())],
    ['was billed for no reply', resumed(say('Blue.'), ending())],
    ['ended on a tool', resumed(reply('Blue.'), read('/project/a'), ending())],
    ['timed out', resumed(reply('Blue.'), ending(OLD, { finished_reason: 'print_timeout' }))],
    ['exits with a failure', good, '', 3],
    ['reports it on stderr', good, `error: ${OLD}\n`],
    ['has a typed error', good, typedError(OLD)],
  ])('is not ok if it %s', async (_title, stdout, stderr, exit) => {
    expect((await judgeStream({ stdout, stderr, exit })).token).not.toBe('ok');
  });

  test('is ok if an earlier turn ended with that very error', async () => {
    const world = createInProcessWorld();
    const BUSY = 'The model is overloaded.';
    const stdouts = [
      stream(failure(BUSY)),
      resumed(reply('Blue.'), ending(BUSY)),
      resumed(reply('Blue.'), ending('zork')),
    ];
    const ask = ['call', '--prompt', 'Go', '--sandbox', 'permissive', '--json'];
    const resume = [...ask, '--conversation', JSON.parse(init()).conversation_id];
    world.script({ turns: stdouts.map((stdout) => ({ raw: { stdout, stderr: '', exit: 0 } })) });

    expect((await world.run(resume)).json).toMatchObject({ answer: 'Blue.', attempts: 2 });
    expect((await world.run(resume)).json.classification).toBe('vendor-error');
  });
});

describe("agy's structured output", () => {
  const schema = { json: {}, check: (value) => ({ value }) };
  const ending = (response) => result({ response, structured_output: { turn: 1 } });

  test.each([
    ['counts in a first turn', stream(heard, ending('')), { turn: 1 }],
    ['counts after a finish step', resumed(step('finish'), ending('')), { turn: 1 }],
    ["gives way to this turn's JSON", resumed(say('{"turn":2}'), ending('{"turn":2}')), { turn: 2 }],
  ])('%s', (_title, stdout, value) => {
    expect(foldStream({ stdout, schema }).answer.value).toEqual(value);
  });

  test.each([
    ['prose', resumed(say('As above.'), ending('As above.'))],
    ['nothing', resumed(ending(''))],
    ['a finish step that failed', resumed(step('finish', { state: 'ERROR' }), ending(''))],
  ])("is an earlier turn's when a resumed turn gave %s", async (_title, stdout) => {
    expect((await judgeStream({ stdout, schema })).token).toBe('schema-fail');
  });
});

test('a daemon that agy ends at exit does not fail the answer', async () => {
  const server = step('tool', { state: 'ACTIVE', tool_name: 'run_command' });
  const stdout = stream(
    server,
    reply('It listens on port 80.'),
    result({ response: 'It listens on port 80.' }),
  );
  expect((await judgeStream({ stdout, stderr: 'terminating 2 daemon task(s) on exit\n' })).token).toBe('ok');
});

describe('Claude Code', () => {
  const ended = (text, num_turns, fields) => ({
    type: 'result',
    subtype: 'success',
    result: text,
    num_turns,
    usage: { output_tokens: num_turns },
    ...fields,
  });
  const blocked =
    'UserPromptSubmit operation blocked by hook:\ninvalid API key\n\nOriginal prompt: Resets in 2h?';

  test.each([
    ['an empty result before the answer', 'complete', [ended('', 0), ended('Blue.', 1)]],
    ['an empty result alone', 'no-answer', [ended('', 0)]],
    ['a failure before the answer', 'several-results', [ended('', 0, { is_error: true }), ended('Blue.', 1)]],
    ['a prompt that a hook blocked', 'prompt-blocked', [ended(blocked, 0)]],
  ])('%s is %s', async (_title, cause, events) => {
    const verdict = await judgeStream({ vendor: 'claude', stdout: lines(...events) });
    expect(verdict).toMatchObject({ cause, retryAfterSeconds: null });
  });
});

test("Codex's notices do not fail the answer that follows them", async () => {
  const item = (fields) => ({ type: 'item.completed', item: { id: fields.type, ...fields } });
  const stdout = lines(
    item({ type: 'error', message: 'Service tier `flex` is not supported for model `x`.' }),
    item({ type: 'agent_message', text: 'Blue.' }),
    { type: 'turn.completed', usage: { output_tokens: 3 } },
  );
  expect((await judgeStream({ vendor: 'codex', stdout })).token).toBe('ok');
});

test('agy is found in ~/.local/bin when PATH lacks that folder, unless a pin is required', async () => {
  const world = createWorld();
  mkdirSync(join(world.home, '.local/bin'), { recursive: true });
  renameSync(join(world.bin, 'agy'), join(world.home, '.local/bin/agy'));
  const ask = ['ask', '--prompt', 'Go'];

  expect((await world.run(ask)).code).toBe(0);
  const pinned = await world.run(ask, { env: { AGY_DISPATCH_REQUIRE_PINNED_VENDOR: '1' } });
  expect(pinned.stderr).toContain('not pinned');
});
