import { type Document, isMap, isScalar, isSeq, parseDocument, visit } from 'yaml';
import * as z from 'zod/mini';
import { describeIssues, messageOf, UsageError } from './errors.ts';
import { unfence } from './json.ts';
import './zod-locale.ts';

const MISMATCHES = ['invalid_type', 'invalid_value', 'invalid_union'];

/** Parses a user's YAML or JSON into the shape of `schema`. An empty file is an empty map. */
export function parseYaml<T>(text: string, name: string, schema: z.ZodMiniType<T>, advice: string): T {
  // A lone CR ends a line in YAML, but the library would let a comment run on past it.
  const document = parseDocument(unfence(text).replaceAll('\r', '\n'), {
    logLevel: 'error',
    stringKeys: true,
  });
  const check = () => {
    try {
      if (document.errors[0]) throw document.errors[0];
      return z.safeParse(schema, document.toJS() ?? {});
    } catch (cause) {
      throw new UsageError(`${name} is not YAML: ${messageOf(cause).split('\n')[0]}`, advice, { cause });
    }
  };
  let checked = check();
  while (!checked.success) {
    const { issues } = checked.error;
    if (!readAsMeant(document, issues))
      throw new UsageError(`${name} is not valid: ${describeIssues(issues)}`, advice);
    checked = check();
  }
  return checked.data;
}

/**
 * Mends the values that YAML reads in one way and a person in another, and says whether there were any. Only what
 * the schema refused is touched, so a misspelt key stays refused, and a null inside a JSON Schema stays a null.
 */
function readAsMeant(document: Document, issues: z.core.$ZodIssue[]): boolean {
  const empty = new Set<unknown>();
  let mended = false;
  for (const issue of issues) {
    const node = issue.path.reduce<unknown>(childOf, document.contents);
    if (!isScalar(node) || !MISMATCHES.includes(issue.code)) continue;
    const expected = issue.code === 'invalid_type' ? issue.expected : undefined;
    // YAML reads `~` as null, but in a list of folders, or in its place, a person may mean their home.
    const isHome = node.source === '~' && (typeof issue.path.at(-1) === 'number' || expected === 'array');
    if (node.value === null && !isHome) empty.add(node);
    else if (expected === 'string' && (isHome || typeof node.value === 'number')) {
      // The source keeps `1.10` and `007` as they were typed.
      node.value = String(node.source);
      mended = true;
    }
  }
  function dropIfEmpty(node: unknown) {
    if (!empty.has(node)) return undefined;
    mended = true;
    return visit.REMOVE;
  }
  visit(document, {
    Pair: (_, { value }) => dropIfEmpty(value),
    Scalar: (key, item) => (typeof key === 'number' ? dropIfEmpty(item) : undefined),
  });
  return mended;
}

/** A schema may reshape a value, as a batch reads a map of targets as a list, and a lone prompt as a whole target. */
function childOf(node: unknown, step: PropertyKey): unknown {
  if (isSeq(node)) return node.items[Number(step)];
  if (!isMap(node)) return node;
  const children = Object.fromEntries(node.items.map(({ key, value }) => [String(key), value]));
  return typeof step === 'number' ? Object.values(children)[step] : children[String(step)];
}
