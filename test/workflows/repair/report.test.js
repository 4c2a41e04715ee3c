import { readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { expect, test } from 'vitest';
import { failureReport, failureReportSchema } from '../../../workflows/repair/report.ts';
import { createWorld } from '../../support/world.js';
import { learningWorld } from './learning.js';

test("the report keeps the typed facts, and none of the vendor's words", async () => {
  const world = learningWorld(createWorld());
  const [prompt, answer] = [
    'Plan the merger with Initech by Friday',
    'The merger needs forty million dollars',
  ];
  const error = [
    `Individual quota reached for zelda@example.com on ${hostname()}, as zelda.`,
    `It broke in ${world.project}/plans/q3.md and ${world.home}`,
    `While on ${prompt}, it gave ${answer}`,
    'It choked on "payroll of May", in {"content":"payroll of June"}',
    'It skipped “payroll of Ann’s team”, ‘payroll of July’ and payroll.xlsx',
    '```\n# Heading @octocat \u001b[31mred\u001b]0;title\u0007',
  ].join('\n');
  world.script({ turns: [{ steps: [{ say: answer }, { read: 'payroll.txt' }], error }] });
  await world.run(['--prompt', prompt]);

  const show = (...flags) => world.run(['show', '--report', ...flags], { env: { USER: 'zelda' } });
  const [{ stdout, code }, asJson] = [await show(), await show('--json')];
  expect([code, world.calls().length]).toEqual([0, 1]);
  expect(asJson.json).toMatchObject({
    classification: 'cli-subscription-cap',
    decided_by: { basis: 'pattern' },
    markdown: stdout.trimEnd(),
  });
  expect(failureReportSchema.parse(asJson.json)).toEqual({ ...asJson.json, warnings: undefined });
  for (const kept of [
    "the plan's quota is used up",
    process.platform,
    asJson.json.vendor_version,
    'a built-in pattern',
  ])
    expect(stdout).toContain(kept);
  for (const gone of [
    'Individual',
    'zelda',
    'merger',
    'Initech',
    'payroll',
    'q3.md',
    '@',
    '\u001b',
    world.root,
  ])
    expect(stdout + asJson.stdout).not.toContain(gone);
  expect(asJson.json).toMatchObject({ error_channels: ['result', 'typed', 'stderr'], errors: [] });
});

test('there is no report without a failed run', async () => {
  expect((await learningWorld().run(['show', '--report'])).code).toBe(3);
});

test.each([
  ['gemini-3.1-pro-high', 'gemini-3.1-pro-high'],
  ['gpt-acme-prod', null],
  ['arn:aws:bedrock:eu:1:acme', null],
])('the model %s is reported as %s, and no other field carries a name', async (model, reported) => {
  const runLog = JSON.parse(readFileSync(await learningWorld().fail(), 'utf8'));
  const evidence = { ...runLog.evidence, status: 'failed for acme' };
  const names = { vendor_version: 'acme', sandbox: 'acme', decided_by: { basis: 'acme', text: 'acme' } };

  const report = failureReport({ ...runLog, ...names, model, evidence, reason: `${runLog.reason}: acme` });

  expect(report).toMatchObject({ model: reported, reason: runLog.reason });
  expect(JSON.stringify(report)).not.toContain('acme');
});
