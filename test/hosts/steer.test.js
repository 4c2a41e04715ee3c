import { expect, test } from 'vitest';
import { envelope } from '../support/envelope.js';
import { createInbox, steeredCall } from '../support/steering.js';
import { createHostWorld, HOSTS } from './support/host-world.js';
import { TOOLS } from './support/replies.js';

const MESSAGE = 'Make it blue.';
const times = ({ body }) => JSON.stringify(body).split(MESSAGE).length - 1;

const COLOUR = { type: 'object', properties: { colour: { type: 'string' } }, required: ['colour'] };
const readStep = (vendor, path) =>
  vendor === 'claude'
    ? { tool: 'Read', input: { file_path: path } }
    : { tool: 'exec_command', input: { cmd: 'true' } };

/** Starts a job, and steers it while the model's second request waits. The model repeats `step` until it hears. */
async function steerJob(world, start, step, reply) {
  const cli = async (...args) => (await world.run([...args, '--json'])).json;
  const started = cli(...start, '--timeout', '50', '--prompt', 'Paint it red.');
  const steer = async () => cli('job', 'continue', (await started).job_id, '--now', MESSAGE);
  let sent;
  world.model.script(async (request) => {
    if (times(request) > 0) return reply;
    if (world.model.requests.length > 1) sent ??= steer();
    await sent;
    return step(request);
  });
  const { job_id } = await started;
  await cli('job', 'wait', job_id);

  expect(await cli('job', 'status', job_id)).toMatchObject({ state: 'done', turn: 1, turns: 2 });
  const last = world.model.requests.at(-1);
  expect(times(last)).toBe(1);
  expect(JSON.stringify(last.body)).toContain('Paint it red.');
  return cli('job', 'result', job_id);
}

test.each(HOSTS)('%s hears a message in a turn that would never have ended', async (vendor) => {
  const world = await createHostWorld();
  const step = readStep(vendor, world.write('a.txt', 'a'));
  const schema = world.write('schema.json', JSON.stringify(COLOUR));
  const start = ['job', 'start', '--vendor', vendor, '--schema', schema, '--idle-timeout', '40'];

  const report = await steerJob(world, start, () => step, { structured: { colour: 'blue' } });

  expect(report).toMatchObject({ classification: 'ok', attempts: vendor === 'claude' ? 1 : 2 });
  expect(JSON.parse(report.answer)).toEqual({ colour: 'blue' });
});

test.each(HOSTS)('a steered %s worker keeps its edits, and they are verified', async (vendor) => {
  const world = await createHostWorld();
  world.useSandbox().initRepo({ 'a.txt': 'a' });
  const step = ({ toolResults }) =>
    toolResults.length === 0 ? TOOLS[vendor].write('new.txt') : readStep(vendor, 'a.txt');
  const start = ['delegate', '--background', '--vendor', vendor, '--verify', 'test -f new.txt'];

  const report = await steerJob(world, start, step, { structured: envelope({ 'new.txt': 'created' }) });

  expect(report.outcome).toBe('verified');
  expect(world.git('diff', '--name-only', 'HEAD', report.branch)).toBe('new.txt\n');
});

test('Codex keeps its request when it is steered before the model has said anything', async () => {
  const world = await createHostWorld();
  const inbox = createInbox();
  world.model.script((request) => {
    if (times(request) > 0) return { text: 'Blue.' };
    inbox.say(MESSAGE);
    return new Promise(() => {});
  });

  const { report } = await steeredCall(world, { vendor: 'codex' }, { inbox });

  expect(report).toMatchObject({ classification: 'ok', answer: 'Blue.', attempts: 2 });
  expect(JSON.stringify(world.model.requests.at(-1).body).split('Paint it red.')).toHaveLength(2);
});

test.each([
  ['ok', { text: 'Blue.' }],
  ['failed', { status: 400, body: { error: { message: 'No.' } } }],
])(
  'Claude Code answers a message that comes as its turn ends, and that turn (%s) is judged',
  async (kind, reply) => {
    const world = await createHostWorld();
    const inbox = createInbox();
    world.model.script((request) => {
      if (times(request) > 0) return reply;
      inbox.say(MESSAGE);
      return { text: 'Red.' };
    });

    const { report, verdict } = await steeredCall(world, { vendor: 'claude' }, { inbox });

    expect(report.answer).toBe(kind === 'ok' ? 'Blue.' : null);
    expect(verdict.cause).not.toBe('several-results');
    expect(times(world.model.requests.at(-1))).toBe(1);
    expect(inbox.waiting()).toEqual([]);
  },
);
