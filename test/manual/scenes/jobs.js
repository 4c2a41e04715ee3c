import { blocks } from '../pages.js';
import { ANSWER } from '../project.js';

const answer = (target, say) => ({ when: `Your target: ${target}`, steps: [{ say }] });

export default function scene(world) {
  world.write('audit.yaml', blocks('references/jobs.md', 'yaml')[0]);
  world.script({
    turns: [
      answer('server', 'src/retry.js:5 does not catch an error that request() throws.'),
      answer('client', 'I found no unchecked error.'),
      ANSWER,
    ],
  });
}
