import jsonPatch, { type Operation } from 'fast-json-patch';
import { type Rule, type Rulebook, rulebookSchema } from './rulebook.ts';

// Patches are made here from checked values. No path ever comes from an analyzer.

export function withRule(book: Rulebook, rule: Omit<Rule, 'hits' | 'patch'>): Rulebook {
  const patch: Operation[] = [{ op: 'add', path: '/rules/-', value: { ...rule, hits: 0 } }];
  return patched(book, [
    ...patch,
    { op: 'add', path: `/rules/${book.rules.length}/patch`, value: structuredClone(patch) },
  ]);
}

export function withoutRule(book: Rulebook, rule: Rule): Rulebook {
  const path = `/rules/${book.rules.indexOf(rule)}`;
  return patched(book, [
    { op: 'test', path: `${path}/rule_id`, value: rule.rule_id },
    { op: 'remove', path },
  ]);
}

/** Patches a copy, which must still be a valid rulebook. */
function patched(book: Rulebook, patch: Operation[]): Rulebook {
  return rulebookSchema.parse(jsonPatch.applyPatch(book, patch, true, false).newDocument);
}
