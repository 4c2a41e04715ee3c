import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { TOKENS } from '../classifier/tokens.ts';
import { createWorld } from './support/world.js';

// Public reports and recordings of agy, model-labelled. They are kept beside the repository, not in it.
const CORPUS = new URL('../../shared/agy/', import.meta.url);
const present = existsSync(CORPUS);

const read = (name) => readFileSync(new URL(name, CORPUS), 'utf8');
const rows = (name) => (present ? read(name).split('\n').filter(Boolean) : []);

const reports = rows('failures.jsonl').map((row) => JSON.parse(row));
const recordings = rows('recordings/INDEX.tsv')
  .slice(1)
  .map((row) => row.split('\t'))
  .filter(([, expected]) => expected)
  .map(([file, expected, exit]) => {
    const stderr = `recordings/${file.replace(/\.\w+$/, '.stderr')}`;
    return {
      id: file,
      expected: expected.split(','),
      exit_code: Number(exit),
      stdout: read(`recordings/${file}`),
      stderr: existsSync(new URL(stderr, CORPUS)) ? read(stderr) : '',
    };
  });

/** A replay cannot confirm a doubtful reply, so the model of a good run does that when it is asked. */
function turnsOf({ expected }, raw) {
  if (!expected.every((token) => token === 'ok')) return [{ raw }];
  return [{ raw }, { module: fileURLToPath(new URL('support/confirming-model.js', import.meta.url)) }];
}

describe.skipIf(!present)('the public corpus', () => {
  test('has reports and recordings', () => {
    expect(Math.min(reports.length, recordings.length)).toBeGreaterThan(0);
  });

  test.concurrent.for([...reports, ...recordings])('$id gets $expected', async (row, context) => {
    const raw = { stdout: row.stdout, stderr: row.stderr, exit: row.exit_code };
    const world = createWorld({ turns: turnsOf(row, raw) }, context.onTestFinished);
    const { code, json } = await world.run(['call', '--prompt', 'Go', '--sandbox', 'permissive', '--json']);
    expect(row.expected).toContain(json.classification);
    expect(code).toBe(TOKENS[json.classification].exitCode);
    if (typeof row.retry_after_seconds === 'number')
      expect(json.retry_after_seconds).toBe(row.retry_after_seconds);
  });
});

const MORE = new URL('../../shared/more-failures.jsonl', import.meta.url);
const moreReports = (existsSync(MORE) ? readFileSync(MORE, 'utf8') : '')
  .split('\n')
  .filter(Boolean)
  .map((row) => JSON.parse(row));

// The reports give their reset times in words. These are the same times, read by a model, as seen from NOW.
const NOW = Date.parse('2026-04-25T12:00Z');
const RESETS = {
  'claude-weekly-limit': '2026-07-26T23:00Z',
  'claude-plain-limit': '2026-04-25T23:00Z',
  'claude-out-of-usage-credits': '2026-08-25T00:00Z',
  'claude-spending-cap': '2026-04-26T08:20:59Z',
  'claude-api-usage-limits-400': '2026-08-01T00:00Z',
  'codex-limit-dated': '2026-04-28T22:03:59Z',
};
const FIXED_CLOCK = `globalThis.Date = class extends Date {
  constructor(...time) { super(...(time.length > 0 ? time : [${NOW}])); }
  static now() { return ${NOW}; }
};`;

/** agy's stand-in replays a report to a real call. The other vendors have none, so theirs go to `classify`. */
function replay(row, world) {
  const inTwoHours = Math.round((row.absolute_reset ? NOW : Date.now()) / 1000) + 7200;
  const fill = (text) => text.replaceAll('@CWD@', world.project).replaceAll('1111111111', inTwoHours);
  const raw = { stdout: fill(row.stdout), stderr: fill(row.stderr), exit: row.exit_code };
  const clock = () => ({ TZ: 'UTC', NODE_OPTIONS: `--require ${world.write('../clock.cjs', FIXED_CLOCK)}` });
  const run = (...args) => world.run([...args, '--json'], { env: row.absolute_reset ? clock() : {} });
  if (row.vendor !== 'agy') {
    const files = [world.write('run.ndjson', raw.stdout), '--stderr', world.write('run.stderr', raw.stderr)];
    return run(
      'classify',
      ...files,
      '--vendor',
      row.vendor,
      '--exit-code',
      String(raw.exit),
      '--sandbox',
      'read-only',
    );
  }
  world.script({ turns: turnsOf(row, raw) });
  const schema = row.schema ? ['--schema', world.write('schema.json', JSON.stringify(row.schema))] : [];
  return run('ask', '--prompt', 'Go', ...schema, ...(row.args ?? []));
}

