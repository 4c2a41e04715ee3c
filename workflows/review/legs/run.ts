import { randomInt } from 'node:crypto';
import pLimit from 'p-limit';
import { AdvisedError } from '../../../base/errors.ts';
import { steadyNow } from '../../../base/time.ts';
import { errorReport, sumUsage } from '../../../wrapper/call/report.ts';
import type { Report } from '../../../wrapper/call/report-schema.ts';
import { fromZod } from '../../../wrapper/schema/from-zod.ts';
import type { Context } from '../../context.ts';
import type { Assignment } from '../packet/assign.ts';
import { isOutline } from '../packet/outline.ts';
import type { Line, Part } from '../packet/parts.ts';
import { writePrompt, writeRole } from '../packet/prompt.ts';
import type { Prepared } from '../prepare.ts';
import type { LegFinding, LegRun, LegVerdict } from '../result.ts';
import { furtherReplySchema, legReplySchema, readReplySchema } from '../result.ts';

interface PartResult {
  verdict: LegVerdict | null;
  reports: Report[];
  /** Why an answer was void. */
  flaw?: string;
  unproven?: LegFinding[];
}

const PARTS_AT_ONCE = 12;
const TRIES = 2;
const PICKS = 5;
const ENDINGS = {
  counted: 'gave its verdict',
  void: 'replied, but its reply does not count',
  failed: 'failed',
};

/** Reviews every part for which `known` has no verdict yet. `lostSeconds` is how long a failed call took. */
export async function runLeg(
  assignment: Assignment,
  timeoutSeconds: number,
  prepared: Prepared,
  context: Context,
): Promise<{ run: LegRun; lostSeconds: number }> {
  const { packet, known, buildsOn } = assignment;
  const { brief, ...leg } = assignment.leg;
  const count = packet.parts.filter((part) => !isOutline(part)).length;
  const startedAt = steadyNow();
  const results = await pLimit(PARTS_AT_ONCE).map(packet.parts, async (part, index): Promise<PartResult> => {
    const verdict = known[index];
    if (verdict) return { verdict, reports: [] };
    const position = isOutline(part) ? 'outline' : `${index + 1} of ${count}`;
    return reviewPart(assignment, part, position, timeoutSeconds, prepared, context);
  });
  const reports = results.flatMap((result) => result.reports);
  const failure = reports.find(({ classification }) => classification !== 'ok');
  const flaw = results.find((result) => result.flaw)?.flaw;
  const status = failure ? 'failed' : flaw ? 'void' : 'counted';
  context.onProgress?.(`${leg.name}: ${ENDINGS[status]}`, {
    reviewer: leg.name,
    ending: status === 'counted' ? 'good' : 'failed',
  });
  const run: LegRun = {
    ...leg,
    status,
    classification: failure ? failure.classification : 'ok',
    reason: failure?.reason ?? flaw ?? null,
    advice:
      failure?.advice ??
      (flaw ? 'Run the review again. If this happens again, give the leg another model.' : null),
    retry_after_seconds: failure?.retry_after_seconds ?? null,
    run_log: failure?.run_log ?? null,
    reused: reports.length === 0 && results.length > 0,
    builds_on: buildsOn,
    calls: reports.reduce((sum, { attempts }) => sum + attempts, 0),
    elapsed_s: (steadyNow() - startedAt) / 1000,
    usage: sumUsage(reports.map(({ usage }) => usage)),
    verdicts: results.map(({ verdict }) => verdict),
    unproven: results.flatMap(({ unproven = [] }) => unproven),
  };
  return { run, lostSeconds: failure?.elapsed_s ?? 0 };
}

