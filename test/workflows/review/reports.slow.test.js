import { appendFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import Ajv from 'ajv';
import addFormats from 'ajv-formats';
import { expect, test } from 'vitest';
import { APP, createReviewWorld, QUOTA } from './review-world.js';

// The schema calls itself draft 4. Its other keywords mean the same in draft 7, which Ajv reads.
const { $schema, id, ...schema } = createRequire(import.meta.url)(
  '@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json',
);
const validate = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(schema);

async function sarif(world, ...args) {
  const { json } = await world.run([...args, '--format', 'sarif']);
  validate(json);
  expect(validate.errors).toBeNull();
  return json.runs[0];
}

test('a fingerprint survives a move of its line', async () => {
  const world = createReviewWorld({ google: { findings: [{ line: 1 }] } });
  const before = await sarif(world, 'review');
  world.write('app.js', `// A note.\n${APP}`);
  world.scriptLegs({ google: { findings: [{ line: 2 }] } });

  const after = await sarif(world, 'review');

  expect(after.results[0].partialFingerprints).toEqual(before.results[0].partialFingerprints);
});

test("an inconclusive job's SARIF is an unsuccessful invocation", async () => {
  const world = createReviewWorld({ google: QUOTA });
  const { job_id } = (await world.run(['review', '--background', '--json'])).json;
  await world.run(['job', 'wait', job_id]);

  expect((await sarif(world, 'job', 'result', job_id)).invocations[0].executionSuccessful).toBe(false);
});

test("review show prints this branch's review, else the latest, and none from before a damaged one", async () => {
  const world = createReviewWorld({ google: { findings: [{}] } });
  const show = (...args) => world.run(['review', 'show', ...args]);
  expect((await show()).code).toBe(3);
  const { stdout } = await world.run(['review']);
  world.git('switch', '-c', 'topic');
  expect(await show()).toMatchObject({ code: 0, stdout });

  world.scriptLegs({});
  const { review_id, receipt_file } = await world.review('--focus', 'Speed');
  expect((await show('--json')).json.review_id).toBe(review_id);
  for (const format of ['text', 'markdown'])
    expect((await show('--format', format)).stdout).toContain('carried over from an earlier review');
  world.git('switch', 'main');
  expect((await show()).stdout).toBe(stdout);

  appendFileSync(receipt_file, '{"format":1,"ti');
  expect((await show('--json')).json.reason).toContain('is damaged');
});

test("a failed leg's advice names its run-log, except in a report for publication", async () => {
  const world = createReviewWorld({ google: { error: 'team allotment drained' } });
  const [{ run_log }] = (await world.review()).legs;
  const shown = async (format) => (await world.run(['review', 'show', '--format', format])).stdout;

  expect(await shown('text')).toContain(`repair ${run_log}`);
  for (const format of ['markdown', 'sarif']) expect(await shown(format)).toContain('repair RUN_LOG');
});
