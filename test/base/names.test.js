import { expect, test } from 'vitest';
import { completeId } from '../../base/names.ts';

test.each(['1a', 'job-1', 'job-1a2b'])('%s names the one id that starts that way', (given) => {
  expect(completeId(given, ['job-1a2b', 'job-2b3c'])).toBe('job-1a2b');
});

test.each(['', 'j', 'job', 'job-', 'a2b'])('"%s" matches nothing, even if there is only one id', (given) => {
  expect(completeId(given, ['job-1a2b'])).toBe(given);
});

test('an ambiguous id lists the candidates', () => {
  expect(() => completeId('1', ['job-1a', 'job-2b', 'group-1c'])).toThrow('could be job-1a, group-1c');
});
