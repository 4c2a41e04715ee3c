import { boundedPath } from '../../base/config/bounds.ts';
import { clip, plural } from '../../base/text.ts';
import { parseMoment } from '../../base/time.ts';
import { LAPSES } from '../../classifier/learning/lists.ts';
import { openEscalations } from '../../classifier/learning/match.ts';
import type { Escalation, Rule } from '../../classifier/learning/rulebook.ts';
import { exportRules, importRules, undoRule } from '../../workflows/repair/rules.ts';
import { collectStats, type Stats } from '../../workflows/repair/stats.ts';
import { readRulebook } from '../../wrapper/state/rules.ts';
import { failureWords } from '../cli/call-screen.ts';
import { defineCommand } from '../cli/command.ts';
import { fields, isPersonLooking, paint, printResult } from '../cli/output.ts';
import { money } from '../cli/screen.ts';
import { item, outcome } from '../render/adaptive.ts';
import { ageOf } from '../render/job.ts';

export const listCommand = defineCommand({
  summary: 'List the learned rules, with their evidence and how often each matched',
  example: 'rules list',
  async run({ json }) {
    const book = readRulebook();
    const { rules } = book;
    await printResult(rules, json, () => {
      const blocks = [...rules.map(renderRule), ...openEscalations(book).map(renderEscalation)];
      return [blocks.map((lines) => lines.join('\n')).join('\n\n') || 'No rule has been learned.'];
    });
    return 0;
  },
});

function renderRule(rule: Rule): string[] {
  const matches = rule.substring === null ? `exit code ${rule.vendor_exit_code}` : `"${rule.substring}"`;
  const meaning = isPersonLooking() ? `the vendor ${failureWords(rule.classification)}` : rule.classification;
  const lapsed = rule.lapsed && `${rule.lapsed.time}, because ${LAPSES[rule.lapsed.why]}`;
  return [
    paint('bold', `${rule.rule_id}  ${rule.asks ? 'asks the model' : meaning}${lapsed ? '  (lapsed)' : ''}`),
    ...fields({ matches, hits: rule.hits, lapsed, ...origin(rule) }, '  '),
  ];
}

function renderEscalation(escalation: Escalation): string[] {
  return [paint('bold', 'analysed, but no rule was found'), ...fields(origin(escalation), '  ')];
}

function origin({ vendor, vendor_version, time, reason, evidence }: Rule | Escalation) {
  return {
    from: `${[vendor, vendor_version].join(' ').trim()}, ${isPersonLooking() ? `${ageOf(time)} ago` : time}`,
    "analyzer's reason": reason,
    evidence: clip(evidence?.text ?? '', 300),
  };
}

export const undoCommand = defineCommand({
  summary: 'Remove a learned rule',
  example: 'rules undo rule-1a2b3c4d',
  positionals: { id: { type: 'string', required: true, describe: 'A rule_id from `rules list`' } },
  run: ({ id }) => undoRule(id),
  render: ({ rule_id, classification }) => outcome('good', `Removed ${rule_id}, a ${classification} rule.`),
});

export const exportCommand = defineCommand({
  summary: 'Print the learned rules for sharing, without their evidence',
  example: 'rules export > team-rules.json',
  run: () => exportRules(),
  render: (shared) => [JSON.stringify(shared, null, 2)],
});

export const importCommand = defineCommand({
  summary: 'Import rules from `rules export` or from triad-dispatch',
  example: 'rules import team-rules.json',
  positionals: {
    file: {
      type: 'string',
      required: true,
      describe: 'The output of `rules export`, or the classifier-patches.json of triad-dispatch',
    },
  },
  run: ({ file }) => importRules(boundedPath(file, 'the file')),
  render: ({ imported, skipped }) => [
    ...imported.map(({ entry, rule_id }) => item('good', 'imported  ', `${entry} as ${rule_id}`)),
    ...skipped.map(({ entry, reason }) => item('look', 'skipped   ', `${entry}: ${reason}`)),
    `${imported.length} imported, ${skipped.length} skipped.`,
  ],
});

export const statsCommand = defineCommand({
  summary: 'Count the calls made, the tokens used and the rules learned',
  example: 'stats --since 7d',
  options: {
    since: {
      type: 'string',
      value: 'WHEN',
      describe:
        'How far back to count: an age such as 12h or 7d, or a date such as 2026-12-01 (default: all that are logged)',
    },
  },
  run: ({ since }) => collectStats(since === undefined ? undefined : parseMoment(since, '--since')),
  render: renderStats,
});

function renderStats(stats: Stats): string[] {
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
    'money spent': isPersonLooking() && usage?.cost_usd ? money(usage.cost_usd) : null,
    learned: `${plural(stats.rules_learned, 'rule')}, ${plural(stats.rule_hits, 'hit')}`,
    'needed an analyzer':
      share === null
        ? null
        : `${stats.needed_analyzer} of ${plural(stats.failures, 'failure')} (${Math.round(share * 100)}%)`,
  });
}