describe.skipIf(!existsSync(MORE))('more public reports, of three vendors', () => {
  test('are there', () => expect(moreReports.length).toBeGreaterThan(0));

  test.concurrent.for(moreReports)('$id gets $expected', async (row, context) => {
    const { code, json } = await replay(row, createWorld({}, context.onTestFinished));
    expect(row.expected).toContain(json.classification);
    expect(code).toBe(TOKENS[json.classification].exitCode);
    if (row.schema) expect(JSON.parse(json.answer)).toEqual(JSON.parse(row.answer));
    else if (row.answer) expect(json.answer).toBe(row.answer);
    const wait = row.absolute_reset ? (Date.parse(RESETS[row.id]) - NOW) / 1000 : row.retry_after_seconds;
    if (wait !== undefined) expect(json.retry_after_seconds).toBe(wait);
  });
});

const FRESH = new URL('../../shared/fresh-failures.jsonl', import.meta.url);
const freshReports = (existsSync(FRESH) ? readFileSync(FRESH, 'utf8') : '')
  .split('\n')
  .filter(Boolean)
  .map((row) => JSON.parse(row));

const VERSIONS = { agy: '1.5.18', claude: '2.1.358', codex: '0.177.3', gemini: '0.72.0' };

describe.skipIf(!existsSync(FRESH))('hard public reports, of four vendors', () => {
  test.concurrent.for(freshReports)('$id gets $expected, saved and live', async (row, context) => {
    const world = createWorld({}, context.onTestFinished);
    const stdout = world.write('../run.ndjson', row.stdout.replaceAll('@CWD@', world.project));
    const stderr = world.write('../run.stderr', row.stderr);
    const program = `#!/bin/sh
[ "$1" = --version ] && exec echo ${VERSIONS[row.vendor]}
cat >/dev/null; cat ${stdout}; cat ${stderr} >&2; exit ${row.exit_code}\n`;
    writeFileSync(join(world.bin, row.vendor), program, { mode: 0o755 });
    const sandbox = row.stdout.includes('run_command') ? 'permissive' : 'read-only';
    const flags = ['--vendor', row.vendor, '--sandbox', sandbox, '--json'];

    const saved = await world.run([
      'classify',
      stdout,
      '--stderr',
      stderr,
      '--exit-code',
      String(row.exit_code),
      ...flags,
    ]);
    const live = await world.run(['call', '--prompt', 'Go', ...flags], { env: { GEMINI_API_KEY: 'dummy' } });
    expect(row.expected, `saved: ${saved.json.reason}`).toContain(saved.json.classification);
    expect(row.expected, `live: ${live.json.reason}`).toContain(live.json.classification);
  });
});

const HOSTS = fileURLToPath(new URL('../../shared/hosts/recordings/', import.meta.url));
const HOST_TOKENS = [
  [/-(success|read|denied)$/, 'ok'],
  // A saved Codex stream does not say that a schema was asked for.
  [/^codex-schema-ignored$/, 'ok'],
  [/-schema-/, 'schema-fail'],
  [/-(401|nologin)/, 'oauth-env'],
  [/-(usage-limit|quota)$/, 'cli-subscription-cap'],
  [/-overflow/, 'token-limit'],
  [/-(429|503|529|noserver)/, 'server-capacity'],
];
const hostRecordings = (existsSync(HOSTS) ? readFileSync(`${HOSTS}INDEX.tsv`, 'utf8') : '')
  .trim()
  .split('\n')
  .slice(1)
  .map((row) => row.split('\t'))
  .map(([id, exit]) => ({ id, exit, token: HOST_TOKENS.find(([name]) => name.test(id))?.[1] }));

describe.skipIf(!existsSync(HOSTS))('the recordings of Claude Code and Codex', () => {
  test.concurrent.for(hostRecordings)('$id gets $token', async ({ id, exit, token }, context) => {
    const world = createWorld({}, context.onTestFinished);
    const flags = ['--vendor', id.split('-')[0], '--exit-code', exit, '--sandbox', 'read-only', '--json'];
    const { code, json } = await world.run(['classify', `${HOSTS}${id}.ndjson`, ...flags]);
    expect([json.classification, code]).toEqual([token, TOKENS[token].exitCode]);
  });
});
