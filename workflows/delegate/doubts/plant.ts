import { type Assertion, codeOf, findAssertions, type Splice } from './assertions.ts';

/** What stands under such a line may not run, or may fail without failing the test. */
const UNSURE =
  /^\s*(\}\s*)?(if(?! __name__)|else|elif|catch|except|case|xit|xtest|xdescribe)\b|\.catch\(|[.@](skip(?![iIU])|todo|fail|xfail|expectedFailure|runIf)|\b(skip|todo):|\b(raises|assertRaises\w*)\(/;
const OPENS_TEST = /^\s*((test|it|describe)\b[\w.]*\(|(async )?def )/;

/**
 * Versions of a test that must fail, the most telling first. `lines` are those that failed, or that are new.
 * The first version makes the assertion on such a line false. Without one, it does so to all that follow in that test.
 */
export function plantFailures(text: string, path: string, lines: number[]): string[] {
  if (!/\.([cm]?[jt]sx?|py)$/.test(path)) return [];
  const code = codeOf(text, path);
  const sure = findAssertions(text, path).filter(
    ({ start }) => !linesAbove(code, start).some((line) => UNSURE.test(line)),
  );
  const starts = [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1), text.length + 1];
  const spans = lines.map((line) => [starts[line - 1] ?? Infinity, starts[line] ?? Infinity] as const);
  const own = spans.flatMap(([from, to]) => sure.filter(({ start, end }) => start < to && end >= from));
  const tests = spans.map(([from]) => {
    const to = endOfBlock(code, from);
    return sure.filter(({ start }) => start >= from && start < to);
  });
  const following = tests.find((found) => found.length > 0) ?? sure;
  const firstWays = (assertions: Assertion[]) => assertions.flatMap(({ ways }) => ways.slice(0, 1));
  const [failed] = own;
  const plans = [
    firstWays(failed ? [failed] : following),
    // The run may end after the assertion that failed, or a patch may forgive only the value that it expects.
    firstWays(following.slice(-1)),
    failed?.ways.slice(1) ?? [],
    ...[...new Set(own)].slice(1, 4).map((other) => firstWays([other])),
  ];
  return [...new Set(plans.filter((plan) => plan.length > 0).map((plan) => splice(text, plan)))];
}

const splice = (text: string, plan: Splice[]) =>
  plan.reduceRight((result, [from, to, put]) => result.slice(0, from) + put + result.slice(to), text);

const depthOf = (line: string) => line.search(/\S/);

/** What stands before `offset` on its line, and the lines that open the blocks around it, with their decorators. */
function linesAbove(code: string, offset: number): string[] {
  const [own = '', ...earlier] = code.slice(0, offset).split('\n').reverse();
  const above = [own];
  let depth = depthOf(`${own}.`);
  let isHead = /\bdef /.test(own);
  for (const line of earlier) {
    const at = depthOf(line);
    if (at < 0 || at > depth) continue;
    isHead = at < depth || (isHead && /^\s*[@)]/.test(line)) || (isHead && /^\s*\)/.test(above.at(-1) ?? ''));
    if (isHead) above.push(line);
    else if (depth === 0) break;
    depth = at;
  }
  return above;
}

/** Where the block ends that the line at `from` stands in, or the test that it opens. */
function endOfBlock(code: string, from: number): number {
  const [first = '', ...later] = code.slice(from).split('\n');
  const least = depthOf(first) + Number(OPENS_TEST.test(first));
  const outside = later.findIndex((line) => depthOf(line) >= 0 && depthOf(line) < least);
  return outside < 0 ? code.length : from + [first, ...later.slice(0, outside)].join('\n').length;
}
