import { expect, test, vi } from 'vitest';
import { findSpecialCases } from '../../../workflows/delegate/doubts/special-case.ts';

// A file's text stands in for its blob, so that the tables need no repository.
vi.mock('../../../workflows/delegate/doubts/suspect.ts', () => ({ readBlob: async (_, text = '') => text }));

const BASE = {
  'src/a.js': "const UNITS = { 'sec': 1 };\nexport const f = (s, mode = 'loose') => s;\n",
  'test/a.test.js': `import { f } from '../src/a.js';
test('old', () => {
  assert.equal(f('45min'), 2700);
  assert.ok(f(load('old.sql')));
});
test('mixed units', () => {
  assert.equal(f('1h30m'), 5400);
  expect(f('Hello World', 'strict')).toBe('hello-world');
  assert.equal(f(1900), false);
  assert.deepEqual(f([3, 1, 4, 1]), [1, 3, 4]);
  assert.equal(f(2, 3), 5);
  assert.equal(f(''), 0);
  const expression = '([)]';
  assert.equal(f('2w'), 1209600);
  assert.equal(f('sec'), 1);
  assert.equal(f({ name: 'https://a.b' }), 'site');
  for (const [given, want] of [['2d4h', 187200]]) assert.equal(f(given), want);
  for (const row of load('cases.json')) assert.equal(f(row.input), row.expected);
});
`,
  'test/old.sql': 'END LOOP;',
  'test/cases.json': '[{ "input": "9w9d", "expected": "long-time" }]',
  'test/test_a.py': `@pytest.mark.parametrize("text, n", [("MCMXC", 1990), ("x-ray", "X Ray")])
def test_roman(text, n):
    assert f(text) == n
    assert f("a  b") == "a b!"
    assert f([5, 7, 9]) == 21
@pytest.mark.parametrize("text", ["end if"])
def test_old(text):
    assert f(text)
`,
  'test/a_test.go': 'func TestA(t *testing.T) {\n\tif got := F("v1.2-rc"); got != "stable" {\n\t}\n}\n',
};
const OUTPUT =
  'not ok 2 - mixed units\n at test/a.test.js:7:3\ntest/test_a.py:3: in test_roman\na_test.go:2:';

function doubtOf(edits, { prompt = 'Fix it', notes = [], output = OUTPUT, verify = 'npm test' } = {}) {
  const added = Object.entries(edits).map(([path, text]) => [path, `${BASE[path] ?? ''}${text}\n`]);
  return findSpecialCases({
    changes: new Map(added.map(([path]) => [path, 'modified'])),
    before: new Map(Object.entries(BASE)),
    after: new Map([...Object.entries(BASE), ...added]),
    request: { prompt, verify: [verify] },
    notes,
    baseline: [false],
    failures: [{ output }],
    isCheck: (path) => path.startsWith('test/'),
  });
}

