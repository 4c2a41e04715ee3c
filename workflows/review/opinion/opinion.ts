import { AdvisedError } from '../../../base/errors.ts';
import { maskDeep } from '../../../base/secrets/scrub.ts';
import { clip, printable } from '../../../base/text.ts';
import { sumUsage } from '../../../wrapper/call/report.ts';
import { fromZod } from '../../../wrapper/schema/from-zod.ts';
import { vendorNamed } from '../../../wrapper/vendors/index.ts';
import type { Context } from '../../context.ts';
import { readHistory } from '../findings/rounds.ts';
import { readReviewRules } from '../packet/surroundings.ts';
import type { Prepared } from '../prepare.ts';
import type { Finding, LegResult, Review } from '../result.ts';
import { codeReader, holdsQuote } from './code.ts';
import { opinionsSchema, writeQuestion } from './question.ts';

type Opinion = Pick<Finding, 'second_opinion' | 'second_opinion_evidence'>;

const MAX_EVIDENCE_CHARS = 1000;

/** Has another family check each blocker that one family alone reported. It adds evidence, and never changes the verdict. */
export async function addSecondOpinions(
  review: Review,
  prepared: Prepared,
  context: Context,
): Promise<Review> {
  const counted = review.legs.filter(({ status }) => status === 'counted');
  // The first leg of a family speaks for it, so each family gets one call at most.
  const checkerOf = ({ blocking, waived, families, file }: Finding) =>
    blocking && !waived && families.length === 1 && file !== '' && !review.tree_changed
      ? counted.find(({ family }) => family !== families[0])
      : undefined;
  const opinions = recall(review.findings, prepared);
  const legs = await Promise.all(
    review.legs.map(async (leg) => {
      const findings = review.findings.filter(
        (finding) => checkerOf(finding) === leg && !opinions.has(finding),
      );
      if (findings.length === 0) return leg;
      const { given, report } = await ask(leg, findings, prepared, context);
      for (const [finding, opinion] of given) opinions.set(finding, opinion);
      if (given.size < findings.length)
        context.onProgress?.(
          `${leg.name}: gave no usable second opinion on ${findings.length - given.size} of ${findings.length}`,
          { reviewer: leg.name, ending: 'failed' },
        );
      if (!report) return leg;
      const usage = sumUsage([leg.usage, report.usage]);
      return {
        ...leg,
        calls: leg.calls + report.attempts,
        elapsed_s: leg.elapsed_s + report.elapsed_s,
        usage,
      };
    }),
  );
  const none = { second_opinion: null, second_opinion_evidence: undefined };
  const findings = review.findings.map((finding) => ({ ...finding, ...(opinions.get(finding) ?? none) }));
  return { ...review, legs, findings };
}

/** An opinion holds for the same words about the same code, so running a review again does not pay for it twice. */
function recall(findings: Finding[], { change, code }: Prepared): Map<Finding, Opinion> {
  const opinions = new Map<Finding, Opinion>();
  if (!findings.some(({ blocking }) => blocking)) return opinions;
  const earlier = readHistory(change, code).sameCode.flatMap(({ review }) => review.findings);
  for (const finding of findings) {
    const { second_opinion, second_opinion_evidence } =
      earlier.findLast(
        (old) => old.second_opinion && old.id === finding.id && old.summary === finding.summary,
      ) ?? {};
    if (second_opinion) opinions.set(finding, { second_opinion, second_opinion_evidence });
  }
  return opinions;
}

async function ask(leg: LegResult, findings: Finding[], prepared: Prepared, context: Context) {
  const { change, sections, request } = prepared;
  const { config, flags, signal } = context;
  const { name, family, vendor } = leg;
  const read = codeReader(change, sections, config);
  const cases = [];
  for (const finding of findings) cases.push({ finding, code: await read(finding.file) });
  const blamed = sections.filter(({ path }) => findings.some(({ file }) => file === path));
  // Rules that cannot be read must not cost the review its verdict.
  const rules = await readReviewRules(change, blamed, config).catch(() => []);
  context.onProgress?.(`${name}: giving a second opinion`, { reviewer: name });
  const call = {
    vendor,
    model: leg.model ?? undefined,
    effort: leg.effort ?? undefined,
    cwd: change.root,
    ownCwd: true,
    copyOf: change.repository?.root,
    withoutFileMap: change.tree !== null,
    isMasked: true,
    timeoutSeconds: request.timeoutSeconds,
    schema: fromZod(opinionsSchema),
    prompt: writeQuestion({ change, family, rules, cases, maxBytes: vendorNamed(vendor).maxPromptBytes }),
  };
  const { report, value } = await context.call(call, { config, flags, signal }).catch((error) => {
    if (error instanceof AdvisedError) return { report: undefined, value: null };
    throw error;
  });
  const answers =
    report?.classification === 'ok' ? (opinionsSchema.safeParse(value).data?.opinions ?? []) : [];
  const given = new Map<Finding, Opinion>();
  for (const finding of findings) {
    // Each finding is answered once, so that guessed quotations cannot be piled up.
    const [said, again] = answers.filter(({ id }) => id.trim() === finding.id);
    if (!said || again || said.answer === 'uncertain' || said.reason.trim() === '') continue;
    if (!holdsQuote(await read(said.file), said.quote)) continue;
    const { reason, file, quote } = maskDeep(said);
    const short = (text: string) => clip(text.trim(), MAX_EVIDENCE_CHARS);
    given.set(finding, {
      second_opinion: said.answer,
      second_opinion_evidence: {
        leg: name,
        family,
        reason: short(printable(reason)),
        file,
        quote: short(quote),
      },
    });
  }
  return { given, report };
}
