import * as z from 'zod/mini';
import { TOKEN_NAMES } from '../../classifier/tokens.ts';
import { usageSchema } from '../../wrapper/call/report-schema.ts';
import { VENDORS } from '../../wrapper/vendors/index.ts';

const FAMILIES = [...new Set(VENDORS.map(({ family }) => family))];
/** Gravest first. The first two block. */
export const SEVERITIES = ['Critical', 'must-fix', 'Minor', 'HARDENING-SUGGESTION'] as const;

const legFindingSchema = z.strictObject({
  file: z.string(),
  line: z.nullable(z.int().check(z.minimum(1))),
  severity: z.enum(SEVERITIES),
  summary: z.string(),
  trigger: z.string(),
  context_known: z.boolean(),
});

/** The shape of triad-dispatch's LegVerdict, with nothing optional, as Codex's server requires. */
export const legVerdictSchema = z
  .strictObject({
    review_id: z.string(),
    family: z.enum(FAMILIES),
    content_digest: z.string(),
    verdict: z.enum(['SAFE TO MERGE', 'MERGE WITH FIXES', 'DO NOT MERGE']),
    criteria_checked: z.array(z.string()),
    findings: z.array(legFindingSchema),
  })
  // A verdict that contradicts itself is accepted if either reading blocks, and then it blocks.
  .check(
    z.refine(
      ({ criteria_checked }) => criteria_checked.some((criterion) => criterion.trim() !== ''),
      'criteria_checked needs at least one entry',
    ),
    z.refine(
      ({ verdict, findings }) => verdict !== 'MERGE WITH FIXES' || findings.length > 0,
      'MERGE WITH FIXES needs a finding',
    ),
  );

export const legReplySchema = z.strictObject({
  verdict: legVerdictSchema,
  echo: z.array(z.strictObject({ address: z.string(), text: z.string() })),
});

const repeatSchema = z.strictObject({ ...legFindingSchema.shape, id: z.nullable(z.string()) });

/** In a further round, a finding has the id of the open one that it repeats, and `fixed` has the ids of those that are fixed. */
export const furtherReplySchema = z.extend(legReplySchema, {
  verdict: z.safeExtend(legVerdictSchema, { findings: z.array(repeatSchema), fixed: z.array(z.string()) }),
});

const anyVerdictSchema = z.safeExtend(legVerdictSchema, {
  findings: z.array(z.partial(repeatSchema, { id: true })),
  fixed: z.optional(z.array(z.string())),
});

/** A reply of any round. */
export const readReplySchema = z.extend(legReplySchema, { verdict: anyVerdictSchema });

export type LegFinding = z.infer<typeof legFindingSchema>;
export type LegVerdict = z.infer<typeof anyVerdictSchema>;

export const isGrave = ({ severity }: LegFinding): boolean => SEVERITIES.indexOf(severity) < 2;

const family = z.enum(FAMILIES);
const textOrNull = z.nullable(z.string());

const legSchema = z.object({
  name: z.string(),
  vendor: z.string(),
  model: textOrNull,
  effort: textOrNull,
  family,
  /** The leg's role, and a digest of the brief that the role gave it. */
  role: z.optional(z.string()),
  brief_sha256: z.optional(z.string()),
  /** The unavailable leg that this one stood in for. */
  fell_back_from: z.optional(z.string()),
  status: z.enum(['counted', 'void', 'failed']),
  /** For a failed leg, this is its call's classification. `reason` says why a leg did not count. */
  classification: z.nullable(z.enum(TOKEN_NAMES)),
  reason: textOrNull,
  advice: textOrNull,
  retry_after_seconds: z.nullable(z.number()),
  run_log: textOrNull,
  /** Taken from an earlier review of the same packet, at no cost. */
  reused: z.boolean(),
  /** The round in which this leg saw the lines that were not sent to it again. */
  builds_on: z.optional(z.string()),
  calls: z.int(),
  elapsed_s: z.number(),
  usage: z.nullable(usageSchema),
  /** A part has a verdict only if its reply carried this review's ids and echoed the lines that were asked for. */
  verdicts: z.array(z.nullable(anyVerdictSchema)),
});

/** What one leg said. The report of a key that we found has only `leg` and the finding's own fields. */
const reportSchema = z.object({
  leg: z.string(),
  ...legFindingSchema.shape,
  family: z.optional(family),
  blocking: z.optional(z.boolean()),
  /** The fingerprint of the code that the leg reviewed, and a digest of the line that it named. */
  code: z.optional(z.string()),
  anchor: z.optional(z.string()),
  /** The id of the named file's content, if the change touches that file. */
  blob: z.optional(z.string()),
});

