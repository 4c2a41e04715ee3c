import { expect, test } from 'vitest';
import * as z from 'zod/mini';
import { inputSchema, storedSchema } from '../../base/option-schemas.ts';
import { parseValues, tokenize } from '../../bin/cli/parse.ts';

const options = {
  rounds: { type: 'integer', min: 1, max: 10, describe: 'Rounds' },
  timeout: { type: 'number', above: 0, max: 60, describe: 'Seconds' },
  page: { type: 'integer', min: 1, describe: 'Page' },
  code: { type: 'integer', describe: 'Code' },
};
const fromFlag = (key, value) =>
  parseValues(tokenize([`--${key}=${value}`], { options }), { options }, 'x', []);
const fromJson = (key, value) => z.safeParse(inputSchema(options), { [key]: value });

test.each([
  ['rounds', [1, 10], [0, 11, 1.5], 'a whole number from 1 to 10'],
  ['timeout', [0.1, 60], [0, -1, 60.5], 'a number above 0 and at most 60'],
  ['page', [1, 1e6], [0, 2.5, 1e20], 'a whole number of at least 1'],
  ['code', [-1, 0], [0.5], 'a whole number'],
])('%s has the same range as a flag and in JSON', (key, allowed, refused, range) => {
  for (const value of allowed)
    expect([fromFlag(key, value), fromJson(key, value).data]).toEqual([{ [key]: value }, { [key]: value }]);
  for (const value of refused) {
    const error = { message: `--${key} cannot be ${value}`, advice: `Give ${range}.` };
    expect(() => fromFlag(key, value)).toThrow(expect.objectContaining(error));
    expect(fromJson(key, value).error.issues[0]).toMatchObject({ path: [key], message: `expected ${range}` });
  }
});

test('a JSON Schema shows the range', () => {
  expect(z.toJSONSchema(inputSchema(options), { io: 'input' }).properties).toMatchObject({
    rounds: { type: 'integer', minimum: 1, maximum: 10 },
    timeout: { type: 'number', exclusiveMinimum: 0, maximum: 60 },
  });
});

test('a stored request still opens when a range has narrowed', () => {
  expect(z.parse(storedSchema(options), { rounds: 50 })).toEqual({ rounds: 50 });
});
