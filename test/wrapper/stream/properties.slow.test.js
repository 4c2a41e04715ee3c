import fc from 'fast-check';
import { expect, test } from 'vitest';
import { evidenceSchema } from '../../../classifier/evidence.ts';
import { judgeRun } from '../../../wrapper/call/judge.ts';
import { ReadAudit } from '../../../wrapper/call/read-audit.ts';
import { readAuditSchema } from '../../../wrapper/state/read-audit-schema.ts';
import { LineSplitter } from '../../../wrapper/stream/lines.ts';
import { encode, foldChunks, result, say, split, tool, update } from './events.js';

const RUNS = { seed: 7, numRuns: 300 };
const TYPED = { short_error: 'down', status: 'UNAVAILABLE', error_code: 503, reason: 'x' };
const SAMPLES = [
  { event: 'init', conversation_id: 'c1', init: { cwd: '/project', model: 'm', json_schema: {} } },
  say('héllo 🌍'),
  tool('read_file', { Path: '/project/é' }),
  tool('write_file', { Path: '/project/b' }, { error: 'user denied permission' }),
  update({ step_type: 'subagent', subagent_info: { subagents: [{}] } }),
  result({ response: 'héllo 🌍', usage: { input_tokens: 1 }, duration_seconds: 1, structured_output: {} }),
  result({
    status: 'ERROR',
    error: 'Individual quota reached',
    finished_reason: 'error',
    denied_actions: [],
  }),
];
const cuts = fc.array(fc.nat(), { maxLength: 40 });
const profile = fc.constantFrom('review', 'research', 'edit', 'permissive');

/** The sample, with any JSON in place of some of its fields. */
function mutated(sample) {
  const fields = Object.entries(typeof sample === 'object' ? sample : {}).filter(([, value]) => value);
  const intact = fields.length
    ? fc.record(Object.fromEntries(fields.map(([name, value]) => [name, mutated(value)])))
    : fc.constant(sample);
  return fc.oneof({ arbitrary: intact, weight: 6 }, { arbitrary: fc.jsonValue({ maxDepth: 2 }), weight: 1 });
}

test('any split of a stream gives the same verdict and answer', async () => {
  const events = fc.array(fc.constantFrom(...SAMPLES, 'stray'), { maxLength: 6 });
  const errors = fc.subarray(['error: détail', `AGY_ERROR: ${JSON.stringify(TYPED)}`]);
  const property = fc.asyncProperty(events, errors, cuts, profile, async (out, err, places, profile) => {
    const outcome = async (at) => {
      const run = foldChunks(split(encode(out), at), { profile, stderr: split(encode(err), at) });
      return [await judgeRun(run.evidence), run.answer, { ...run.evidence, ended_at: null }];
    };
    expect(await outcome(places)).toEqual(await outcome([]));
  });
  await fc.assert(property, RUNS);
});

test('a line over the limit is still its event, however it is split', () => {
  const unit = fc.constantFrom('a', 'é', '🌍', '"', '\\', '\n', '\u0001');
  const property = fc.property(fc.string({ unit, minLength: 1 }), cuts, (text, places) => {
    const bytes = encode([{ first: 1, text: `x${text}`.repeat(4000), last: 2 }]);
    const linesOf = (at) => {
      const lines = [];
      const splitter = new LineSplitter(6400, (line, spliced) =>
        lines.push({ ...JSON.parse(line), spliced }),
      );
      for (const chunk of split(bytes, at)) splitter.push(chunk);
      return lines;
    };
    expect(linesOf(places)).toMatchObject([{ first: 1, last: 2, spliced: true }]);
    expect(linesOf(places)).toEqual(linesOf([]));
  });
  fc.assert(property, RUNS);
});

test('no input crashes the fold, and its evidence and audit fit their schemas', async () => {
  const bytes = fc.uint8Array().map((array) => Buffer.from(array));
  const event = fc.oneof(...SAMPLES.map(mutated)).map((value) => encode([value]));
  const typed = mutated(TYPED).map((value) => encode([`AGY_ERROR: ${JSON.stringify(value)}`]));
  const streams = [fc.array(fc.oneof(event, event, event, bytes)), fc.array(fc.oneof(typed, bytes))];
  const property = fc.asyncProperty(...streams, profile, async (stdout, stderr, profile) => {
    const audit = new ReadAudit('/project');
    const run = foldChunks(stdout, {
      stderr,
      profile,
      cwd: undefined,
      onFact: (fact) => audit.observe(fact),
    });
    audit.endAttempt(run);
    expect(evidenceSchema.safeParse(run.evidence).error).toBeUndefined();
    expect(readAuditSchema.shape.digest.safeParse(audit.digest()).error).toBeUndefined();
    expect(await judgeRun(run.evidence)).toHaveProperty('token');
  });
  await fc.assert(property, RUNS);
});
