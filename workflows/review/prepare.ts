import { NeverSend } from '../../base/config/never-send.ts';
import { UsageError } from '../../base/errors.ts';
import type { Section } from '../../base/git/patch.ts';
import { readText } from '../../base/input.ts';
import type { Wired } from '../../base/options.ts';
import { join } from '../../base/os/path.ts';
import { maskSecrets } from '../../base/secrets/find.ts';
import { maskDeep } from '../../base/secrets/scrub.ts';
import { randomHex } from '../../base/store/files.ts';
import { sha256 } from '../../base/text.ts';
import { pathFrom } from '../../wrapper/call/resolve.ts';
import { attachableFile } from '../call/sendable.ts';
import { type Change, type ChangeRequest, type Collecting, collectChange } from './change/change.ts';
import { type CommittedKey, keysInCommits } from './check/added-keys.ts';
import { type History, readHistory } from './findings/rounds.ts';
import { warnOfKeys } from './keys/added-keys.ts';
import type { AddedKey } from './keys/mask.ts';
import { isSecretFile, screen } from './keys/screen.ts';
import { keysInFiles } from './keys/search.ts';
import { chooseLegs, chooseSpares, type LegsRequest } from './legs/choose.ts';
import type { ReviewRequest } from './options.ts';
import { type Assignment, assignLegs } from './packet/assign.ts';
import { addOutline, isOutline } from './packet/outline.ts';
import { versionsOf } from './packet/versions.ts';
import type { Receipt } from './receipts.ts';
import type { Estimate, ReviewPins } from './result.ts';
import { withWaivers } from './unseen.ts';

/** A review that is ready to be paid for. */
export interface Prepared {
  id: string;
  request: ReviewRequest;
  change: Change;
  /** The fingerprint of what is reviewed. */
  code: string;
  /** What may be sent of the change, with its secrets masked. */
  sections: Section[];
  minLegs: number;
  assignments: Assignment[];
  /** What the legs of --fallback would be sent. */
  spares: Assignment[];
  /** The round before, with --continue. */
  previous?: Receipt;
  /** The added keys that block this review. */
  blockingKeys: AddedKey[];
  /** The keys that any commit of a --range adds, since a push would publish them too. */
  committedKeys: CommittedKey[];
  /** What the receipt records besides the result. */
  record: Pick<Receipt, 'focus' | 'versions' | 'unseen_contents'>;
  estimate: Estimate;
  pins: ReviewPins;
}

/** The options that are read here, and the two that only choose what is printed. */
type OwnOptions = Pick<
  ReviewRequest,
  'minLegs' | 'continue' | 'facts' | 'decided' | 'focus' | 'dryRun' | 'format'
>;

const MAX_NOTES_BYTES = 32_768;

