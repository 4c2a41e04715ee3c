import { expect, test } from 'vitest';
import { GO_ON, nextState } from '../../../workflows/delegate/task/task.ts';
import { envelope } from '../../support/envelope.js';

const working = (message, handoff) => ({ name: 'working', message, handoff });
const reported = (fields, isDisputed = false) => ({
  name: 'reported',
  report: envelope({ a: 'created' }, fields),
  isDisputed,
});
const ASKING = { name: 'asking', questions: ['A or B?'] };
const DISPUTED = { name: 'reported', disputed: [{ path: 'a', change: 'created' }] };
const TAMPERED = { name: 'tampered' };

test.each([
  [
    'a message waits behind an unanswered one',
    working('Fix', 'Half done'),
    { name: 'told', message: 'More' },
    working('Fix\n\nMore', 'Half done'),
  ],
  ['an answer ends the question', ASKING, { name: 'told', message: 'B' }, working('B')],
  ['feedback replaces a disputed report', DISPUTED, { name: 'sent-back', feedback: 'Undo' }, working('Undo')],
  ['further work drops the handoff', working('Fix', 'Half done'), { name: 'worked' }, working('Fix')],
  ['a finished report is judged', working(''), reported({}), { name: 'reported' }],
  ['a disputed report keeps its files', working(''), reported({}, true), DISPUTED],
  ['partial work goes on', working(''), reported({ status: 'partial' }), working(GO_ON)],
  [
    'partial work with a question waits',
    working(''),
    reported({ status: 'partial', open_questions: ['A or B?'] }),
    ASKING,
  ],
  ['a wider scope settles a dispute', DISPUTED, { name: 'settled' }, { name: 'reported' }],
  ['tampering ends the task', working(''), TAMPERED, TAMPERED],
  ['nothing leads out of tampering', TAMPERED, { name: 'told', message: 'Go on' }, TAMPERED],
])('%s', (_, state, event, next) => {
  expect(nextState(state, event)).toEqual(next);
});