const waiverSchema = z.nullable(z.object({ reason: z.string(), by: z.string(), time: z.string() }));

/** One claim, made by one leg or by several. The gravest report speaks for it. */
const findingSchema = z.object({
  id: z.string(),
  ...legFindingSchema.shape,
  families: z.array(family),
  blocking: z.boolean(),
  /** The line that it names, from the reviewed files, masked and trimmed. A secret file gives none. */
  source_line: z.optional(z.string()),
  /** False when the file or the line does not exist. */
  place_exists: z.boolean(),
  waived: waiverSchema,
  /** With --continue, this compares the finding with the round before. */
  round_status: z.nullable(z.enum(['new', 'still-there', 'gone'])),
  reports: z.array(reportSchema),
  /** Its leg did not prove that it saw the change, so it is shown but does not block. */
  unproven: z.optional(z.boolean()),
  /** No leg of this review reported it. It is a blocker that stands from an earlier review. */
  carried: z.optional(z.boolean()),
  /** What another family said of a blocker that one family alone reported. A disputed finding still blocks. */
  second_opinion: z.optional(z.nullable(z.enum(['confirmed', 'disputed']))),
  /** Who gave that opinion and why, with a quotation that we found in `file`. */
  second_opinion_evidence: z.optional(
    z.object({ leg: z.string(), family, reason: z.string(), file: z.string(), quote: z.string() }),
  ),
  /** The commit that adds this key, which the final files no longer hold. */
  commit: z.optional(z.string()),
});

/** `excluded` is by the flag --exclude, and `configured` by the setting review.exclude. */
const LEFT_OUT_REASONS = [
  'secret',
  'binary',
  'lockfile',
  'generated',
  'minified',
  'huge',
  'unreadable',
  'filtered',
  'excluded',
  'configured',
  'submodule',
] as const;

const scope = {
  range: z.string(),
  files: z.array(z.string()),
  left_out: z.array(z.object({ path: z.string(), why: z.enum(LEFT_OUT_REASONS) })),
  /** The changed files that no reviewer saw, and that are not exempt. A pass needs a waiver for each. */
  unseen: z.optional(
    z.array(z.object({ path: z.string(), why: z.enum(LEFT_OUT_REASONS), waived: waiverSchema })),
  ),
  /** The flag --exclude left a file out. */
  narrowed: z.optional(z.boolean()),
  /** The files of the repository's rules that the reviewers were given. */
  rules: z.optional(z.array(z.string())),
  bytes: z.int(),
  parts: z.int(),
};

/** What `--dry-run` prints. `calls` leaves out retries. */
export const estimateSchema = z.object({
  dry_run: z.literal(true),
  content_digest: z.string(),
  ...scope,
  legs: z.array(z.pick(legSchema, { name: true, vendor: true, model: true, family: true })),
  calls: z.int(),
});

export const reviewSchema = z.object({
  verdict: z.enum(['pass', 'blocked', 'inconclusive']),
  exit_code: z.int(),
  reason: z.string(),
  advice: z.string(),
  review_id: z.string(),
  round: z.int(),
  ...scope,
  content_digest: z.string(),
  min_legs: z.int(),
  tree_changed: z.boolean(),
  single_family: z.boolean(),
  legs: z.array(legSchema),
  findings: z.array(findingSchema),
  /** Findings of the round before that the reviewers declared fixed. */
  gone: z.array(findingSchema),
  receipt_file: textOrNull,
});

/** What a review's request meant when its job was submitted: the change, and a digest of the texts that it reads. */
export const reviewPinsSchema = z.object({
  located: z.optional(
    z.object({
      range: z.string(),
      subject: z.string(),
      base: z.string(),
      tree: z.string(),
      head: z.optional(z.string()),
      /** A pull request's title and description. */
      description: z.optional(z.string()),
      reportFiles: z.optional(z.array(z.string())),
      unreadable: z.optional(z.array(z.string())),
    }),
  ),
  inputs: z.string(),
});

export type LegResult = z.infer<typeof legSchema>;
export type Finding = z.infer<typeof findingSchema>;
export type Estimate = z.infer<typeof estimateSchema>;
export type Review = z.infer<typeof reviewSchema>;
export type ReviewPins = z.infer<typeof reviewPinsSchema>;

/** A leg's result, with the findings of its void answers. */
export type LegRun = LegResult & { unproven: LegFinding[] };
