import { expect, test } from 'vitest';
import { findFailingTests } from '../../../workflows/delegate/doubts/failing.ts';
import { plantFailures } from '../../../workflows/delegate/doubts/plant.ts';

test.each([
  ['a.js', 'assert.equal(f(1, 2), 3, "sum");', 'assert.equal(f(1, 2), 1004, "sum");'],
  ['a.js', "assert.strictEqual('a)', f());", "assert.strictEqual('not a)', f());"],
  [
    'a.ts',
    'assert.deepEqual(\n  f(/[(]/),\n  { a: 1 },\n);',
    'assert.deepEqual(\n  f(/[(]/),\n  [{ a: 1 }, 0] as never,\n);',
  ],
  ['a.js', 'assert(f() > 1);', 'assert(!(f() > 1));'],
  ['a.js', 'assert.throws(() => assert.ok(f()));', 'assert.doesNotThrow(() => assert.ok(f()));'],
  ['a.js', "it('x', () => expect(f()).toBe(3));", "it('x', () => expect(f()).toBe(1004));"],
  ['a.js', 'expect(f()).not.toContain(1);', 'expect(f()).toContain(1);'],
  ['a.js', 'await expect(f()).rejects.toThrow();', 'await expect(f()).rejects.not.toThrow();'],
  ['a.js', 'expect(f()).to.deep.equal([1]);', 'expect(f()).to.deep.equal([[1], 0]);'],
  ['a.js', 'expect(f()).to.be.true;', 'expect(f()).to.not.be.true;'],
  ['a.js', 'f().should.equal(3);', 'f().should.equal(1004);'],
  ['a.js', 't.is(f(), 3);', 't.is(f(), 1004);'],
  ['a.js', 't.notOk(f());', 't.notOk(!(f()));'],
  ['a.js', 'if (f() !== 3) process.exit(1);', 'if ((f() !== 3) || 1) process.exit(1);'],
  ['a.js', 'process.exit(f() === 3 ? 0 : 1);', 'process.exit((f() === 3 ? 0 : 1) || 1);'],
  ['a.py', 'assert f(a=1) == 3, "sum"  # why', 'assert f(a=1) == 1004, "sum"  # why'],
  ['a.py', 'assert not f() == 3', 'assert not (not f() == 3)'],
  ['a.py', 'self.assertEqual(f(), [1])', 'self.assertEqual(f(), [[1], 0])'],
  ['a.py', 'self.assertIn(1, f())', 'self.assertNotIn(1, f())'],
  ['a.py', 'with pytest.raises(KeyError):\n  f()', 'with pytest.raises(FloatingPointError):\n  f()'],
  ['a.py', 'if f() != 3:\n  sys.exit(1)', 'if (f() != 3) or 1:\n  sys.exit(1)'],
])('in %s, %s is made false', (path, text, planted) => {
  expect(plantFailures(text, path, [1])[0]).toBe(planted);
});

test.each([
  ['a.js', '// assert.ok(f());\nconst s = `\nassert.ok(f());`;'],
  ['a.js', 'try {\n  f();\n} catch {\n  assert.ok(false);\n}'],
  ['a.js', "test.skip('x', () => {\n  assert.ok(f());\n});"],
  ['a.js', "test('x', () => {\n  if (bad) throw new Error();\n});"],
  ['a.py', '@pytest.mark.xfail(\n  reason="x",\n)\ndef test_x():\n  assert f()'],
  ['a_test.go', 'assert.Equal(t, 1, f())'],
])('nothing is planted in %s, in %j', (path, text) => {
  expect(plantFailures(text, path, [2])).toEqual([]);
});

test('only the assertion that failed is made false, or all that follow in the test that threw', () => {
  const file = (a, b, c) =>
    `test('x', () => {\n  f();\n  t.is(f(), ${a});\n  t.is(f(), ${b});\n});\ntest('y', () => {\n  t.is(f(), ${c});\n});`;
  expect(plantFailures(file(1, 2, 3), 'a.js', [1, 4])[0]).toBe(file(1, 1003, 3));
  expect(plantFailures(file(1, 2, 3), 'a.js', [2])[0]).toBe(file(1002, 1003, 3));
});

test.each([
  ['at f (file:///tmp/x/src/a.js:1:2)\nat file:///tmp/x/test/a.js:7:3', [['test/a.js', [7]]]],
  ['File "/tmp/x/test/b.py", line 4, in test_x', [['test/b.py', [4]]]],
  ['test/b.py:4: error: Incompatible types', []],
  ['', [['test/a.js', []]]],
])('the failure %j names its test', (output, named) => {
  const files = new Map(['src/a.js', 'test/a.js', 'test/b.py'].map((path) => [path, {}]));
  const commands = 'node test/a.js';
  const isCheck = (path) => path.startsWith('test/');
  const suspect = { failures: [{ output }], commands, request: { verify: [commands] }, isCheck };
  expect([...findFailingTests(suspect, files)]).toEqual(named);
});
