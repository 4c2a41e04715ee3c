import { FORMAT, removeDrafts } from '../../base/store/files.ts';
import { withLock } from '../../base/store/lock.ts';
import { readStored, writeStored } from '../../base/store/record.ts';
import { warn } from '../../base/warnings.ts';
import { type Sequel, weigh } from '../../classifier/learning/lapse.ts';
import { LAPSES } from '../../classifier/learning/lists.ts';
import { matches } from '../../classifier/learning/match.ts';
import { type Rulebook, rulebookSchema } from '../../classifier/learning/rulebook.ts';
import { rulesFile } from './logs.ts';

const WAY_OUT =
  'Correct it, or move it away to start without learned rules. The built-in patterns work meanwhile.';

export function readRulebook(): Rulebook {
  return readStored(rulesFile(), rulebookSchema, WAY_OUT) ?? { format: FORMAT, rules: [], escalations: [] };
}

/** Changes the rulebook under its lock. It is written only if `change` gives back another one. */
export function changeRulebook<T extends object>(
  change: (book: Rulebook) => T & { book?: Rulebook },
): Promise<T> {
  return withLock(rulesFile(), () => {
    removeDrafts(rulesFile());
    const book = readRulebook();
    const changed = change(book);
    if (changed.book && changed.book !== book) writeStored(rulesFile(), changed.book);
    return changed;
  });
}

/** Stores how a call bears on its vendor's rules. Only the call that ends a rule tells the user. */
export async function weighStoredRules(vendor: string, sequel: Sequel): Promise<void> {
  const { ended } = await changeRulebook((book) => {
    const rules = book.rules.map((rule) => (rule.vendor === vendor ? weigh(rule, sequel) : rule));
    const ended = rules.filter(({ lapsed }, index) => lapsed && !book.rules[index]?.lapsed);
    // An old escalation would keep the failure from being analysed again.
    const escalations = book.escalations.filter(
      ({ evidence, ...of }) =>
        !(of.vendor === vendor && evidence && ended.some((rule) => matches(rule, evidence))),
    );
    return { ended, book: { ...book, rules, escalations } };
  });
  for (const { rule_id, lapsed } of ended)
    if (lapsed)
      warn(
        'rule-lapsed',
        `The learned rule ${rule_id} has lapsed, because ${LAPSES[lapsed.why]}. If its failure comes back, \`agy-dispatch repair\` can analyse it again.`,
      );
}
