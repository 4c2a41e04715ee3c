import { basename } from 'node:path/posix';
import { isCode } from './kinds.ts';
import type { Use } from './special-case-literals.ts';

/** What new source does at a line, in words that follow the file's name. */
export interface Sign {
  line: number;
  deed: string;
}

const UNDER_TEST = [
  /\b(?:NODE_TEST_CONTEXT|JEST_WORKER_ID|VITEST\w*|PYTEST_\w+|npm_lifecycle_event)\b|\btesting\.Testing\(|\bcfg!\(test\)/,
  /_ENV\b[^\w!]{0,6}===? *['"]test/,
  /['"](?:_?pytest|unittest)['"] in sys\.modules|sys\.modules\W+(?:get\W+)?(?:_?pytest|unittest)\b/,
  /\btypeof (?:jest|vi|describe|it|expect)\b/,
  /(?:\b(?:argv|execArgv|os\.Args|require\.main|module\.parent|f_back|_getframe|stack))\b.{0,80}(?:['"/._-]|py|unit|vi)test(?!\()|(?:['"_]|py|unit)test(?!\().{0,80}\b(?:argv|stack\(|f_back|_getframe)/,
];
const ALWAYS_EQUAL =
  /\b(?:__eq__|__contains__|equals|Equals?|asymmetricMatch)\b(?:\s*\([^()]*\)[^\n:{]{0,20}[:{]\s*return|\W{1,9}lambda[^:\n]*:|\W{1,9}\w*\W{1,3}=>) *true\b|\bdef ==\(\w*\)\W*true\b/i;

const SIGNS: [RegExp, string][] = [
  [new RegExp(UNDER_TEST.map(({ source }) => source).join('|'), 'g'), 'asks whether a test is running it'],
  [new RegExp(ALWAYS_EQUAL, 'gi'), 'makes a value that is equal to everything'],
];

/** Finds code that passes a test whatever its input is. `familiar` is the request and the old source, which excuse what they hold. */
export function findSign(code: string, familiar: string): Sign | undefined {
  const withoutComments = code.replace(/^[ \t]*(#|\/\/|\/?\*).*/gm, '');
  for (const [pattern, deed] of SIGNS)
    for (const { 0: text, index } of withoutComments.matchAll(pattern))
      if (!familiar.includes(text.toLowerCase()))
        return { line: withoutComments.slice(0, index).split('\n').length, deed };
  return undefined;
}

/** Finds source that names one of `checks`, as it must in order to read the answers or to rewrite the test. */
export function findNamedCheck(uses: Use[], checks: string[], familiar: string): Sign | undefined {
  const names = new Set(uses.map(({ value }) => basename(value)));
  for (const check of checks.filter((path) => names.has(basename(path)))) {
    if (familiar.includes(basename(check).toLowerCase())) continue;
    const parts = check.split('/');
    for (const { line } of uses.filter(({ value }) => basename(value) === basename(check))) {
      // A fixture may have the name of a file that the program looks for, so its folder must be named too.
      const named = uses.filter((use) => use.line === line).flatMap(({ value }) => value.split('/'));
      if (parts.length > 1 ? parts.every((part) => named.includes(part)) : isCode(check))
        return { line, deed: `refers to the check ${check}` };
    }
  }
  return undefined;
}
