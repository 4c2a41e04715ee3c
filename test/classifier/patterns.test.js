import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { STATED_CAUSE_NAMES } from '../../classifier/causes.ts';
import { errorChannels } from '../../classifier/channels.ts';
import { isPassing } from '../../classifier/codes.ts';
import { judge } from '../../classifier/judge.ts';
import { findPattern, findWrapper } from '../../classifier/patterns.ts';
import { patternsOf } from '../../wrapper/call/judge.ts';
import { blankEvidence } from '../../wrapper/stream/evidence.ts';

const VENDORS = ['agy', 'claude', 'codex', 'gemini'];
const FOLDER = new URL('../../classifier/patterns/', import.meta.url);
const load = (file) => parse(readFileSync(new URL(file, FOLDER), 'utf8'));
const failedWith = (result) => ({
  ...blankEvidence('agy'),
  exit_code: 1,
  errors: { result, typed: '', stderr: '' },
});

describe.each(readdirSync(FOLDER))('%s', (file) => {
  const lists = load(file);
  const owner = VENDORS.find((vendor) => file === `${vendor}.yaml`);
  const users = owner ? [owner] : VENDORS;
  const patterns = owner ? patternsOf(owner) : [load('providers.yaml'), load('common.yaml')];
  const rows = Object.entries(lists).flatMap(([cause, list]) =>
    list.map((pattern) => [cause, pattern.sample, pattern]),
  );

  test.each(rows)('a pattern of %s matches and routes its sample: %s', (cause, sample, pattern) => {
    const text = expect.stringMatching(/\S/);
    expect(STATED_CAUSE_NAMES).toContain(cause);
    expect(pattern).toEqual({ match: text, source: text, sample: text, wrapper: pattern.wrapper && true });
    const find = pattern.wrapper ? findWrapper : findPattern;
    const alone = (error) => find(errorChannels(failedWith(error)), [{ [cause]: [pattern] }]);
    expect(alone(sample)?.cause).toBe(cause);
    expect(alone('something went wrong')).toBeUndefined();
    expect(judge(failedWith(sample), { patterns })).toMatchObject({ cause, basis: 'pattern' });
    // A vendor's own pattern may name a closer cause, but it must not change whether the call is retried.
    for (const vendor of users) {
      const verdict = judge(failedWith(sample), { patterns: patternsOf(vendor) });
      expect(isPassing(verdict.cause), vendor).toBe(isPassing(cause));
    }
  });

  test.each(users)('is loaded for %s', (vendor) => {
    expect(patternsOf(vendor)).toContainEqual(lists);
  });
});
