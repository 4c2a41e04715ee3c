// What a vendor prints, or sends to the rehearsal's model server.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { asObject } from '../../base/json.ts';
import { evidenceSchema } from '../../classifier/evidence.ts';
import { serverSentEvents } from '../../workflows/health/rehearsal/stage.ts';
import { judgeRun } from '../../wrapper/call/judge.ts';
import { ReadAudit } from '../../wrapper/call/read-audit.ts';
import { readAuditSchema } from '../../wrapper/state/read-audit-schema.ts';
import { generateContent } from '../../wrapper/vendors/agy/rehearsal.ts';
import { messages } from '../../wrapper/vendors/claude/rehearsal.ts';
import { responses } from '../../wrapper/vendors/codex/rehearsal.ts';
import { readLastReply } from '../../wrapper/vendors/gemini/errors.ts';
import { foldStream } from '../support/judge.js';
import { enterWorld, fuzz, OPTIONS } from './fuzz.js';
import { line, mutatedBytes, mutatedJson } from './mutate.js';
import { STREAMS } from './streams.js';

test.each(Object.entries(STREAMS))(
  'the %s fold takes any stream, however it is split',
  OPTIONS,
  (vendor, { steps, results }) => {
    const stdout = mutatedBytes(
      fc.tuple(fc.array(line(steps), { maxLength: 6 }), line(results)).map((lines) => lines.flat().join('')),
    );
    const typed = line([{ short_error: 'down', status: 'UNAVAILABLE', error_code: 503 }]).map(
      (json) => `AGY_ERROR: ${json}`,
    );
    const stderr = mutatedBytes(fc.oneof(fc.constant(''), fc.constant(''), typed));
    const profile = fc.constantFrom('review', 'edit', 'permissive');

    return fuzz(vendor, [stdout, stderr, profile, fc.nat()], async (bytes, stderr, profile, place) => {
      const audit = new ReadAudit('/project');
      const run = foldStream({
        vendor,
        stdout: [bytes],
        stderr,
        profile,
        onFact: (fact) => audit.observe(fact),
      });
      const cut = place % (bytes.length + 1);
      const split = foldStream({
        vendor,
        stdout: [bytes.subarray(0, cut), bytes.subarray(cut)],
        stderr,
        profile,
      });
      audit.endAttempt(run);
      const { token, cause, retryAfterSeconds } = await judgeRun(run.evidence);

      // Through JSON, as a run-log and an audit file are.
      expect(evidenceSchema.safeParse(JSON.parse(JSON.stringify(run.evidence))).error).toBeUndefined();
      expect(
        readAuditSchema.shape.digest.safeParse(JSON.parse(JSON.stringify(audit.digest()))).error,
      ).toBeUndefined();
      expect([(await judgeRun(split.evidence)).cause, split.answer]).toEqual([cause, run.answer]);
      expect(Number.isFinite(retryAfterSeconds ?? 0)).toBe(true);
      if (token === 'ok') expect(run.answer.text).toMatch(/\S/);
      return token === 'ok';
    });
  },
);

test("Gemini CLI's recorded responses count as finished only if the last one says so", OPTIONS, () => {
  const world = enterWorld();
  const recorded = (...candidates) => ({
    method: 'generateContentStream',
    response: candidates.map((candidate) => ({ candidates: [candidate] })),
  });
  const thinking = { content: { parts: [{ text: 'Hmm', thought: true }, { text: 'héllo' }] } };
  const lines = line([
    recorded(thinking, { content: { parts: [{ text: ' 🌍' }] }, finishReason: 'STOP' }),
    recorded(thinking, { finishReason: 'MAX_TOKENS' }),
    recorded({ content: { parts: [{ functionCall: { name: 'read_file' } }] } }),
  ]);
  const file = mutatedBytes(fc.array(lines, { maxLength: 3 }).map((each) => each.join('')));

  return fuzz('recorded responses', [file], (bytes) => {
    const reply = readLastReply(world.write('replies.ndjson', bytes));
    if (reply) expect(reply).toMatchObject({ text: expect.any(String), callsTool: expect.any(Boolean) });
    if (reply?.finish !== 'STOP') return false;
    expect(String(bytes).split('\n{"method":"generateContentStream"').at(-1)).toContain('"STOP"');
    return true;
  });
});

test("the rehearsal's wire formats read any request, and answer it in whole events", OPTIONS, () => {
  const tool = { name: 'read', description: 'Reads', parameters: { type: 'object' } };
  const parts = [{ type: 'text', text: 'héllo' }];
  const requests = [
    [
      messages,
      { model: 'm', tools: [tool], messages: [{ content: [{ type: 'tool_result', content: parts }] }] },
    ],
    [
      responses,
      {
        tools: [{ type: 'web_search' }, { name: 'files', tools: [tool] }],
        input: [
          { type: 'additional_tools', tools: [tool] },
          { type: 'function_call_output', output: parts },
        ],
      },
    ],
    [
      generateContent,
      {
        tools: [{ functionDeclarations: [tool], googleSearch: {} }],
        contents: [{ parts: [{ functionResponse: { response: { output: 'héllo' } } }] }],
      },
    ],
  ];
  const bodies = fc.oneof(
    ...requests.map(([, body], index) => fc.tuple(fc.constant(index), mutatedJson(body))),
  );

  return fuzz('wire formats', [bodies], ([index, value]) => {
    const [format] = requests[index];
    const body = asObject(JSON.parse(JSON.stringify(value ?? null)));
    const { tools, results } = format.read(body);
    const texts = [...results, ...tools.flatMap(({ name, description }) => [name, description])];
    expect(texts.filter((text) => typeof text !== 'string')).toEqual([]);

    const events = format.write(
      tools[0] ? { tool: tools[0].name, input: { results } } : { text: results.join() },
      1,
      body,
    );
    const sent = serverSentEvents(events)
      .split('\n')
      .filter((row) => row.startsWith('data: '));
    expect(sent.map((row) => row.slice('data: '.length))).toEqual(
      events.map((event) => JSON.stringify(event)),
    );
    return tools.length > 0 && results.length > 0;
  });
});
