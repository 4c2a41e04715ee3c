import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { createInProcessWorld } from '../../support/in-process-world.js';

/** Marks all that an analyzer says. */
export const WORDS = 'ANALYZER-WORDS';
export const FAILURE = { error: 'team allotment drained, replenishing within 90 minutes' };
export const ESCALATION = { outcome: 'escalate', reason: WORDS, proposal: null };

export const propose = (
  substring = 'allotment drained',
  classification = 'cli-subscription-cap',
  pattern_list = 'CLI_SUB_CAP_PATTERNS',
) => ({
  outcome: 'propose',
  reason: WORDS,
  proposal: { classification, pattern_list, substring, reason: WORDS },
});

export const analyzer = (structured) => ({ when: 'run-log', structured });

export function learningWorld(world = createInProcessWorld()) {
  const rulesFile = join(world.state, 'rules.json');
  return Object.assign(world, {
    rulesFile,
    stored: () => (existsSync(rulesFile) ? readFileSync(rulesFile, 'utf8') : null),
    rules: async () => (await world.run(['rules', 'list', '--json'])).json,
    call(turn = FAILURE, script = {}) {
      world.script({ turns: [turn], ...script });
      return world.run(['--prompt', 'hello', '--json']);
    },
    apply: (runLog, reply, ...flags) =>
      world.run(['apply', runLog, ...flags], {
        input: typeof reply === 'string' ? reply : JSON.stringify(reply),
      }),
    /** The run-log of a failure that is new. */
    async fail(turn) {
      const { json } = await world.call(turn);
      expect(json).toMatchObject({ classification: 'unknown', next_action: 'repair' });
      return json.run_log;
    },
  });
}
