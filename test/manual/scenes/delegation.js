import { envelope } from '../../support/envelope.js';
import { FILES, FIX, scriptAgy } from '../project.js';

const TEST = FIX.steps.at(-1);

const ONE_MORE_TEST = {
  steps: [{ ...TEST, content: `${TEST.content}assert.equal(parseDate('2027-04-31'), null);\n` }],
  structured: envelope({ [TEST.write]: 'modified' }, { summary: 'The tests now cover 31 April.' }),
};

const UNDO_THE_FIX = {
  steps: ['src/date.js', TEST.write].map((path) => ({ write: path, content: FILES[path] })),
  structured: envelope(
    { 'src/date.js': 'modified', [TEST.write]: 'modified' },
    { summary: 'Such dates roll over now, so I removed the assertions that they give null.' },
  ),
};

export default function scene(world) {
  world.git('restore', '.');
  scriptAgy(world, { work: [FIX, ONE_MORE_TEST, UNDO_THE_FIX] });
}
