import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { saySame } from '../../../workflows/review/findings/alike.ts';

test.for([
  ['SQL injection', 'SQL injection'],
  ['!==', '!=='],
  ['db may be undefined', '`db` can be undefined.'],
  ['Missing null check on `user`', '`user` is not checked for null'],
  ['`db.query` allows SQL injection', 'SQL injection in `db.query`'],
  ['The file handle is never closed', "File handle isn't closed on error"],
  ['Unused variable `total`', 'The variable `total` is never used'],
  ['Off-by-one error in the loop bound', 'The loop bound is off by one'],
  ['The promise from `save()` is not awaited', 'Missing await on `save()`'],
])('"%s" and "%s" make one claim', ([a, b]) => {
  expect([saySame(a, b), saySame(b, a)]).toEqual([true, true]);
});

test.for([
  ['db may be undefined', 'SQL injection'],
  ['`db.query` may throw', '`db.query` allows SQL injection'],
  ['getUserById may throw', 'Slow lookup in getUserById'],
  ['Missing null check on `user`', 'Missing null check on `order`'],
  ['Missing null check on user', 'Missing null check on order'],
  ['Missing null check on `req.user`', '`req.order` is not checked for null'],
  ['Missing null check on `user`', 'Missing permission check on `user`'],
  ['The file handle is never closed', 'The file handle is closed twice'],
  ['`token` is not validated', '`token` is not logged'],
  [
    'The handler reads `user` before checking for null, so an empty request crashes the server',
    'The handler reads `order` before checking for null, so an empty request crashes the server',
  ],
  ['', 'SQL injection'],
])('"%s" and "%s" stay apart', ([a, b]) => {
  expect([saySame(a, b), saySame(b, a)]).toEqual([false, false]);
});

// Model-labelled pairs from withmartian/code-review-benchmark (MIT), kept beside the repository.
const PAIRS = new URL('../../../../shared/review/comment-pairs.jsonl', import.meta.url);

test.skipIf(!existsSync(PAIRS))('most true public pairs merge, and few others do', () => {
  const pairs = readFileSync(PAIRS, 'utf8')
    .trim()
    .split('\n')
    .map((row) => JSON.parse(row));
  const merged = (same) => {
    const group = pairs.filter((pair) => pair.same === same);
    return group.filter(({ a, b }) => saySame(a, b)).length / group.length;
  };
  expect(merged(true)).toBeGreaterThanOrEqual(0.6);
  expect(merged(false)).toBeLessThanOrEqual(0.06);
});
