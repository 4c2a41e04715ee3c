import { FILES, scriptAgy } from '../project.js';

const ROLLS_OVER = {
  file: 'src/date.js',
  line: 3,
  summary: 'parseDate accepts 30 February, and returns a day in March.',
  trigger: "parseDate('2027-02-30')",
};

export default function scene(world) {
  world.git('restore', '.');
  world.git('switch', '--create', 'dates');
  world.write('src/date.js', FILES['src/date.js'].replace('date.getTime()', '+date'));
  world.git('commit', '--all', '--message=Shorten parseDate');
  scriptAgy(world, { reviews: [{ findings: [ROLLS_OVER] }, {}] });
}
