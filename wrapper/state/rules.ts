import { FORMAT, removeDrafts } from '../../base/store/files.ts';
import { withLock } from '../../base/store/lock.ts';
import { readStored, writeStored } from '../../base/store/record.ts';
import { type Rule, type Rulebook, rulebookSchema } from '../../classifier/learning/rulebook.ts';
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

export async function countHit(ruleId: string): Promise<void> {
  const count = (rule: Rule) => (rule.rule_id === ruleId ? { ...rule, hits: rule.hits + 1 } : rule);
  await changeRulebook((book) => ({ book: { ...book, rules: book.rules.map(count) } }));
}
