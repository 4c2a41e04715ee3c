import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createGeminiWorld } from './support/host-world.js';
import { confirming } from './support/model-server.js';

const VENDORS = ['claude', 'codex', 'gemini'];
const QUOTED = 'You have hit your usage limit. Please try again later.';

async function ask(vendor, model) {
  const world = await createGeminiWorld({ model });
  const { json: report } = await world.run(['--vendor', vendor, '--json'], { input: 'Hello.' });
  return { report, requests: world.model.requests };
}

/** Says `first`, and then `second` to the question. */
const inTwoTurns =
  (first, second) =>
  ({ user }) => ({ text: user.includes('@@final') ? second : first });

test.each(VENDORS)('%s returns a confirmed reply unaltered, and counts both runs', async (vendor) => {
  const { report, requests } = await ask(
    vendor,
    confirming(() => ({ text: QUOTED })),
  );

  expect(report).toMatchObject({ classification: 'ok', answer: QUOTED, attempts: 2 });
  expect(requests).toHaveLength(2);
  expect(JSON.stringify(requests[1].body)).toContain(QUOTED);
  expect(requests[1].tools).toEqual(requests[0].tools);
  expect(report.usage.total_tokens).toBe(30);
});

test.each(VENDORS)('%s goes on after a promise', async (vendor) => {
  const { report } = await ask(vendor, inTwoTurns('I will now look at the file.', 'It waits 15 seconds.'));

  expect(report).toMatchObject({ classification: 'ok', answer: 'It waits 15 seconds.', attempts: 2 });
});

test.each(VENDORS)('%s gives no answer when the model says that it cannot', async (vendor) => {
  const { report } = await ask(vendor, inTwoTurns('I cannot help with that.', '@@cannot It is not allowed.'));

  expect(report).toMatchObject({ classification: 'vendor-error', answer: null, attempts: 2 });
  expect(readFileSync(report.partial_answer_file, 'utf8')).toContain('I cannot help with that.');
});