async function reviewPart(
  { leg, packet }: Assignment,
  part: Part,
  position: string,
  timeoutSeconds: number,
  prepared: Prepared,
  context: Context,
): Promise<PartResult> {
  const { config, flags, signal, onProgress } = context;
  const binding = { review_id: prepared.id, family: leg.family, content_digest: packet.digest };
  const call = {
    vendor: leg.vendor,
    model: leg.model ?? undefined,
    effort: leg.effort ?? undefined,
    cwd: prepared.change.root,
    ownCwd: true,
    copyOf: prepared.change.repository?.root,
    // The brief names the files around the change, which a map of the whole workspace would bury.
    withoutFileMap: prepared.change.tree !== null,
    // The echo is checked against the lines as the packet has them.
    isMasked: true,
    timeoutSeconds,
    // A reply that says nothing of the open findings is accepted, and leaves them open.
    schema: {
      ...fromZod(readReplySchema),
      json: fromZod(packet.asksForFixes ? furtherReplySchema : legReplySchema).json,
    },
  };
  const reports: Report[] = [];
  let flaw = '';
  let unproven: LegFinding[] = [];
  while (reports.length < TRIES) {
    onProgress?.(`${leg.name}: reviewing part ${position}${flaw && ', once more'}`, { reviewer: leg.name });
    const asked = pickLines(part);
    const prompt =
      writePrompt(packet.brief + writeRole(leg.brief), part, position, binding, asked) +
      (flaw && `An earlier reply was void: ${flaw}.\n`);
    const { report, value } = await context
      .call({ ...call, prompt }, { config, flags, signal })
      .catch(asFailure);
    reports.push(report);
    if (report.classification !== 'ok') return { verdict: null, reports, unproven };

    const { verdict, echo } = readReplySchema.parse(value);
    const bound = (['review_id', 'family', 'content_digest'] as const).every(
      (key) => verdict[key] === binding[key],
    );
    if (bound && echoesAll(asked, echo)) return { verdict, reports };
    unproven = verdict.findings.map(({ id, ...finding }) => finding);
    flaw = bound
      ? 'it did not echo the lines that were asked for, so it may not have seen the whole change'
      : "it did not repeat this review's id, family and digest, so it may be about another change";
  }
  return { verdict: null, reports, flaw, unproven };
}

/** A binary that vanishes in mid-review must not cost the other legs' findings. */
function asFailure(error: unknown): { report: Report; value: null } {
  if (error instanceof AdvisedError) return { report: errorReport(error), value: null };
  throw error;
}

/** One line at random from each fifth of a part, and its last. */
export function pickLines(part: Part): Line[] {
  const body = part.slice(0, -1);
  // A line that is short or common could be guessed, and a long or odd one is easily miscopied.
  const counts = new Map<string, number>();
  for (const { text } of body) counts.set(text, (counts.get(text) ?? 0) + 1);
  const copyable = body.filter(
    ({ text }) => /\w/.test(text) && text.length <= 300 && !text.includes('\uFFFD'),
  );
  const telling = copyable.filter(({ text }) => text.trim().length >= 12 && counts.get(text) === 1);

  const picks = Array.from({ length: PICKS }, (_, index) => {
    const stretch = new Set(
      body.slice(Math.floor((index * body.length) / PICKS), Math.floor(((index + 1) * body.length) / PICKS)),
    );
    const candidates = [telling, copyable]
      .map((lines) => lines.filter((line) => stretch.has(line)))
      .find((lines) => lines.length > 0);
    return candidates?.[randomInt(candidates.length)] ?? [];
  });
  return [...picks.flat(), ...part.slice(-1)];
}

/** Each address must be answered exactly once, so that guesses cannot be piled up. */
export function echoesAll(asked: Line[], echo: Line[]): boolean {
  return asked.every((line) => {
    const answers = echo.filter(({ address }) => address.trim() === line.address);
    return answers.length === 1 && isCopy(answers[0]?.text ?? '', line);
  });
}

/** A line's number can be worked out, so it may come with the text but never stands in for it. */
function isCopy(answer: string, { label = '', text }: Line): boolean {
  const copy = essence(answer);
  const labels = [label, ...label.split(' ')].filter((start) => copy.startsWith(start));
  return [copy, ...labels.map((start) => essence(copy.slice(start.length)))].includes(essence(text));
}

/** Models vary in whether they copy the address, a diff's sign and the spacing. None of those proves anything. */
function essence(text: string): string {
  return text
    .replace(/^(?:[\s+-]|A\d+\|)+/, '')
    .replace(/\s+/g, ' ')
    .trim();
}
