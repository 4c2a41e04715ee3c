import { envelope } from '../../support/envelope.js';

export default function scene(world) {
  world.useSandbox();
  const report = envelope({ 'src/retry.js': 'modified' }, { summary: 'Added a third wait.' });
  world.write('../report.json', `${JSON.stringify(report, null, 2)}\n`);
}
