import { shellQuote } from '../../../base/os/shell.ts';
import { plural, printable } from '../../../base/text.ts';
import type { Review } from '../result.ts';

export const REVIEW_EXITS = { pass: 0, blocked: 1, inconclusive: 2 } as const;

type Facts = Pick<
  Review,
  'legs' | 'findings' | 'min_legs' | 'tree_changed' | 'left_out' | 'narrowed' | 'files' | 'unseen'
>;
type Consolidated = Pick<Review, 'verdict' | 'exit_code' | 'reason' | 'advice' | 'single_family'>;

/** Works out the review's verdict from the legs' results. No model takes part. */
export function consolidate(facts: Facts): Consolidated {
  const { legs, findings, min_legs, tree_changed, left_out, narrowed, files, unseen = [] } = facts;
  const counted = legs.filter(({ status }) => status === 'counted');
  const families = [...new Set(counted.map(({ family }) => family))];
  const blockers = findings.filter(({ blocking, waived }) => blocking && !waived);
  const carried = blockers.filter((finding) => finding.carried).length;
  const unproven = findings.filter((finding) => finding.unproven).length;
  const waivers = findings.filter(({ waived }) => waived).length;
  const single_family = families.length === 1;
  const rule = (verdict: Review['verdict'], reason: string, advice: string) => ({
    verdict,
    exit_code: REVIEW_EXITS[verdict],
    reason,
    advice,
    single_family,
  });

  if (tree_changed)
    return rule(
      'inconclusive',
      'the files changed during the review',
      'Review again, and do not edit the files until the review has ended.',
    );
  if (blockers.length > 0) {
    const isOutside = blockers.some(({ carried, file }) => carried && !files.includes(file));
    const reach = isOutside
      ? ' One is in a file that this review did not cover; bring that file in with --include or an earlier --base.'
      : '';
    return rule(
      'blocked',
      plural(blockers.length, 'blocking finding') +
        (carried > 0 ? `, ${carried} of them from an earlier review` : ''),
      `Check each finding against the code, fix the real ones, and review again with --continue.${reach} Or have an agent fix them, with \`agy-dispatch fix\`. Only a person may overrule a false one, with \`agy-dispatch waive\`.`,
    );
  }
  if (counted.length < min_legs) {
    return rule(
      'inconclusive',
      `${plural(counted.length, 'leg')} gave a usable verdict, and the review needs ${min_legs}`,
      "Follow each leg's advice, and review again. Only the legs that gave no usable verdict are asked again.",
    );
  }
  const [first, ...others] = unseen.filter(({ waived }) => !waived);
  if (first)
    return rule(
      'inconclusive',
      `no reviewer saw ${plural(others.length + 1, 'changed file')}`,
      `Take each unseen file out of the change, or have a person check it and run \`agy-dispatch waive ${shellQuote(printable(first.path))} --reason TEXT\`${others.length > 0 ? ', and likewise for the others' : ''}. A large text file can be sent with --include.`,
    );
  const who = single_family
    ? `a single family of models (${families[0]}), so this was not a cross-family review`
    : `${families.length} families of models (${families.join(', ')})`;
  const missing = legs.filter((leg) => !counted.includes(leg));
  const caveats = [
    missing.length > 0 && `${plural(missing.length, 'leg')} gave no usable verdict`,
    unproven > 0 &&
      `${plural(unproven, 'unproven finding')} came from a reply that did not count, so read ${unproven === 1 ? 'it' : 'them'} yourself`,
    narrowed && 'the review was narrowed by --exclude, so it does not satisfy `review check`',
    waivers > 0 && `${plural(waivers, 'finding')} waived`,
    unseen.length > 0 && `${plural(unseen.length, 'unseen file')} waived`,
    left_out.length > 0 && `${plural(left_out.length, 'file')} left out, and not reviewed`,
  ];
  return rule(
    'pass',
    [
      files.length > 0 ? `passed by ${who}` : 'no changed file needs a review, so no reviewer was asked',
      ...caveats.filter(Boolean),
    ].join('; '),
    'If you edit the files again, they need a new review.',
  );
}
