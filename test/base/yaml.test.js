import { expect, test } from 'vitest';
import { configSchema } from '../../base/config/schema.ts';
import { parseYaml } from '../../base/yaml.ts';
import { batchSchema } from '../../workflows/jobs/submit/groups.ts';

const readConfig = (text) => parseYaml(text, 'it', configSchema(['agy', 'codex']), '');
const readTargets = (text) => parseYaml(`objective: Look.\ntargets: ${text}`, 'it', batchSchema, '').targets;

test.each([
  ['', {}],
  ['review:\n  legs:\n    # - agy\n    # - codex\n  exclude: [docs]', { review: { exclude: ['docs'] } }],
  ['review:\n  # legs: [agy]\nhistory: false', { history: false }],
  [
    'never_send:\nanalyzer:\nstrict: null\nvendors:\n  agy:\n  codex:\n    model: ~',
    { vendors: { codex: {} } },
  ],
  ['never_send:\n  - # /old\n  - /a\n  -\n  - /b', { never_send: ['/a', '/b'] }],
  ['vendors: {agy: {timeout: "900"}}', { vendors: { agy: { timeout: 900 } } }],
  ['never_send: [~]', { never_send: ['~'] }],
  ['review: {exclude: [2024, 1.10, 007, 1e3]}', { review: { exclude: ['2024', '1.10', '007', '1e3'] } }],
  ['roles: {2024: {model: 4.0, brief: }}', { roles: { 2024: { model: '4.0' } } }],
])('%j is read as its writer meant it', (text, config) => {
  expect(readConfig(text)).toEqual(config);
});

test.each([
  ['never_sent:', 'never_sent'],
  ['review:\n  leg:\n  legs:', '"leg"'],
  ['vendors:\n  agi:', 'agi'],
  ['grants:\n  relative:', 'grants.relative'],
  ['never_send: ~', 'never_send'],
  ['never_send: [2024]', 'expected an absolute path'],
  ['never_send: [/a]\nnever_send:', 'not YAML'],
  ['vendors: {agy: {timeout: "1,200"}}', 'vendors.agy.timeout'],
  ['history: 0', 'history'],
  ['2024', 'expected object'],
  ['a: *missing', 'not YAML'],
])('%j is still refused', (text, cause) => {
  expect(() => readConfig(text)).toThrow(cause);
});

test.each([
  ['[{name: 2024}, {name: 1.10, prompt: 7, model: }]', [{ name: '2024' }, { name: '1.10', prompt: '7' }]],
  [
    '{a: {model: 1.10}, 2024: {model: , prompt: 7}}',
    [
      { name: '2024', prompt: '7' },
      { name: 'a', model: '1.10' },
    ],
  ],
  ['{007: Look., 1.10: }', [{ name: '007', prompt: 'Look.' }, { name: '1.10' }]],
  ['[{name: a, schema: {const: null}}]', [{ name: 'a', schema: { json: { const: null } } }]],
])("a batch's targets %s keep their names and values", (text, targets) => {
  expect(new Set(readTargets(text))).toEqual(new Set(targets));
});
