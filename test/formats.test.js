import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import * as z from 'zod/mini';
import { configSchema } from '../base/config/schema.ts';
import { publishedSchema } from '../base/option-schemas.ts';
import { custodySchema } from '../base/store/custody.ts';
import { asCurrent } from '../base/store/format.ts';
import { rulebookSchema } from '../classifier/learning/rulebook.ts';
import { ROOT } from '../scripts/compile.js';
import { answeredSchema, questionSchema } from '../workflows/conversation/history.ts';
import { holdSchema } from '../workflows/conversation/hold.ts';
import { envelopeSchema } from '../workflows/delegate/check/claims.ts';
import { startSchema } from '../workflows/delegate/clone/workplace.ts';
import { diffSchema } from '../workflows/delegate/diff.ts';
import { gateSchema } from '../workflows/delegate/gate/gate.ts';
import { landingSchema } from '../workflows/delegate/land/result.ts';
import { delegationSchema } from '../workflows/delegate/result.ts';
import { filesSchema } from '../workflows/delegate/task/files.ts';
import { recordSchema } from '../workflows/delegate/task/task.ts';
import { driftResultSchema } from '../workflows/health/drift/result.ts';
import { snapshotSchema } from '../workflows/health/drift/snapshot.ts';
import { doctorSchema } from '../workflows/health/finding.ts';
import {
  groupStatusSchema,
  jobStatusSchema,
  listedJobSchema,
  waitSchema,
} from '../workflows/jobs/follow/status.ts';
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
import { upgradeIfNeeded } from '../workflows/upgrade/upgrade.ts';
import { reportSchema } from '../wrapper/call/report-schema.ts';
import { callCountsSchema, callRecordSchema } from '../wrapper/state/call-schema.ts';
import { readAuditSchema } from '../wrapper/state/read-audit-schema.ts';
import { runLogSchema } from '../wrapper/state/run-log-schema.ts';
import { VENDOR_NAMES } from '../wrapper/vendors/index.ts';
import { filesUnder } from './bin/calls.js';
import { enter } from './support/context.js';
import { readSample, restoreSample, SAMPLES, sampleFiles } from './support/samples.js';
import { createWorld } from './support/world.js';

/** Each stored format, with the files that have it. */
const STORED = {
  rules: [rulebookSchema, /rules\.json$/],
  'run-log': [runLogSchema, /runs\/.*\.json$/],
  'read-audit': [readAuditSchema, /read-audit\/.*\.json$/],
  call: [callRecordSchema, /records\/calls\/.*\.jsonl$/],
  'drift-snapshot': [snapshotSchema, /snapshot\.json$/],
  job: [jobSchema, /records\/jobs\/.*\/job\.json$/],
  'job-turn': [turnSchema, /records\/jobs\/.*\/turn-\d+\.json$/],
  'job-result': [resultSchema, /records\/jobs\/.*\/result-\d+\.json$/],
  'job-progress': [progressSchema, /records\/jobs\/.*\/progress\.json$/],
  'job-group': [groupSchema, /records\/groups\/.*\.json$/],
  'job-taken': [takenSchema, /records\/jobs\/.*\/taken\.json$/],
  hold: [holdSchema, /records\/holds\/.*\.json$/],
  'worktree-start': [startSchema, /worktrees\/[^/.]*\.json$/],
  'task-files': [filesSchema, /worktrees\/[^/]*\.files\.json$/],
  task: [recordSchema, /records\/tasks\/.*\.json$/],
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

/** Each JSON value in a stored file. */
const valuesIn = (name, text) =>
  (name.endsWith('.jsonl') ? text.split('\n').filter(Boolean) : [text]).map((line) => JSON.parse(line));

function expectWhole(kind, stored) {
  // An export is exchanged between releases, and keeps its own format. Nothing reads the three keys left out,
  // and they stay in the file.
  const { beyond, facts_sha256, stretches, ...value } = kind === 'rules-export' ? stored : asCurrent(stored);
  expect(STORED[kind][0].parse(value), kind).toMatchObject(value);
}

test.for(Object.entries(STORED))(
  "%s has a sample of today's format, and every sample that is read in place opens whole",
  ([kind, [, pattern]]) => {
    const valuesOf = (release) =>
      sampleFiles(release)
        .filter((name) => pattern.test(name))
        .flatMap((name) => valuesIn(name, readSample(release, name)));

    expect(valuesOf('format-2')).not.toHaveLength(0);
    for (const value of readdirSync(SAMPLES).flatMap(valuesOf)) expectWhole(kind, value);
  },
);

test.for([
  ['task', recordSchema, (record) => record],
  ['task', recordSchema.shape.task, (record) => record.task],
  ['rules', rulebookSchema.shape.rules.def.element, (book) => book.rules],
])("each key of a stored %s is in a sample of today's format", ([kind, schema, partsOf]) => {
  const parts = sampleFiles('format-2')
    .filter((name) => STORED[kind][1].test(name))
    .flatMap((name) => partsOf(JSON.parse(readSample('format-2', name))));

  expect(new Set(parts.flatMap(Object.keys))).toEqual(new Set(Object.keys(schema.shape)));
});

test.for(['release-1.0.0', 'release-1.6'])(
  'each job and task of %s is whole once upgraded',
  async (release) => {
    const world = restoreSample(createWorld(), release);
    enter(world);
    await upgradeIfNeeded();
    const countOf = (paths, pattern) => paths.filter((path) => pattern.test(path)).length;
    const files = filesUnder(join(world.state, 'records'));

    // A call's line is left out, because an upgraded one has only some of the keys.
    for (const [kind, [, pattern]] of Object.entries(STORED).filter(([name]) => name !== 'call'))
      for (const path of files.filter((name) => pattern.test(name)))
        expectWhole(kind, JSON.parse(readFileSync(path, 'utf8')));
    for (const pattern of [/\/job\.json$/, /turn-\d+\.json$/, /result-\d+\.json$/, /group-\w+\.json$/])
      expect(countOf(files, pattern), String(pattern)).toBe(countOf(sampleFiles(release), pattern));
    expect(countOf(files, /tasks\/.*\.json$/)).toBe(countOf(sampleFiles(release), /delegations\//));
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
  // A call's record is made of its counts and more.
  const listed = Object.values(STORED).map(([schema]) =>
    schema === callRecordSchema ? callCountsSchema : schema,
  );

  for (const { path, name } of found) expect(listed.includes((await import(path))[name]), name).toBe(true);
  expect(found).toHaveLength(listed.length);
});

test('whatever is kept in the state folder after a call has a sample', () => {
  // `running` holds empty files on Windows, and the others hold the files of Git, of a vendor or of a package manager.
  const passing = ['clones', 'running', 'spares', 'gemini-homes', 'caches', 'saved.git'];
  const namesIn = (pattern) =>
    new Set(findInSource(pattern).flatMap(({ path, name }) => (path.includes('/upgrade/') ? [] : name)));
  const sampled = (folder) => readdirSync(join(SAMPLES, 'format-2', folder));
  // Gemini CLI's transcripts are in its own format, of which release-1.6 has a sample.
  const top = [...sampled('state'), ...passing, 'gemini-conversations'];

  expect(namesIn(/\bstatePath\('([^']+)'/g)).toEqual(new Set(top));
  expect(namesIn(/(?:\brecordsPath\(|defineKind\(\{\s+folder: )'([^']+)'/g)).toEqual(
    new Set(sampled('state/records')),
  );
});