/** Collects the change, masks it, chooses the legs and makes their packets. Whatever can refuse a review does so here. */
export async function prepareReview(request: ReviewRequest, collecting: Collecting): Promise<Prepared> {
  request satisfies Wired<ReviewRequest, OwnOptions & ChangeRequest & LegsRequest>;
  const { config, pins } = collecting;
  const change = await collectChange(request, collecting);
  const neverSend = new NeverSend(config);
  const isNeverSent = (path: string) =>
    Boolean(neverSend.entryCovering(join(change.repository?.root ?? change.root, path)));
  const screened = await screen({ ...change, sections: change.widened }, isNeverSent);
  const { sections } = screened;
  const { repository, base, head, comparison, unsearched = [] } = change;
  const more = repository && comparison ? await keysInFiles(unsearched, comparison, repository.root) : [];
  const isNew = (key: AddedKey) =>
    !screened.keys.some(({ file, value }) => file === key.file && value === key.value);
  const keys = [...screened.keys, ...more.filter(isNew)];
  const left_out = [...change.leftOut, ...screened.unseen.map(({ path, why }) => ({ path, why }))];
  warnOfKeys(keys);
  const committedKeys =
    request.range !== undefined && repository && base && head
      ? await keysInCommits(head, [base], { repository, scratch: collecting.scratch })
      : [];
  if (sections.length + left_out.length + committedKeys.length === 0)
    throw new UsageError(
      `there is no change to review in ${change.range}`,
      'Make a change, or name one with --base, --range, --diff or --plan.',
    );
  const legs = chooseLegs(request, change, config);
  const minLegs = checkMinLegs(request.minLegs, legs.length);

  const facts = await readNotes(request.facts, '--facts', collecting);
  const decided = await readNotes(request.decided, '--decided', collecting);
  const content = sha256(JSON.stringify(change.sections.filter((section) => !isSecretFile(section))));
  const inputs = sha256(JSON.stringify([content, facts, decided]));
  if (pins && pins.inputs !== inputs)
    throw new UsageError(
      'a file that the review reads changed while it was queued, so nothing was sent',
      'Start the review again.',
    );

  const { range, subject, tree } = change;
  const code = tree ?? content;
  const history = readHistory(change, code);
  const { unseen, contents } = withWaivers(
    [...change.unseen, ...screened.unseen],
    [...history.all, ...history.recent],
  );
  const previous = request.continue ? requireLast(history, subject) : collecting.task?.previous;
  const versions = versionsOf(change, sections);
  // The whole change is searched too, since a password may be known only from a line that is not sent again.
  const withheld = [...change.widened, ...(change.withheld ?? [])];
  const screenMore = async (more: Section[]) =>
    (await screen({ ...change, sections: more, withheld }, isNeverSent)).sections;
  const notes = { ...maskDeep({ facts, decided }), focus: request.focus, maxParts: request.maxParts };
  const material = { change, sections, versions, screenMore, notes, previous, history, config };
  const all = addOutline(await assignLegs([...legs, ...chooseSpares(legs, request, config)], material));
  const assignments = all.slice(0, legs.length);
  // The estimate describes the largest packet. `chooseLegs` has made sure that there is at least one.
  const packets = assignments.map(({ packet }) => packet);
  const { digest, bytes, parts, rules } = packets.reduce((largest, packet) =>
    packet.bytes > largest.bytes ? packet : largest,
  );
  return {
    id: `review-${randomHex()}`,
    request,
    change,
    code,
    sections,
    minLegs,
    assignments,
    previous,
    spares: all.slice(legs.length),
    blockingKeys: keys.filter(({ blocks }) => blocks),
    committedKeys,
    record: {
      focus: request.focus ? sha256(request.focus) : previous?.focus,
      versions,
      unseen_contents: contents,
    },
    estimate: {
      dry_run: true,
      content_digest: digest,
      range: maskSecrets(range),
      files: sections.map(({ path }) => path),
      left_out,
      unseen,
      narrowed: left_out.some(({ why }) => why === 'excluded'),
      rules,
      bytes,
      parts: parts.filter((part) => !isOutline(part)).length,
      legs: legs.map(({ name, vendor, model, family }) => ({ name, vendor, model, family })),
      calls: assignments.reduce(
        (sum, { packet, known }) => sum + packet.parts.length - known.filter(Boolean).length,
        0,
      ),
    },
    pins: { located: change.located, inputs },
  };
}

function checkMinLegs(given: number | undefined, legs: number): number {
  const least = given ?? legs;
  if (least <= legs) return least;
  throw new UsageError(
    `--min-legs cannot be ${least}`,
    `Give a number from 1 to ${legs}, the number of legs.`,
  );
}

async function readNotes(
  given: string | undefined,
  label: string,
  { config, cwd }: Collecting,
): Promise<string> {
  if (given === undefined) return '';
  const path = attachableFile(pathFrom(cwd, given), config, label);
  return (await readText({ path, label, maxBytes: MAX_NOTES_BYTES })).trim();
}

function requireLast({ last }: History, subject: string): Receipt {
  if (last) return last;
  throw new UsageError(
    `there is no earlier review of ${subject} to continue`,
    'Review without --continue first. Earlier reviews are stored only inside a Git repository.',
  );
}
