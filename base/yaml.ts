import { type Document, isMap, isScalar, isSeq, parseDocument, visit } from 'yaml';
import * as z from 'zod/mini';
import { describeIssues, messageOf, UsageError } from './errors.ts';
import { unfence } from './json.ts';
import './zod-locale.ts';

const MISMATCHES = ['invalid_type', 'invalid_value', 'invalid_union'];

/** Parses a user's YAML or JSON into the shape of `schema`. An empty file is an empty map. */
export function parseYaml<T>(text: string, name: string, schema: z.ZodMiniType<T>, advice: string): T {
  function orRefuse<Value>(read: () => Value): Value {
    try {
      return read();
    } catch (cause) {
      throw new UsageError(`${name} is not YAML: ${messageOf(cause).split('\n')[0]}`, advice, { cause });
    }
  }
  const document = orRefuse(() => readDocument(text));
  const mended = new Set<unknown>();
  for (;;) {
    const checked = z.safeParse(schema, orRefuse(() => document.toJS()) ?? {});
    if (checked.success) return checked.data;
    const before = mended.size;
    readAsMeant(document, checked.error.issues, mended);
    if (mended.size === before)
      throw new UsageError(`${name} is not valid: ${describeIssues(checked.error.issues)}`, advice);
  }
}

function readDocument(text: string): Document {
  // A lone CR ends a line in YAML, but the library would let a comment run on past it.
  const document = parseDocument(unfence(text).replaceAll('\r', '\n'), {
    logLevel: 'error',
    stringKeys: true,
  });
  if (document.errors[0]) throw document.errors[0];
  return document;
}

/**
 * Mends the values that YAML reads in one way and a person in another, and adds them to `mended`. Only what the
 * schema refused is touched, so a misspelt key stays refused, and a null inside a JSON Schema stays a null.
 */
function readAsMeant(document: Document, issues: z.core.$ZodIssue[], mended: Set<unknown>): void {
  const empty = new Set<unknown>();
  for (const issue of issues) {
    const node = issue.path.reduce<unknown>(childOf, document.contents);
    if (!isScalar(node) || !MISMATCHES.includes(issue.code)) continue;
    const { value, source = '' } = node;
    const expected = issue.code === 'invalid_type' ? issue.expected : undefined;
    // YAML reads `~` as null, but in a list of folders, or in its place, a person may mean their home.
    const isHome = source === '~' && (typeof issue.path.at(-1) === 'number' || expected === 'array');
    if (value === null && !isHome) empty.add(node);
    // The source keeps `1.10` and `007` as they were typed.
    else if (expected === 'string' && (isHome || typeof value === 'number')) node.value = source;
    else if (expected === 'number' && /^\d+(\.\d+)?$/.test(source)) node.value = Number(source);
    else continue;
    mended.add(node);
  }
  visit(document, {
    Pair: (_, { value }) => (empty.has(value) ? visit.REMOVE : undefined),
    Scalar: (key, item) => (typeof key === 'number' && empty.has(item) ? visit.REMOVE : undefined),
  });
}

/** A schema may reshape a value, as a batch reads a map of targets as a list, and a lone prompt as a whole target. */
function childOf(node: unknown, step: PropertyKey): unknown {
  if (isSeq(node)) return node.items[Number(step)];
  if (!isMap(node)) return node;
  const children = Object.fromEntries(node.items.map(({ key, value }) => [String(key), value]));
  return typeof step === 'number' ? Object.values(children)[step] : children[String(step)];
}
