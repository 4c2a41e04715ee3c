import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { connectMcp } from '../support/mcp.js';
import { createOperationWorld, DELEGATE } from '../support/operations.js';

const REQUESTS = { ask: { prompt: 'Hello' }, review: { legs: ['agy'] }, delegate: { prompt: 'Fix a.txt' } };

const toFlags = (input) =>
  Object.entries(input).flatMap(([key, value]) =>
    [value].flat().flatMap((item) => [`--${key.replaceAll('_', '-')}`, String(item)]),
  );

const ROUTES = {
  foreground: async (world, name, input) => (await world.run([name, ...toFlags(input), '--json'])).json,
  async job(world, name, input) {
    const { json } = await world.run([name, ...toFlags(input), '--background', '--json']);
    return json.job_id ? (await world.finish(json.job_id, '--json')).json : json;
  },
  mcp: async (world, name, input) => (await connectMcp(world, '--allow-writes')).call(name, input),
};

/** Blanks what differs between any two runs: ids, hashes, times and the scratch folder. */
function steady(result, world) {
  const text = JSON.stringify(result, (key, value) =>
    typeof value === 'number' && /duration|seconds|_ms$|_s$/.test(key) ? 0 : value,
  );
  return JSON.parse(
    text
      .replaceAll(world.root, 'ROOT')
      .replace(/\d{8}T\d{6}Z-\d+|\d{4}-\d\d-\d\dT[\d:.]+Z/g, 'TIME')
      .replace(/\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b[0-9a-f]{7,}\b/g, 'ID'),
  );
}

/** Runs one request by each route, in a world of its own, and gives the result on which they all agree. */
async function agreedResult(name, extra = {}, arrange) {
  const [foreground, job, mcp] = await Promise.all(
    Object.values(ROUTES).map(async (route) => {
      const world = createOperationWorld();
      arrange?.(world);
      return steady(await route(world, name, { ...REQUESTS[name], ...extra }), world);
    }),
  );
  expect(job, 'the job').toEqual(foreground);
  expect(mcp, 'MCP').toEqual(foreground);
  return foreground;
}

const codesOf = ({ warnings }) => warnings.map(({ code }) => code);

describe('the foreground, a job and MCP agree', () => {
  test.each([
    ['ask', { classification: 'ok', answer: 'OK\n' }],
    ['review', { verdict: 'pass' }],
  ])('on the result of %s, and on its warning that no log could be kept', async (name, expected) => {
    const result = await agreedResult(name, {}, (world) => world.write(join(world.state, '_logs'), ''));

    expect(result).toMatchObject({ exit_code: 0, ...expected });
    expect(codesOf(result)).toContain('bookkeeping');
  });

  test('on the result of delegate, and on each of its warnings', async () => {
    const result = await agreedResult('delegate', {
      only: ['src/**', 'scr/**'],
      setup: 'echo more >> src/a.txt',
      verify: ['grep fixed src/a.txt'],
    });

    expect(result.outcome).toBe('verified');
    expect(codesOf(result)).toEqual(['unconfined', 'unmatched-glob', 'files-restored']);
  });

  test.each(Object.keys(REQUESTS))("on a vendor's failure in %s", async (name) => {
    const result = await agreedResult(name, {}, (world) =>
      world.script({ turns: [{ error: 'authentication required' }] }),
    );

    expect(result.exit_code).not.toBe(0);
    expect(JSON.stringify(result)).toContain('Google Cloud credentials were refused');
  });

  test.each([
    ['ask', { model: '?' }, {}],
    ['review', { min_legs: 5 }, { verdict: null }],
    ['delegate', { base: 'nowhere' }, { outcome: null }],
  ])('on a mistake in a request to %s', async (name, extra, keys) => {
    expect(await agreedResult(name, extra)).toMatchObject({ exit_code: 3, next_action: 'fix-call', ...keys });
  });

  test.each([
    [{ verify: ['no-such-program'] }, /cannot start/],
    [{ setup: 'false' }, /--setup failed/],
  ])('on an error that only running a delegation finds: %j', async (extra, reason) => {
    const result = await agreedResult('delegate', extra);

    expect(result).toMatchObject({ exit_code: 3, outcome: null, reason: expect.stringMatching(reason) });
    expect(codesOf(result)).toEqual(['unconfined']);
  });
});

test("without --json, a job's result prints the foreground's warning and error", async () => {
  const world = createOperationWorld();
  rmSync(join(world.project, 'app.js'));
  const args = [...DELEGATE, '--only', 'scr/**', '--verify', 'no-such-program'];
  const foreground = await world.run(args);
  const job = await world.finish((await world.submit(args)).job_id);

  for (const { code, stdout, stderr } of [foreground, job]) {
    expect({ code, stdout }).toEqual({ code: 3, stdout: '' });
    expect(stderr).toMatch(
      /warning: --only scr\/\*\* matches no file.*agy-dispatch: the verifier .* cannot start/s,
    );
  }
});
