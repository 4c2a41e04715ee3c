import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { envelope } from '../support/envelope.js';
import { reviewReply } from '../support/reviewer.js';
import { createHostWorld } from './support/host-world.js';
import { eventStream, inTurn } from './support/model-server.js';
import { TOOLS } from './support/replies.js';

const CALL = ['call', '--vendor', 'codex', '--json', '--repair-mode', '--prompt', 'Go'];
const { read, shell, write } = TOOLS.codex;

const http = (status, code, message = 'No.') => ({ status, body: { error: { code, type: code, message } } });
const failed = (code, message = 'No.') =>
  eventStream([{ type: 'response.failed', response: { error: { code, message } } }]);
const HALF = {
  type: 'response.output_item.done',
  item: { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Half' }] },
};
const incomplete = (reason) =>
  eventStream([HALF, { type: 'response.incomplete', response: { id: 'r', incomplete_details: { reason } } }]);

test.concurrent.for([
  ['400 context_length_exceeded', 'token-limit', http(400, 'context_length_exceeded')],
  ['400 content_filter', 'vendor-error', http(400, 'content_filter')],
  ['400 cyber_policy', 'vendor-error', http(400, 'cyber_policy', '')],
  ['400 invalid_json_schema', 'config-conflict', http(400, 'invalid_json_schema')],
  ['401', 'oauth-env', http(401, 'invalid_api_key')],
  ['402', 'cli-subscription-cap', http(402)],
  ['403', 'oauth-env', http(403)],
  ['404 for a model', 'config-conflict', http(404, 'model_not_found', 'The model `x` does not exist.')],
  ['408', 'server-capacity', http(408)],
  ['413', 'token-limit', http(413)],
  ['429 slow_down', 'server-capacity', http(429, 'slow_down')],
  ['429 flex_unavailable', 'server-capacity', http(429, 'flex_unavailable')],
  ['429 insufficient_quota', 'cli-subscription-cap', http(429, 'insufficient_quota')],
  ['429 credit_balance_exhausted', 'cli-subscription-cap', http(429, 'credit_balance_exhausted')],
  ['429 usage_not_included', 'cli-subscription-cap', http(429, 'usage_not_included')],
  ['500', 'server-capacity', http(500)],
  ['502', 'server-capacity', http(502)],
  ['503 server_is_overloaded', 'server-capacity', http(503, 'server_is_overloaded')],
  [
    'response.failed server_error',
    'server-capacity',
    failed('server_error', 'The server had an error while processing your request.'),
  ],
  // Codex drops this code and prints only the message, which here names no cause.
  ['response.failed in unknown words', 'unknown', failed('server_error')],
  ['response.failed rate_limit_exceeded', 'server-capacity', failed('rate_limit_exceeded')],
  [
    'response.failed project_spend_limit_exceeded',
    'cli-subscription-cap',
    failed('project_spend_limit_exceeded'),
  ],
  ['response.failed bio_policy', 'vendor-error', failed('bio_policy', '')],
  [
    'response.failed misalignment_policy_violation',
    'vendor-error',
    failed('misalignment_policy_violation', ''),
  ],
  ['response.incomplete content_filter', 'vendor-error', incomplete('content_filter')],
  ['response.incomplete max_output_tokens', 'truncated-answer', incomplete('max_output_tokens')],
  ['a cut stream', 'server-capacity', eventStream([HALF])],
  ['an empty turn', 'extraction-error', eventStream([{ type: 'response.completed', response: { id: 'r' } }])],
])('%s is %s', async ([, classification, reply], { onTestFinished }) => {
  const world = await createHostWorld({ model: () => reply }, onTestFinished);

  const { json } = await world.run(CALL);

  expect(json).toMatchObject({ classification, answer: null });
  expect(world.model.requests).not.toHaveLength(0);
});

test('a refused connection is server-capacity', async () => {
  const world = await createHostWorld();
  await world.model.close();

  expect((await world.run(CALL)).json).toMatchObject({
    classification: 'server-capacity',
    reason: 'the connection to the model failed',
  });
});

// Codex leaves a command out of its stream when it fails with the first of these, and shows it with the second.
const HIDDEN = 'bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted';
const SHOWN = 'bwrap: No permissions to create a new namespace';
const NO_SANDBOX = expect.stringContaining('own sandbox did not start');

/** Codex takes the first bwrap on PATH whose help lists the flags that it needs. */
async function createBrokenWorld(model, error = HIDDEN) {
  const world = await createHostWorld({ model });
  const help = `[ "$1" = --help ] && echo '--argv0 --perms --as-pid-1 --ro-bind-fd' && exit`;
  writeFileSync(join(world.bin, 'bwrap'), `#!/bin/sh\n${help}\necho '${error}' >&2\nexit 1\n`, {
    mode: 0o755,
  });
  return world;
}

describe.runIf(process.platform === 'linux')('the sandbox', () => {
  test.each([HIDDEN, SHOWN])('fails a run when it cannot start: %s', async (error) => {
    const world = await createBrokenWorld(inTurn(read('notes.txt'), { text: 'All is well.' }), error);

    const { json } = await world.run(CALL);

    expect(world.model.requests.at(-1).toolResults[0]).toContain(error);
    expect(json).toMatchObject({ classification: 'config-conflict', reason: NO_SANDBOX, answer: null });
  });

  test.each([HIDDEN, SHOWN])('is not blamed for a file that reads: %s', async (error) => {
    const world = await createHostWorld({ model: inTurn(shell('cat ci.log; exit 1'), { text: 'Read.' }) });
    world.write('ci.log', `${error}\n`);

    const { json } = await world.run(CALL);

    expect(world.model.requests.at(-1).toolResults[0]).toContain(error);
    expect(json).toMatchObject({ classification: 'ok', answer: 'Read.', warnings: [] });
  });

  test('is not needed by a run that tries no command', async () => {
    const world = await createBrokenWorld(() => ({ text: 'Four.' }));

    expect((await world.run(CALL)).json.classification).toBe('ok');
  });

  test('keeps a review leg from being counted when it cannot start', async () => {
    const world = await createBrokenWorld(
      inTurn(read('app.js'), ({ user }) => ({ structured: reviewReply(user) })),
    );
    world.initRepo();
    world.write('app.js', 'export const one = 1;\n');

    const { json } = await world.run(['review', '--json', '--legs', 'codex']);

    expect(json.verdict).not.toBe('pass');
    expect(json.legs).toMatchObject([{ classification: 'config-conflict', reason: NO_SANDBOX }]);
  });

  test('keeps a worker from being verified when it cannot start', async () => {
    const world = await createBrokenWorld(inTurn(write('new.txt'), { structured: envelope({}) }));
    world.initRepo();

    const { json } = await world.run([
      'delegate',
      '--json',
      '--vendor',
      'codex',
      '--verify',
      'true',
      '--no-confine',
      '--prompt',
      'Go',
    ]);

    expect(json.outcome).not.toBe('verified');
    expect(JSON.stringify(json)).toEqual(NO_SANDBOX);
  });
});
