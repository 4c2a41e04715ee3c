import { envelope } from '../../support/envelope.js';
import { fakeHost } from '../../support/fake-hosts.js';
import { reviewerTurn } from '../../support/reviewer.js';
import { FILES, FIX, scriptAgy } from '../project.js';
import { OFF_BY_ONE } from './readme.js';

const LONG_WAIT = {
  file: 'src/retry.js',
  line: 1,
  summary: 'The waits now add up to 150 seconds, which is too long for a web request.',
  trigger: 'A request handler calls withRetry during an outage.',
};

const ADD_LEAP_DAY = {
  steps: [
    {
      write: 'test/date.test.js',
      content: `${FIX.steps.at(-1).content}assert.ok(parseDate('2028-02-29'));\n`,
    },
  ],
  structured: envelope(
    { 'src/date.js': 'modified', 'test/date.test.js': 'modified' },
    { summary: 'The tests now show that a leap day is accepted.' },
  ),
};

const answer = (read, say) => ({ steps: [{ read }, { say }] });

export default function scene(world) {
  world.git('switch', '--create', 'longer-retries');
  world.write(
    'src/retry.js',
    FILES['src/retry.js'].replace('[15, 45]', '[15, 45, 90]').replace('< 500', '<= 500'),
  );

  scriptAgy(world, {
    answers: [
      answer('src/retry.js', 'It is withRetry in src/retry.js. It waits 15, 45 and then 90 seconds.'),
      answer('test/date.test.js', 'None. The only test file, test/date.test.js, covers parseDate.'),
      { error: 'You have exhausted your daily quota on this model. Resets in 2h39m52s.', code: 429 },
    ],
    reviews: [{ findings: [OFF_BY_ONE] }, {}],
    work: [FIX, ADD_LEAP_DAY],
  });
  fakeHost(world, 'claude', [
    reviewerTurn(world, { findings: [LONG_WAIT] }),
    reviewerTurn(world, { findings: [LONG_WAIT] }),
    { answer: 'Nothing in this repository calls parseDate except its test.' },
  ]);
  fakeHost(world, 'codex', [reviewerTurn(world, { findings: [OFF_BY_ONE] }), reviewerTurn(world)]);
}
