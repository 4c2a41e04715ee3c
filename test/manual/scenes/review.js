import { fakeHost } from '../../support/fake-hosts.js';
import { reviewerTurn } from '../../support/reviewer.js';
import { scriptAgy } from '../project.js';

const TOO_LONG = {
  file: 'src/retry.js',
  line: 1,
  summary: 'The waits now add up to 150 seconds, but callers give up after 60.',
  trigger: 'Three 5xx responses in a row.',
};

export default function scene(world) {
  world.git('switch', '--create', 'retries');
  scriptAgy(world, { reviews: [{ findings: [TOO_LONG] }, {}] });
  fakeHost(world, 'claude', [reviewerTurn(world)]);
}
