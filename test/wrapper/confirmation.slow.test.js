import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ASK_JSON, OVERLOAD, QUOTA, says, turns } from '../bin/calls.js';
import { createContext } from '../support/context.js';
import { createInProcessWorld } from '../support/in-process-world.js';
import { judgeStream } from '../support/judge.js';
import { createInbox } from '../support/steering.js';
import { result, say, stream } from '../support/streams.js';
import { createWorld } from '../support/world.js';

const PROMISE = 'I will now look at the file.';
const REFUSAL = 'Sorry, I cannot fulfill your request.';
const NOTICE = 'API Error: 529 Overloaded. Please try again later.';
const ANSWER = 'It waits 15 seconds.';
const CONFIRMS = { confirms: true };
const READ = { read: 'a.txt' };

/** Plays `script` to one call. A function among the turns is given the question, and returns what the model says. */
async function play(script, request = {}, context = {}) {
  const world = createWorld();
  world.write('a.txt', 'a');
  const toTurn = (turn) => {
    if (typeof turn !== 'function') return turn;
    const source = `export default ({ prompt }) => ({ steps: [{ say: (${turn})(prompt, /^@@final .*/m.exec(prompt)[0]) }] });`;
    return { module: world.write('../model.mjs', source) };
  };
  world.script(turns(...script.map(toTurn)));
  const whole = await createContext(world, context);
  const { report } = await whole.call({ prompt: 'How long does it wait?', ...request }, whole);
  const kept = report.partial_answer_file && readFileSync(report.partial_answer_file, 'utf8');
  return { world, report, kept };
}

test('a correct answer that reads like a notice is returned unaltered once the model confirms it', async () => {
  const world = createWorld(turns({ steps: [READ, { say: NOTICE }] }, CONFIRMS));
  world.write('a.txt', NOTICE);

  const { json } = await world.run(ASK_JSON);

  expect(json).toMatchObject({ classification: 'ok', answer: `${NOTICE}\n`, attempts: 2, files_read: 1 });
  expect(world.calls()[1].argv).toContain(json.conversation_id);
});

test.each([
  [says(PROMISE), 'truncated-answer'],
  [says(REFUSAL), 'vendor-error'],
  [says("I don't have any tools to read files."), 'config-conflict'],
  [
    says('<invoke name="Read">\n<parameter name="file_path">a.txt</parameter>\n</invoke>'),
    'truncated-answer',
  ],
  [says('[plan.md](file:///home/user/.gemini/antigravity-cli/brain/1/plan.md)'), 'truncated-answer'],
  [says(NOTICE), 'server-capacity'],
  [{ steps: [{ read: 'missing.txt' }, { say: ANSWER }] }, 'config-conflict'],
  [{ ...says(ANSWER), stderr: 'terminating 2 background task(s) on exit' }, 'truncated-answer'],
  [says(ANSWER), 'config-conflict', { web: true }],
])('%j is %s if the model only says it again', async (turn, classification, request = {}) => {
  const { report, kept } = await play([turn], request);
  expect(report).toMatchObject({ classification, answer: null, attempts: 2 });
  expect(kept).toBe(`${turn.steps.at(-1).say}\n`);
});

test.each([
  ['says that it cannot', says('@@cannot The file is gone.')],
  ['says nothing', { steps: [] }],
  ['only assents', says('OK')],
  ['assents in a sentence', says('Yes, my previous answer is final.')],
  ['assents in other words', says('Yes, that is my answer.')],
  ['only denies', says('No.')],
  ['works, and then only points back', { steps: [READ, { say: 'My previous answer stands.' }] }],
  ['quotes the line in a sentence', (_, line) => `Sending ${line} would be untrue.`],
  ['gives another code', says('@@final 12345678')],
  ['echoes the question', (prompt) => prompt],
  ['promises again', says('Let me check that.')],
  ['works, and then confirms the promise', { steps: [READ], ...CONFIRMS }],
  ['puts the line after another promise', (_, line) => `Let me check that.\n${line}`],
  ['is overloaded', OVERLOAD],
  ['confirms in a run that fails', { ...CONFIRMS, error: 'zork' }],
  ['confirms in another conversation', { ...CONFIRMS, newConversation: true }],
])('a promise is not confirmed by a model that %s', async (_, turn) => {
  const { report, kept } = await play([says(PROMISE), turn]);
  expect(report).toMatchObject({ classification: 'truncated-answer', answer: null, attempts: 2 });
  expect(kept).toContain(PROMISE);
});

test.each([
  ['in bold', (_, line) => `**${line}**`, NOTICE],
  ['in a fence', (_, line) => ['```text', line, '```'].join('\r\n'), NOTICE],
  ['after an assent', (_, line) => `Yes, that answer is final.\n${line}`, NOTICE],
  ['without its marks', (_, line) => line.slice(2), NOTICE],
  ['after a remark', (_, line) => `The reply above quotes the log, as you asked.\n${line}`, NOTICE],
  ['before a remark', (_, line) => `${line}\nThe request has been carried out.`, NOTICE],
  [
    'after a correction',
    (_, line) => `My last reply was wrong. It waits.\n${line}`,
    'My last reply was wrong. It waits.',
  ],
  ['after a new answer', (_, line) => `It waits 15 seconds.\n\n${line}`, ANSWER],
])('the line may come %s', async (_, turn, answer) => {
  expect((await play([says(NOTICE), turn])).report.answer).toBe(`${answer}\n`);
});

