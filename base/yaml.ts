import { type Document, isScalar, parseDocument } from 'yaml';
import * as z from 'zod/mini';
import { describeIssues, messageOf, UsageError } from './errors.ts';
import { unfence } from './json.ts';
import './zod-locale.ts';

/** Parses a user's YAML or JSON into the shape of `schema`. An empty file is an empty map. */
export function parseYaml<T>(text: string, name: string, schema: z.ZodMiniType<T>, advice: string): T {
  // A lone CR ends a line in YAML, but the library would let a comment run on past it.
  const document = parseDocument(unfence(text).replaceAll('\r', '\n'), { logLevel: 'error' });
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
  const empty = new Map<unknown, PropertyKey[]>();
  let mended = false;
  for (const issue of issues) {
    const node = issue.code === 'invalid_key' ? undefined : document.getIn(issue.path, true);
    if (!isScalar(node) || issue.path.length === 0) continue;
    const expected = issue.code === 'invalid_type' ? issue.expected : undefined;
    const isItem = typeof issue.path.at(-1) === 'number';
    // YAML reads `~` as null, but where folders are listed, a person means their home.
    const isHome = node.source === '~' && (isItem || expected === 'array');
    if (node.value === null && !isHome) empty.set(node, issue.path);
    else if (expected === 'string' && (isHome || typeof node.value === 'number')) {
      // The source keeps `1.10` and `007` as they were typed.
      node.value = node.source;
      mended = true;
    }
  }
  // The last goes first, so that the items before it keep their numbers.
  for (const path of [...empty.values()].reverse()) mended = document.deleteIn(path) || mended;
  return mended;
}
