import { ANSWER, scriptAgy } from '../project.js';

export default function scene(world) {
  const followUp = { steps: [{ say: 'None. The only test is test/date.test.js, which covers parseDate.' }] };
  scriptAgy(world, { answers: [ANSWER, followUp] });
}
