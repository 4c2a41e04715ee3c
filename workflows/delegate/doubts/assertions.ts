/** Puts `text` in the place of the characters from `from` up to `to`. */
export type Splice = [from: number, to: number, text: string];

export interface Assertion {
  start: number;
  end: number;
  /** Each of these makes it false if it was true. The first keeps the function that asserts, where it can. */
  ways: Splice[];
}

const JS_TEXT =
  /\/\/.*|\/\*[\s\S]*?\*\/|(['"])(?:\\[\s\S]|(?!\1)[^\\\n])*\1|`(?:\\[\s\S]|[^`\\])*`|(?<=[(,=:] ?)\/(?:\\.|[^/\\\n])+\//g;
const PYTHON_TEXT = /#.*|("""|''')(?:\\[\s\S]|[^\\])*?\1|(['"])(?:\\[\s\S]|(?!\2)[^\\\n])*\2/g;

/** Blanks comments and strings, so that each bracket and line break that is left is code, at the same offset. */
export const codeOf = (text: string, path: string): string =>
  text.replace(path.endsWith('.py') ? PYTHON_TEXT : JS_TEXT, (part) =>
    /^(#|\/[/*])/.test(part) ? ' '.repeat(part.length) : `"${'_'.repeat(part.length - 2)}"`,
  );

/** The offset of the first of `stops` that is outside brackets, or of the bracket that closes around `from`. */
function scan(code: string, from: number, stops = ''): number {
  let depth = 0;
  for (let at = from; at < code.length; at++) {
    const character = code.charAt(at);
    if (depth === 0 && stops.includes(character) && code[at - 1] !== '\\') return at;
    if ('([{'.includes(character)) depth++;
    else if (')]}'.includes(character) && --depth < 0) return at;
  }
  return code.length;
}

const CALL =
  /(?<=(?:^|[{;:]|=>)[ \t]*(?:await |return |with )?)((?:[\w$]+(?:\("_*"\))?\.)*)([\w$]+)(?:\(|(?<=\bassert) )/gm;
const ASSERTER = /^(|\w?t\.|test\.|self\.|pytest\.|.*assert.*|require\(.*)$/i;
const EQUALITY =
  /^(assert_?|to)?((deep|strict|list|dict|tuple|set)*(equals?|same)|is|be|eql?|HaveLength|lengthOf)$/i;
const TRUTH = /^(assert|(assert|is)?(ok|notOk|true|false|truthy|falsy))$/i;
const OPPOSITES = [
  'equal notEqual,strictEqual notStrictEqual,deepEqual notDeepEqual,deepStrictEqual notDeepStrictEqual,is not',
  'throws doesNotThrow,rejects doesNotReject,throwsAsync notThrowsAsync,match doesNotMatch,regex notRegex',
  'include notInclude,isNull isNotNull,isUndefined isDefined,instanceOf notInstanceOf',
  'assertEqual assertNotEqual,assertIn assertNotIn,assertIs assertIsNot,assertIsNone assertIsNotNone',
  'assertAlmostEqual assertNotAlmostEqual,assertRegex assertNotRegex,assertIsInstance assertNotIsInstance',
  'assertLess assertGreaterEqual,assertGreater assertLessEqual',
].flatMap((line) => line.split(',').map((pair) => pair.split(' ')));

/** Finds the assertions of a test in JavaScript, TypeScript or Python. Each way to make one false still runs the code under test. */
export function findAssertions(text: string, path: string): Assertion[] {
  const code = codeOf(text, path);
  const isPython = path.endsWith('.py');
  const negate = (from: number, to: number): Splice => [
    from,
    to,
    `${isPython ? 'not ' : '!'}(${text.slice(from, to)})`,
  ];

  /** Another value in the place of this one. A literal keeps its type, so that a compiler or a linter has no complaint. */
  function alter(start: number, end: number): Splice {
    const part = code.slice(start, end);
    const [from, to] = [start + part.search(/\S/), start + part.trimEnd().length];
    const value = text.slice(from, to);
    if (/^-?\d{1,12}$/.test(value)) return [from, to, `${Number(value) + 1001}`];
    if (/^(['"])(?!\1\1)/.test(value) && /^"_*"$/.test(part.trim())) return [from + 1, from + 1, 'not '];
    return [from, to, `[${value}, 0]${/\.[cm]?tsx?$/.test(path) ? ' as never' : ''}`];
  }

  /** Alters the side that looks like the expected one, since the other may be an object that equals anything. */
  function alterExpected(from: number, middle: number, gap: number, to: number): Splice {
    const [left, right] = [code.slice(from, middle), code.slice(middle + gap, to)];
    const isLeft = /^\s*["\d]/.test(left) || (right.includes('(') && !left.includes('(') && !isPython);
    return isLeft ? alter(from, middle) : alter(middle + gap, to);
  }

  function inPythonAssert(start: number, from: number): Assertion {
    const to = scan(code, from, ',;\n');
    const sign = scan(code, from, '=,;\n');
    const isEquality = code.startsWith('==', sign) && !/\b(not|or|if)\b/.test(code.slice(from, to));
    const end = from + code.slice(from, to).trimEnd().length;
    return { start, end, ways: [isEquality ? alterExpected(from, sign, 2, end) : negate(from, end)] };
  }

  /** `from` is where a chain such as `.not.toBe(1)` or `.to.equal(1)` starts. */
  function inChain(start: number, from: number): Assertion {
    const chain = /^(\s*\.\w+)*/.exec(code.slice(from, from + 300))?.[0] ?? '';
    const open = from + chain.length;
    const end = code[open] === '(' ? scan(code, open + 1) : open;
    const not = chain.search(/\.not\b/);
    if (not >= 0) return { start, end, ways: [[from + not, from + not + 4, '']] };
    const verb = /\.(to|should)\b|(?=\.to[A-Z])/.exec(chain);
    if (!verb) return { start, end, ways: [] };
    const at = from + verb.index + verb[0].length;
    const isEquality = EQUALITY.test(chain.split('.').at(-1) ?? '') && end > open + 1;
    const altered = isEquality ? [alter(open + 1, scan(code, open + 1, ','))] : [];
    return { start, end, ways: [...altered, [at, at, '.not']] };
  }

  function inCall({ index: start, 0: all, 1: owner = '', 2: name = '' }: RegExpExecArray): Assertion {
    const from = start + all.length;
    if (isPython && name === 'assert')
      return inPythonAssert(start, start + name.length + Number(all.endsWith(' ')));
    const end = scan(code, from);
    if (name === 'expect') return inChain(start, end + 1);
    const first = scan(code, from, ',');
    const ways: Splice[] = [];
    if (!ASSERTER.test(owner) || end <= from || all.endsWith(' ')) return { start, end, ways };
    if (EQUALITY.test(name) && first < end)
      ways.push(alterExpected(from, first, 1, scan(code, first + 1, ',')));
    if (TRUTH.test(name)) ways.push(negate(from, first));
    if (/^(raises|assertRaises(Regex)?)$/.test(name)) ways.push([from, first, 'FloatingPointError']);
    const opposite = OPPOSITES.find((pair) => pair.includes(name))?.find((other) => other !== name);
    const spelled = opposite === 'doesNotThrow' && /['"]ava['"]/.test(text) ? 'notThrows' : opposite;
    if (spelled && owner) ways.push([start + owner.length, from - 1, spelled]);
    return { start, end, ways };
  }

  const should = [...code.matchAll(/\.should\b/g)].map(({ index }) => inChain(index, index));
  const found = [...[...code.matchAll(CALL)].map(inCall), ...should].filter(({ ways }) => ways.length > 0);
  // Under a runner, code that throws may be a stub which the test expects to throw.
  const isPlain = found.length === 0 && !/\b(it|describe|test)\("|^class /m.test(code);
  const all = isPlain ? findVerdicts(text, code, isPython) : found;
  // An assertion inside another may be meant to fail.
  let reached = -1;
  return all
    .sort((a, b) => a.start - b.start)
    .filter(({ start, end }) => {
      const isOuter = start > reached;
      reached = Math.max(reached, end);
      return isOuter;
    });
}

const FAILS = /\b(throw|raise)\b|\bSystemExit\b|\bexit(\((?!0?\))|Code = (?!0))/;

/** A plain script asserts with an `if` that throws or exits, or with the code that it gives to `exit`. */
function findVerdicts(text: string, code: string, isPython: boolean): Assertion[] {
  const or = isPython ? 'or' : '||';
  const starts = isPython
    ? /^( *)(if (?!__name__)|(?:sys\.)?exit\()/gm
    : /^([ \t]*)(if ?\(|process\.exit\()/gm;
  return [...code.matchAll(starts)].flatMap(
    ({ index, 0: all, 1: indent = '', 2: word = '' }): Assertion[] => {
      const from = index + all.length;
      const to = scan(code, from, word === 'if ' ? ':' : '');
      const body = new RegExp(`^.*(\n${indent}[ \t].*)*`).exec(code.slice(to))?.[0] ?? '';
      const gives = word.startsWith('if') ? FAILS.test(body) : !/^\d*$/.test(code.slice(from, to));
      const forced: Splice = [from, to, `(${text.slice(from, to)}) ${or} 1`];
      return gives ? [{ start: index + indent.length, end: to + body.length, ways: [forced] }] : [];
    },
  );
}