test('a short remark beside the line does not replace a long answer', async () => {
  const long = `${'The client waits, and then it sends the request again. '.repeat(10)}See below:`;
  const { report } = await play([says(long), (_, line) => `The colon was a slip.\n${line}`]);
  expect(report.answer).toBe(`${long}\n`);
});

test('a model that goes on may search and read, and its new reply is the answer', async () => {
  const { report } = await play([
    says(PROMISE),
    says('Let me search.\n@@files a'),
    { steps: [READ, { say: ANSWER }] },
  ]);
  expect(report).toMatchObject({ classification: 'ok', answer: `${ANSWER}\n`, attempts: 3, files_read: 1 });
});

test.each([
  ['a plain answer', [says(ANSWER)], {}, 1],
  [
    'an answer after a failed read and a good one',
    [{ steps: [{ read: 'b' }, READ, { say: ANSWER }] }],
    {},
    1,
  ],
  [
    'an answer after a daemon was ended',
    [{ ...says(ANSWER), stderr: 'terminating 1 daemon task(s) on exit' }],
    {},
    1,
  ],
  ['a note that may be a plan', [says(PROMISE)], { anyReplyCounts: true }, 1],
  [
    'an answer to a schema',
    [{ steps: [{ read: 'b' }], structured: { said: NOTICE } }],
    { schema: { json: { type: 'object' }, check: (value) => ({ value }) } },
    1,
  ],
  [
    'an answer from the web of an earlier run',
    [{ steps: [{ web: 'a' }, { say: PROMISE }] }, says(ANSWER)],
    { web: true },
    2,
  ],
])('%s raises no question', async (_, script, request, attempts) => {
  expect((await play(script, request)).report).toMatchObject({ classification: 'ok', attempts });
});

test('the reason why the model cannot is kept for the user, and never reaches the leader', async () => {
  const { report, kept } = await play([says(REFUSAL), says('@@cannot It is against my rules.')]);
  expect(kept).toBe(`${REFUSAL}\n\n@@cannot It is against my rules.\n`);
  expect(JSON.stringify(report)).not.toMatch(/fulfill|my rules/);
});

test.each([
  [QUOTA, 'cli-subscription-cap'],
  [{ steps: [{ command: 'true', leak: true }], ...CONFIRMS }, 'vendor-error'],
])('a second run that ends in %j is %s', async (turn, classification) => {
  expect((await play([says(NOTICE), turn])).report.classification).toBe(classification);
});

test('a reply cannot be confirmed once the caller has said more', async () => {
  const inbox = createInbox();
  const onFact = ({ type }) => type === 'result' && inbox.say('Say it in minutes.');
  const { report, world } = await play([says(NOTICE), CONFIRMS], {}, { inbox, onFact });
  expect(world.calls()[1].prompt).toContain('Say it in minutes.');
  expect(report.answer).toBeNull();
});

test.each([
  [{ input_tokens: 0, output_tokens: 0 }, 'vendor-error'],
  [{ input_tokens: 9, output_tokens: 3 }, 'ok'],
  [{}, 'ok'],
  [undefined, 'ok'],
])('a saved reply in unknown words with the usage %j is %s', async (usage, classification) => {
  const response = 'Dieser Dienst macht Pause.';
  const world = createInProcessWorld();
  world.write('saved', stream(say(response), result({ response, usage })));
  const { json } = await world.run(['classify', join(world.project, 'saved'), '--json']);
  expect(json.classification).toBe(classification);
});

test('a notice in a later turn shows in its own step, since the result counts the whole conversation', async () => {
  const response = 'Dieser Dienst macht Pause.';
  const reply = {
    step_type: 'agent_response',
    state: 'DONE',
    text_delta: response,
    usage: { output_tokens: 0 },
  };
  const step = `${JSON.stringify({ event: 'step_update', step_update: reply })}\n`;
  const stdout = stream(step, result({ response, usage: { output_tokens: 500 } }));
  expect((await judgeStream({ stdout })).cause).toBe('notice');
});

test.each([
  [{ status: 'ERROR', error: 'not logged in' }, 'sign-in'],
  [{ finished_reason: 'print_timeout' }, 'vendor-timeout'],
  [{ denied_actions: [{ action: 'command' }] }, 'denied'],
])('a reply that reads as a notice does not outrank the failure %j', async (ending, cause) => {
  const stdout = stream(say(NOTICE), result({ response: NOTICE, ...ending }));
  expect((await judgeStream({ stdout })).cause).toBe(cause);
});

test("a resumed turn with no step of the model's gives no answer, even if its response repeats the old JSON", async () => {
  const input = { step_index: 4, step_type: 'user_input', state: 'DONE' };
  const step = `${JSON.stringify({ event: 'step_update', step_update: input })}\n`;
  const stdout = stream(step, result({ response: '{"a":1}', structured_output: { a: 1 } }));
  expect((await judgeStream({ stdout })).token).toBe('schema-fail');
});
