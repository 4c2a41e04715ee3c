import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { configSchema } from '../base/config/schema.ts';
import { publishedSchema } from '../base/option-schemas.ts';
import { custodySchema } from '../base/store/custody.ts';
import { rulebookSchema } from '../classifier/learning/rulebook.ts';
import { ROOT } from '../scripts/compile.js';
import { answeredSchema, questionSchema } from '../workflows/conversation/history.ts';
import { envelopeSchema } from '../workflows/delegate/check/claims.ts';
import { startSchema } from '../workflows/delegate/clone/workplace.ts';
import { diffSchema } from '../workflows/delegate/diff.ts';
import { gateSchema } from '../workflows/delegate/gate/gate.ts';
import { landingSchema } from '../workflows/delegate/land/result.ts';
import { delegationSchema } from '../workflows/delegate/result.ts';
import { driftResultSchema } from '../workflows/health/drift/result.ts';
import { snapshotSchema } from '../workflows/health/drift/snapshot.ts';
import { doctorSchema } from '../workflows/health/finding.ts';
import { entrySchema } from '../workflows/history/entry.ts';
import { groupStatusSchema, jobStatusSchema, listedJobSchema, waitSchema } from '../workflows/jobs/follow/status.ts';
import { groupSchema, jobSchema } from '../workflows/jobs/store/jobs.ts';
import { progressSchema } from '../workflows/jobs/store/progress.ts';
import { resultSchema, takenSchema, turnSchema } from '../workflows/jobs/store/turns.ts';
import { replySchema } from '../workflows/repair/reply.ts';
import { failureReportSchema } from '../workflows/repair/report.ts';
import { repairResultSchema } from '../workflows/repair/result.ts';
import { sharedRulesSchema } from '../workflows/repair/rules.ts';
import { statsSchema } from '../workflows/repair/stats.ts';
import { checkSchema } from '../workflows/review/check/judge.ts';
import { receiptSchema } from '../workflows/review/receipts.ts';
import { estimateSchema, reviewSchema } from '../workflows/review/result.ts';
import { reportSchema } from '../wrapper/call/report-schema.ts';
import { auditRowSchema } from '../wrapper/state/call-schema.ts';
import { readAuditSchema } from '../wrapper/state/read-audit-schema.ts';
import { runLogSchema } from '../wrapper/state/run-logs.ts';
import { VENDOR_NAMES } from '../wrapper/vendors/index.ts';
import { readSample, SAMPLES, sampleFiles } from './support/samples.js';
import { createWorld } from './support/world.js';
import { recordSchema } from '../workflows/delegate/task/task.ts';
import * as z from 'zod/mini';

/** Each stored format, with the files that have it. */
const STORED = {
  rules: [rulebookSchema, /rules\.json$/],
  'run-log': [runLogSchema, /runs\/.*\.json$/],
  'read-audit': [readAuditSchema, /read-audit\/.*\.json$/],
  'audit-row': [auditRowSchema, /audit\.jsonl$/],
  'drift-snapshot': [snapshotSchema, /snapshot\.json$/],
  job: [jobSchema, /job\.json$/],
  'job-turn': [turnSchema, /turn-\d+\.json$/],
  'job-result': [resultSchema, /result-\d+\.json$/],
  'job-progress': [progressSchema, /progress\.json$/],
  'job-group': [groupSchema, /groups\/.*\.json$/],
  'job-taken': [takenSchema, /taken\.json$/],
  'history-entry': [entrySchema, /history\/.*\.jsonl$/],
  'worktree-start': [startSchema, /worktrees\/[^/]*\.json$/],
  delegation: [recordSchema, /delegations\/.*\.json$/],
  custody: [custodySchema, /custody\/.*\.json$/],
  receipt: [receiptSchema, /receipts\.jsonl$/],
  'rules-export': [sharedRulesSchema, /rules-export\.json$/],
};

const PUBLISHED = {
  input: { config: configSchema(VENDOR_NAMES), envelope: envelopeSchema, 'analyzer-reply': replySchema },
  output: {
    call: reportSchema,
    repair: repairResultSchema,
    'rules-list': rulebookSchema.shape.rules,
    'rules-export': sharedRulesSchema,
    'show-report': failureReportSchema,
    stats: statsSchema,
    doctor: doctorSchema,
    drift: driftResultSchema,
    review: reviewSchema,
    'review-dry-run': estimateSchema,
    'review-check': checkSchema,
    'job-list': z.array(listedJobSchema),
    history: z.array(questionSchema),
    'history-show': answeredSchema,
    'job-status': z.union([jobStatusSchema, groupStatusSchema]),
    'job-wait': waitSchema,
    delegate: delegationSchema,
    'delegate-diff': diffSchema,
    'delegate-land': landingSchema,
    gate: gateSchema,
  },
  stored: Object.fromEntries(
    Object.entries(STORED)
      .filter(([name]) => name !== 'rules-export')
      .map(([name, [schema]]) => [name, schema]),
  ),
};

describe.each(Object.entries(PUBLISHED))('the published %s schema', (kind, schemas) => {
  test.each(Object.entries(schemas))(
    '%s is what the source gives (`npm run schemas` rewrites it)',
    async (name, schema) => {
      const json = JSON.stringify(
        z.toJSONSchema(kind === 'output' ? publishedSchema(schema) : schema, { io: 'input' }),
        null,
        2,
      );
      await expect(`${json}\n`).toMatchFileSnapshot(`../references/schemas/${kind}/${name}.json`);
    },
  );
});

/** Each JSON value in the files of a release's sample whose names match. */
const valuesOf = (release, pattern) =>
  sampleFiles(release)
    .filter((name) => pattern.test(name))
    .flatMap((name) => {
      const text = readSample(release, name);
      return name.endsWith('.jsonl') ? text.split('\n').filter(Boolean) : text;
    })
    .map((text) => JSON.parse(text));

test.each(Object.entries(STORED))(
  '%s has a sample, and every sample of it opens whole',
  (_, [schema, pattern]) => {
    const values = readdirSync(SAMPLES).flatMap((release) => valuesOf(release, pattern));

    expect(values).not.toHaveLength(0);
    // A job's environment and the marks of files outside a task's folder are never read.
    for (const { environment, beyond, ...value } of values) expect(schema.parse(value)).toMatchObject(value);
  },
);

const SOURCES = ['base', 'classifier', 'wrapper', 'workflows'].flatMap((folder) =>
  readdirSync(join(ROOT, folder), { recursive: true })
    .filter((name) => name.endsWith('.ts'))
    .map((name) => join(ROOT, folder, name)),
);
const findInSource = (pattern) =>
  SOURCES.flatMap((path) =>
    [...readFileSync(path, 'utf8').matchAll(pattern)].map(([, name]) => ({ path, name })),
  );

test('every schema that carries a format is listed as stored', async () => {
  const found = findInSource(/const (\w+) = z\.\w+\(\{\s+format[,:]/g);
  const listed = Object.values(STORED).map(([schema]) => schema);

  for (const { path, name } of found) expect(listed.includes((await import(path))[name]), name).toBe(true);
  expect(found).toHaveLength(listed.length);
});

test('whatever is kept in the state folder after a call has a sample', () => {
  // The last two are in the formats of package managers and of Git.
  const passing = ['clones', 'gemini-homes', 'caches', 'saved.git'];
  const kept = findInSource(/\b(?:statePath|remember)\('([^']+)'/g).map(({ name }) => name);
  const sampled = readdirSync(SAMPLES).flatMap((release) => readdirSync(join(SAMPLES, release, 'state')));

  expect(new Set(kept)).toEqual(new Set([...sampled, ...passing]));
});
