import { expect, test } from 'vitest';
import { createInProcessWorld } from '../support/in-process-world.js';
import { judgeError, judgeStream } from '../support/judge.js';
import { EMPTY, failed, propose, teach } from './learning/lessons.js';

// These errors are composed by a model, and model-labelled.
test.each([
  ['sign-in', 'ExpiredCredentials'],
  ['sign-in', 'The server rejected the security token'],
  ['api-key', 'The API key was rejected'],
  ['eligibility', 'Your licence has lapsed'],
  ['eligibility', 'Your subscription was disabled'],
  ['filtered', 'Withheld under the content policy'],
  ['quota', 'Included usage is exhausted'],
  ['credits', 'Your balance is negative'],
  ['context', 'The history does not fit'],
  ['cut', 'truncated reply'],
  ['filtered', 'Moderation was triggered'],
  ['model', 'We have decommissioned that model'],
  ['invocation', 'These two options are mutually exclusive'],
  ['settings', 'Duplicate key in the profile'],
  ['outdated', 'Your version is below the minimum'],
  ['certificate', 'untrusted certificate'],
  ['network', 'The websocket was dropped'],
  ['network', 'request to https://api.example.invalid/v1 failed, reason:'],
  ['throttled', '429 No lane is free'],
  ['overload', 'The backend is degraded'],
])('a sign of %s is a guess: %s', async (cause, error) => {
  expect(await judgeError(error)).toMatchObject({ cause, open: true });
});

test.each([
  ['two classes', 'The certificate was rejected, and your balance is negative'],
  ['two sentences', 'Loaded the certificate. The widget was rejected'],
  ['a passing fault that forbids a retry', 'The websocket was dropped. Do not retry.'],
  ['the label of a refusal', 'INVALID_ARGUMENT (code 400): the model zorked'],
  ['a part that the vendor can do without', 'The websocket of an MCP server was dropped'],
  ['only a possibility', 'zork (response may be truncated)'],
  ['what a plan permits', 'Automated access is not permitted under your subscription.'],
  ['what a licence allows', 'Your licence does not allow automation'],
  ['what a policy permits', 'Company policy does not permit this login'],
  ['what a policy bars', 'This organization is blocked under a workspace policy'],
  ['no known subject', 'inference pool is draining for maintenance'],
  [
    'no known state',
    'Seat lease was withdrawn for this account. Start a new conversation or clear earlier history.',
  ],
])('an error with %s stays unknown', async (_name, error) => {
  expect((await judgeError(error)).token).toBe('unknown');
});

test('a status outranks a sign', async () => {
  expect((await judgeStream({ stderr: 'Error 401: your balance is negative\n', exit: 1 })).cause).toBe(
    'sign-in',
  );
});

test('a learned rule overrules a sign', () => {
  const evidence = failed('The tenant websocket was dropped by a warden');
  const { verdict } = teach(propose('dropped by a warden'), evidence, EMPTY);
  expect(verdict).toMatchObject({ token: 'oauth-env', basis: 'rule' });
});

test('a quota that a sign suggests does not block the next call', async () => {
  const world = createInProcessWorld();
  world.script({ turns: [{ error: 'Included usage is exhausted' }, { steps: [{ say: 'Four.' }] }] });
  const call = async () => (await world.run(['--prompt', 'hello', '--json'])).json.classification;
  expect([await call(), await call()]).toEqual(['cli-subscription-cap', 'ok']);
});
