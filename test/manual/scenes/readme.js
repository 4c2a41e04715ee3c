import { symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fakeHost } from '../../support/fake-hosts.js';
import { reviewerTurn } from '../../support/reviewer.js';
import { FILES, scriptAgy } from '../project.js';

/** What a reviewer says once `< 500` has become `<= 500`. */
export const OFF_BY_ONE = {
  file: 'src/retry.js',
  line: 6,
  summary: 'A 500 response is no longer retried, because < became <=.',
  trigger: 'The server answers 500.',
};

export default function scene(world) {
  symlinkSync(dirname(dirname(world.cli)), join(world.project, 'plugin'));
  world.write('.git/info/exclude', 'plugin\n');
  world.write('src/retry.js', FILES['src/retry.js'].replace('< 500', '<= 500'));

  const review = { findings: [OFF_BY_ONE] };
  scriptAgy(world, { reviews: [review] });
  fakeHost(world, 'claude', [reviewerTurn(world)]);
  fakeHost(world, 'codex', [reviewerTurn(world, review)]);
}
