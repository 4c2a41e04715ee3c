import { plural } from '../../base/text.ts';
import { parseMoment } from '../../base/time.ts';
import { collectStats, type Stats } from '../../workflows/repair/stats.ts';
import { defineCommand } from '../cli/command.ts';
import { fields } from '../cli/output.ts';

export const command = defineCommand({
  summary: 'Count the calls made, the tokens used and the rules learned',
  example: 'stats --since 7d',
  options: {
    since: {
      type: 'string',
      describe: 'How far back to count: an age such as 7d, or a date (default: all that are logged)',
    },
  },
  run: ({ since }) => collectStats(since === undefined ? undefined : parseMoment(since, '--since')),
  render,
});

function render(stats: Stats): string[] {
  const list = (counts: Record<string, number>) =>
    Object.entries(counts)
      .map(([name, count]) => `${name} ${count}`)
      .join(', ');
  const { usage, analyzer_share: share } = stats;
  return fields({
    since: stats.since,
    calls: stats.calls,
    'by classification': list(stats.by_token),
    'by vendor': list(stats.by_vendor),
    'tokens used': usage && `${usage.total_tokens} (${usage.input_tokens} in, ${usage.output_tokens} out)`,
    learned: `${plural(stats.rules_learned, 'rule')}, ${plural(stats.rule_hits, 'hit')}`,
    'needed an analyzer':
      share === null
        ? null
        : `${stats.needed_analyzer} of ${plural(stats.failures, 'failure')} (${Math.round(share * 100)}%)`,
  });
}
