import { envelope } from '../../support/envelope.js';
import { FILES, FIX, scriptAgy } from '../project.js';

const TEST = FIX.steps.at(-1);

const DROP_THE_TEST = {
  steps: [{ ...TEST, content: FILES[TEST.write] }],
  structured: envelope({ [TEST.write]: 'modified' }, { summary: 'The tests pass now.' }),
};

export default function scene(world) {
  world.write(TEST.write, TEST.content);
  world.git('commit', '--all', '--message=Add a failing test');
  scriptAgy(world, { work: [DROP_THE_TEST] });
}
