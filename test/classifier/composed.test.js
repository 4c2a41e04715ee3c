import { describe, expect, test } from 'vitest';
import { judgeError, judgeStream } from '../support/judge.js';
import { typedError } from '../support/streams.js';
import composed from './composed-errors.yaml';

describe.each(Object.entries(composed))('composed, model-labelled errors of %s', (token, errors) => {
  test.each(errors)('%s', async (error) => {
    const verdicts = await Promise.all([
      judgeError(error),
      judgeStream({ stderr: typedError(error), exit: 3 }),
      judgeStream({ stderr: `error: ${error}\n`, exit: 1 }),
    ]);
    expect(verdicts.map((verdict) => verdict.token).join()).toBe([token, token, token].join());
  });
});
