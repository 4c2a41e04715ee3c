import * as z from 'zod/mini';
import { hasCode, tryOr, UsageError } from '../../base/errors.ts';
import type { Repository } from '../../base/git/repository.ts';
import { currentBranch } from '../../base/git/repository.ts';
import { join } from '../../base/os/path.ts';
import { maskSecrets } from '../../base/secrets/find.ts';
import { maskDeep } from '../../base/secrets/scrub.ts';
import { FORMAT } from '../../base/store/files.ts';
import { appendToLog, linesFromEnd, parseLine } from '../../base/store/log.ts';
import { format } from '../../base/store/record.ts';
import type { Review } from './result.ts';
import { reviewSchema } from './result.ts';

const MOST_READ = 100;
const MAX_SEARCHED_BYTES = 64 << 20;
/** A line that opens and closes as ours do, and does not name what is wanted, need not be parsed. */
const OPENING = /^\{"format":(\d+),/;
const CLOSING = '}'.charCodeAt(0);
const KEY_CHARS = 300;
const LARGE_CHARS = 4000;

const parsed = new WeakMap<Repository, Map<string, { text: string; receipt?: Receipt }>>();

const textOrNull = z.nullable(z.string());

export const receiptSchema = z.object({
  format,
  time: z.string(),
  subject: z.string(),
  /** The change's fingerprint; null for a plan or a diff file. */
  base: textOrNull,
  tree: textOrNull,
  /** The digest of a plan or a diff file. */
  content: z.optional(z.string()),
  head: z.optional(z.string()),
  focus: z.optional(z.string()),
  report_files: z.optional(z.array(z.string())),
  /** Each file that was sent, with the mode and the id of its two sides. A further round compares with these. */
  versions: z.optional(
    z.array(
      z.object({
        path: z.string(),
        from: z.optional(z.string()),
        before: z.optional(z.string()),
        after: z.optional(z.string()),
        masked: z.optional(z.boolean()),
      }),
    ),
  ),
  /** What identifies the content of each of the review's unseen files, which a waiver is tied to. */
  unseen_contents: z.optional(z.array(z.string())),
  review: reviewSchema,
});

export type Receipt = z.infer<typeof receiptSchema>;

type Wanted = Record<string, string | null | undefined>;

export const receiptFile = ({ commonDir }: Repository): string =>
  join(commonDir, 'agy-dispatch', 'receipts.jsonl');

/** What the receipts of one piece of code have in common: its tree, or the digest of its plan or diff file. */
export const codeOf = ({ tree, content, review }: Receipt): string =>
  tree ?? content ?? review.content_digest;

/**
 * Returns the newest receipts that have one of these keys with its value, oldest first; with no key, the newest of all.
 * A receipt that is damaged or too new is `undefined`, since it may have been a block. Older receipts are not needed,
 * because each review carries the blockers and waivers before it.
 */
export function readReceipts(
  repository: Repository,
  wanted: Wanted = {},
  most = MOST_READ,
): (Receipt | undefined)[] {
  const needles = Object.entries(wanted).flatMap(([key, value]) =>
    value ? [`"${key}":${JSON.stringify(value)}`] : [],
  );
  const isWanted = (json: string | Buffer) =>
    needles.length === 0 || needles.some((needle) => json.includes(needle));
  const receipts: (Receipt | undefined)[] = [];
  try {
    for (const line of linesFromEnd(receiptFile(repository), MAX_SEARCHED_BYTES)) {
      const isWhole =
        Number(OPENING.exec(line.toString('latin1', 0, 16))?.[1]) <= FORMAT && line.at(-1) === CLOSING;
      if (isWhole && !isWanted(line)) continue;
      const text = line.toString().trim();
      if (text === '') continue;
      const receipt = isWhole ? parseOnce(repository, text) : parse(text);
      // A line that was reformatted, as by an editor, can be searched only once it is written our way again.
      if (receipt && !isWhole && !isWanted(JSON.stringify(receipt))) continue;
      receipts.push(receipt);
      if (receipts.length === most) break;
    }
  } catch (error) {
    if (!hasCode(error, 'ENOENT')) receipts.push(undefined);
  }
  return receipts.reverse();
}

const parse = (text: string) => z.safeParse(receiptSchema, parseLine(text)).data;

/** A command reads the receipts several times, and parses each only once. */
function parseOnce(repository: Repository, text: string): Receipt | undefined {
  const known = parsed.get(repository) ?? new Map();
  parsed.set(repository, known);
  const opening = text.slice(0, KEY_CHARS);
  if (known.get(opening)?.text !== text)
    known.set(opening, { text, receipt: parseLazily(text) ?? parse(text) });
  return known.get(opening)?.receipt;
}

/** Lists of files make most of a large receipt. Few reviews need `versions`, so it is parsed at its first use. */
function parseLazily(text: string): Receipt | undefined {
  const [rest, list] = cutList(cutList(text, 'stretches')[0], 'versions');
  const receipt = parse(rest);
  if (!receipt || list === undefined) return receipt;
  let read: { data?: unknown } | undefined;
  function get() {
    read ??= z.safeParse(
      receiptSchema.shape.versions,
      tryOr(() => JSON.parse(list ?? ''), undefined),
    );
    return read.data;
  }
  return Object.defineProperty(receipt, 'versions', { get, enumerable: true });
}

/** Takes a large list of objects out of a receipt's text. A wrong cut leaves text that does not parse. */
function cutList(text: string, key: string): [rest: string, list?: string] {
  const label = `,"${key}":`;
  const start = text.indexOf(`${label}[{`);
  const end = start < 0 ? -1 : text.indexOf('}],"', start) + 2;
  if (end - start < LARGE_CHARS) return [text];
  return [text.slice(0, start) + text.slice(end), text.slice(start + label.length, end)];
}

/** Like `readReceipts`, without the damaged ones. */
export const readIntactReceipts = (repository: Repository, wanted?: Wanted): Receipt[] =>
  readReceipts(repository, wanted).filter((receipt) => receipt !== undefined);

export function appendReceipt(repository: Repository, receipt: Receipt): string {
  const path = receiptFile(repository);
  appendToLog(path, [receipt], { flush: true });
  return path;
}

/** The newest receipt of a subject, or of all. An older one never stands in for a damaged one, which may have been a block. */
export function latestReceipt(repository: Repository, subject?: string): Receipt | undefined {
  const found = readReceipts(repository, { subject: subject && maskSecrets(subject) }, 1);
  if (found.includes(undefined))
    throw new UsageError(
      `the latest receipt in ${receiptFile(repository)} is damaged, or comes from a later release`,
      'Run `agy-dispatch review` again.',
    );
  return found[0] && maskDeep(found[0]);
}

/** The latest review of the current branch, or else of the repository. */
export async function latestReview(repository: Repository): Promise<Review> {
  const receipt =
    latestReceipt(repository, await currentBranch(repository.root)) ?? latestReceipt(repository);
  if (!receipt) throw new UsageError('this repository has no review yet', 'Run `agy-dispatch review` first.');
  return { ...receipt.review, receipt_file: receiptFile(repository) };
}
