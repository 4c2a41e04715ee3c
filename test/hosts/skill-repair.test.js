import { expect, test } from 'vitest';
import { createHostWorld } from './support/host-world.js';
import { DONE, jsonIn, lead, SHELL, skillCommand } from './support/lead.js';
import { inTurn } from './support/model-server.js';
import { installPlugin } from './support/plugin.js';
import { TOOLS } from './support/replies.js';

const SKILL = 'dispatch-to-agy';
const ASK = skillCommand(SKILL, 'agy-dispatch ask');
const SUBSTRING = 'lantern ledger is sealed';
const UNTRUSTED = 'for the account of the lighthouse';
const FAILING = { error: `The ${SUBSTRING} ${UNTRUSTED}`, exit: 3 };
const REPLY = {
  outcome: 'propose',
  reason: "The account's allowance is spent.",
  proposal: {
    classification: 'cli-subscription-cap',
    reason: 'A spent allowance is a quota.',
    pattern_list: 'CLI_SUB_CAP_PATTERNS',
    substring: SUBSTRING,
    vendor_exit_code: null,
  },
};
const NAMESAKE = `---
name: agy-wrapper-repair
description: The project's own agent.
tools: Read, Bash, Write
---

You are the namesake.
`;

const isAnalyzer = ({ system, user }) => (system + user).includes('You study one failed run');
const runLogOf = ({ toolResults }) => jsonIn(toolResults[0]).run_log;

/** The leader's call fails in a new way, it takes `steps`, and it calls again. */
async function leadRepair(world, host, steps, analyzer) {
  world.script({ turns: [FAILING, FAILING] });
  await installPlugin(world, host);
  const leader = inTurn(SHELL[host](ASK), ...steps, SHELL[host](ASK), DONE);
  const { requests, results } = await lead(world, host, SKILL, (request) =>
    (isAnalyzer(request) ? analyzer : leader)(request),
  );

  expect(jsonIn(results[0])).toMatchObject({ classification: 'unknown', next_action: 'repair' });
  const analyses = requests.filter(isAnalyzer);
  expect(analyses.at(-1).toolResults[0]).toContain(UNTRUSTED);
  expect(results.join('\n')).not.toContain(UNTRUSTED);
  const [repaired, next] = results.slice(-2).map(jsonIn);
  expect(repaired).toMatchObject({ outcome: 'applied', rule_id: expect.any(String) });
  expect(next).toMatchObject({ classification: 'cli-subscription-cap', rule_id: repaired.rule_id });
  return { requests, analyses };
}

test.each([
  ['one-line', JSON.stringify(REPLY)],
  ['indented', JSON.stringify(REPLY, null, 2)],
])(
  "Claude Code learns from the %s reply of the plugin's subagent, not a project's namesake",
  async (_, reply) => {
    const world = await createHostWorld();
    world.write('.claude/agents/agy-wrapper-repair.md', NAMESAKE);
    const analyze = (request) => ({
      tool: 'Agent',
      input: {
        subagent_type: skillCommand(SKILL, 'agy-dispatch:'),
        description: 'Analyse the failure',
        prompt: runLogOf(request),
        run_in_background: false,
      },
    });
    const apply = (request) => {
      expect(request.toolResults[1]).toContain(SUBSTRING);
      const heredoc = skillCommand(SKILL, 'agy-dispatch apply');
      return SHELL.claude(heredoc.replace('RUN_LOG', runLogOf(request)).replace(/^REPLY$/m, reply));
    };
    const analyzer = inTurn(({ user }) => TOOLS.claude.read(user.match(/^\/\S+\.json$/m)[0]), {
      text: reply,
    });

    const { requests, analyses } = await leadRepair(world, 'claude', [analyze, apply], analyzer);

    for (const { tools } of analyses) expect(tools).toEqual(['Read']);
    // The namesake was on offer, and never ran.
    expect(JSON.stringify(requests[0].body)).toContain("The project's own agent.");
    expect(JSON.stringify(requests)).not.toContain('You are the namesake.');
  },
);

test('Codex learns through `repair`, with Codex as the analyzer', async () => {
  const world = await createHostWorld();
  world.env.AGY_DISPATCH_CLAUDE_BIN = `${world.root}/no-claude`;
  const repair = (request) =>
    SHELL.codex(skillCommand(SKILL, 'agy-dispatch repair').replace('RUN_LOG', runLogOf(request)));
  const analyzer = inTurn(TOOLS.codex.read('run-log.json'), { structured: REPLY });

  const { analyses } = await leadRepair(world, 'codex', [repair], analyzer);

  expect(analyses.map(({ api }) => api)).toEqual(['responses', 'responses']);
});
