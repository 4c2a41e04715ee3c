import { expect, test } from 'vitest';
import { ASK, ASK_JSON, says, turns } from '../../bin/calls.js';
import { createInProcessWorld } from '../../support/in-process-world.js';
import { createWorld } from '../../support/world.js';

const SCHEMA = JSON.stringify({ type: 'object', properties: { n: { type: 'integer' } }, required: ['n'] });
const ZOD = new URL('../../../node_modules/zod/index.js', import.meta.url);
const [GOOD, BAD] = [{ structured: { n: 1 } }, { structured: { n: 'one' } }];

test.each([
  ['a schema with a BOM, CRLF and a fence', 's.json', `\ufeff\`\`\`json\r\n${SCHEMA}\r\n\`\`\`\r\n`, GOOD],
  ['a fenced reply', 's.json', SCHEMA, says('```json\n{ "n": 1 }\n```')],
  [
    'a zod export',
    's.mjs:shape',
    `import * as z from '${ZOD}'; export const shape = z.object({ n: z.int() });`,
    GOOD,
  ],
])('%s gives the JSON on one line', async (_, spec, content, turn) => {
  const world = createWorld(turns(turn));
  world.write(spec.split(':')[0], content);
  expect(await world.run([...ASK, '--schema', spec])).toMatchObject({ code: 0, stdout: '{"n":1}\n' });
});

test.each([
  [GOOD, 0, { n: 1 }],
  [BAD, 66, null],
])('one corrective run states the schema: %j exits %i', async (second, exit_code, structured_output) => {
  const world = createInProcessWorld(turns(BAD, second));
  const { json } = await world.run([...ASK_JSON, '--schema', world.write('s.json', SCHEMA)]);
  expect(json).toMatchObject({ exit_code, structured_output, attempts: 2 });
  expect(world.calls()[1].prompt).toContain(SCHEMA);
});

test.each([
  ['is not usable JSON', '{'],
  ['the root of --schema', '{"type":"array"}'],
  ['not a valid JSON Schema', '{"type":"object","required":1}'],
  ['over the limit', JSON.stringify({ type: 'object', title: 'x'.repeat(100_000) })],
])('a bad schema is refused: %s', async (cause, content) => {
  const world = createInProcessWorld();
  const { code, stderr } = await world.run([...ASK, '--schema', world.write('s.json', content)]);
  expect([code, stderr, world.calls()]).toEqual([3, expect.stringContaining(cause), []]);
});

test('a schema that is nested too deeply is a usage error', async () => {
  const world = createInProcessWorld();
  const schema = world.write(
    'deep.json',
    `{"type": "object", "default": ${'['.repeat(40_000)}${']'.repeat(40_000)}}`,
  );

  expect(await world.run(['--prompt', 'Go', '--schema', schema])).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('nested too deeply'),
  });
});
