import { ANSWER, scriptAgy } from '../project.js';

const says = (say) => ({ steps: [{ say }] });

export default function scene(world) {
  scriptAgy(world, {
    answers: [
      ANSWER,
      says('Yes. It adds a third retry, so a request can now wait 150 seconds in all.'),
      says('It has not changed since the first commit.'),
      says('Only test/date.test.js does.'),
    ],
  });
}
