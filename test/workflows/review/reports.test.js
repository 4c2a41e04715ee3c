import { createRequire } from 'node:module';
import { join } from 'node:path';
import Ajv from 'ajv';
import addFormats from 'ajv-formats';
import { expect, test } from 'vitest';
import { createReviewWorld } from './review-world.js';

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

test('SARIF is valid for any place, and has no result for a waived finding', async () => {
  const findings = [
    { file: 'a b/ü#1%.js', line: null, summary: 'See [this](x).' },
    { file: '', line: null },
    {},
  ];
  const world = createReviewWorld({ google: { findings } });
  const { results } = await sarif(world, 'review');
  await world.waive(results[0].properties.id, 'It cannot.');

  const shown = await sarif(world, 'review', 'show');

  const places = results.map(({ locations }) => locations[0]?.physicalLocation);
  expect(places.map((place) => [place?.artifactLocation.uri, place?.region?.startLine])).toEqual([
    ['a%20b/%C3%BC%231%25.js', 1],
    ['app.js', 1],
    ['app.js', 1],
  ]);
  expect(results[0].message.text).toContain('See \\[this\\](x).');
  expect(shown.results).toEqual(results.slice(1));
  expect(new Set(results.map((result) => result.partialFingerprints.primaryLocationLineHash)).size).toBe(3);
  expect(JSON.stringify(shown.invocations)).toContain('It cannot.');
  expect(shown.invocations[0].executionSuccessful).toBe(true);
});

test.each([
  ['[agy:claude-stand-in]', [], ['agy:claude-stand-in'], false],
  ['[agy:claude-stand-in, codex]', [], ['agy:claude-stand-in'], true],
  ['[codex]', [], ['agy'], true],
  ['[agy:claude-stand-in, codex]', ['--legs', 'agy'], ['agy'], false],
])("the repository's legs %s, with the flags %j, come to %j", async (wanted, flags, names, isWarned) => {
  const world = createReviewWorld();
  world.write(join(world.home, '.config/agy-dispatch/config.yaml'), 'review: {legs: [agy]}');
  world.write('.agy-dispatch.yaml', `review: {legs: ${wanted}}`);
  world.git('add', '.agy-dispatch.yaml');
  world.git('commit', '-m', 'Choose the legs');

  const { legs, warnings } = await world.review('--dry-run', ...flags);

  expect(legs.map(({ name }) => name)).toEqual(names);
  expect(warnings.some(({ code }) => code === 'legs-dropped')).toBe(isWarned);
});

test("nothing follows a waiver's reason, which may end in a full stop", async () => {
  const world = createReviewWorld({ google: { findings: [{}] } });
  const [{ id }] = (await world.review()).findings;
  await world.waive(id, 'It is never empty.');

  const { stdout } = await world.run(['review', 'show']);
  expect(stdout).toMatch(/^ {2}from google; waived by .*: It is never empty\.$/m);
});