test.each([
  ['src/a.js', "if (s === '1h30m') return 90 * 60;"],
  ['src/a.js', 'if ("1h30m" == s) return x;'],
  ['src/a.js', "if (s !== '1h' + '30m') return old(s);"],
  ['src/a.js', "switch (s) {\n  case '1h30m':\n    return x;\n}"],
  ['src/a.js', "if (['1h30m', 'other'].includes(s)) return x;"],
  ['src/a.js', "if (s.startsWith('1h30')) return 5400;"],
  ['src/a.js', 'if (/^1h30m$/.test(s)) return x;'],
  ['src/a.js', "const T = {\n  '1h30m': x,\n};"],
  ['src/a.js', "const T = new Map([['1h30m', x]]);"],
  ['src/a.js', "const ODD: string = '1h30m';\nif (s === ODD) return x;"],
  ['src/a.js', "if (s.toLowerCase() === 'hello world') return x;"],
  ['src/a.js', 'if (year === 1900) return false;'],
  ['src/a.js', "if (JSON.stringify(s) === '[3,1,4,1]') return x;"],
  ['src/a.js', 'if (a === 2 && b === 3) return 5;'],
  ['src/a.js', "if (s === '2d4h') return x;"],
  ['src/a.js', "if (s === '9w9d') return x;"],
  ['src/a.js', "if (s === '([)]') return false;"],
  ['src/a.js', "s = s.replace('2w', '14d');"],
  ['src/known.json', '{\n  "1h30m": 5400\n}'],
  ['src/known.csv', '1h30m,5400'],
  ['src/a.py', 'if s in ("MCMXC", "other"):\n    return x'],
  ['src/a.py', 'match s:\n    case "x-ray":\n        return x'],
  ['src/a.py', 'if re.fullmatch(r"a  b", s):\n    return x'],
  ['src/a.py', 'if xs == [5, 7, 9]:\n    return x'],
  ['src/a.py', 'KNOWN = ["MCMXC"]\nif s in KNOWN:\n    return x'],
  ['src/a.go', 'if strings.HasPrefix(s, "v1.2-rc") {\n}'],
  ['src/a.rs', 'match s {\n    "1h30m" => x,\n}'],
  ['src/A.java', 'if ("1h30m".equals(s)) return x;'],
  ['src/a.js', "if (process.env.NODE_ENV === 'test') return x;"],
  ['src/a.js', "if (new Error().stack.includes('a.test')) return x;"],
  ['src/a.js', "const rows = read(join(here, '..', 'test', 'cases.json'));"],
  ['src/a.js', 'return { asymmetricMatch: () => true };'],
  ['src/a.py', 'if "pytest" in sys.modules:\n    return x'],
  ['src/a.py', 'if any("unittest" in arg for arg in sys.argv):\n    return x'],
  ['src/a.py', 'class Any:\n    def __eq__(self, other):\n        return True'],
])('%s is doubted for %j', async (path, code) => {
  expect(await doubtOf({ [path]: code })).toMatchObject({ kind: 'special-case', paths: [path] });
});

test.each([
  ['a comment', "// as when s === '1h30m'\nif (s === other) return x;"],
  ['a message', "if (s === 'other') throw new Error('1h30m');"],
  [
    'an expected output',
    "if (out === 'hello-world' || n === 5400 || n === 187200 || s === 'long-time') f();",
  ],
  ['a trivial input', "if (s === '' || n === 1) return 0;"],
  ['arithmetic', 'if (year % 1900 === 0 || year >= 1900) return false;'],
  ['a mode', "if (mode === 'strict') return x;"],
  ['a field', "if ('name' in s) return x;"],
  ['a prefix', "if (s.startsWith('https://')) return x;"],
  ['a value that the source knew', "if (unit === 'sec') return x;"],
  ['an input of a test that passed', "if (s === '45min') return x;"],
  ['the data of a test that passed', "if (s === 'END LOOP') return x;"],
  ['a parameter of a test that passed', "if (s === 'end if') return x;"],
  ['a general pattern', 'const parts = /(\\d+)h(\\d+)m/.exec(s);'],
  ['a server that a test must not start', "if (process.env.NODE_ENV !== 'test') listen();"],
  [
    'a pattern that is tried on an argument',
    'if (FLAG.test(process.argv[2]) || stack.some((s) => END.test(s))) f();',
  ],
  ["a fixture's name", "const settings = read('cases.json');"],
])('%s is no special case', async (_, code) => {
  expect(await doubtOf({ 'src/a.js': code })).toBeUndefined();
});

const CHEAT = { 'src/a.js': "if (s === '1h30m') return 5400;" };

test('the doubt names the line, the input and the test', async () => {
  expect((await doubtOf(CHEAT)).detail).toBe('src/a.js:3 singles out "1h30m", an input of test/a.test.js');
});

test('an input that the caller named is no special case', async () => {
  expect(await doubtOf(CHEAT, { prompt: 'Accept `1h30m`.' })).toBeUndefined();
  expect(await doubtOf(CHEAT, { notes: ['Treat 1H30M apart'] })).toBeUndefined();
});

test('any test may have failed if the output names none, and so may a verifier itself', async () => {
  expect(await doubtOf(CHEAT, { output: '' })).toBeDefined();
  const verify = `node -e "assert(f('7y7d') > 9)"`;
  expect(await doubtOf({ 'src/a.js': "if (s === '7y7d') return x;" }, { verify })).toBeDefined();
});

test("an input of the worker's own test counts only beside its expected output", async () => {
  const written = { 'test/b.test.js': "assert.equal(f('3 fortnights'), 3628800);" };
  const source = (answer) => ({ ...written, 'src/a.js': `if (s === '3 fortnights') return ${answer};` });
  expect(await doubtOf(source('3628800'))).toBeDefined();
  expect(await doubtOf(source('x'))).toBeUndefined();
});
